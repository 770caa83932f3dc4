// node probe.mjs PYODIDE LIBRARY FOLDER...: runs probe.py on Pyodide, with that standard library and those packages.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { pathToFileURL } from "node:url";

const [runtime, stdLibURL, ...folders] = process.argv.slice(2);
globalThis.XMLHttpRequest = class {}; // Panel looks for it, as a browser has it
const { loadPyodide } = await import(pathToFileURL(join(runtime, "pyodide.mjs")));
const env = { PYTHONPATH: folders.map((_, index) => `/packages${index}`).join(":"), PYTHONDONTWRITEBYTECODE: "1" };
const pyodide = await loadPyodide({ indexURL: runtime, stdLibURL, env });
for (const [index, folder] of folders.entries()) pyodide.mountNodeFS(`/packages${index}`, folder);
pyodide.runPython("import importlib; importlib.invalidate_caches()");
pyodide.runPython(readFileSync(new URL("probe.py", import.meta.url), "utf8"));
