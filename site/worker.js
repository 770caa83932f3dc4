// Runs Python, off the page's thread. The loader sends it each pack as that arrives, then patches.
import * as snapshots from "./snapshots.js";

const STAGES = [
  ["numpy.bin", "Loading NumPy", "import numpy"],
  ["packages.bin", "Loading Panel", "import panel.custom"],
  ["lab.bin", "Opening the lab", "from lab.ui.bridge import Bridge"],
];
const inbox = new Map();
let bridge = null;
let afterReply = null;

function slot(name) {
  if (!inbox.has(name)) {
    const entry = {};
    entry.promise = new Promise((resolve) => Object.assign(entry, { resolve }));
    inbox.set(name, entry);
  }
  return inbox.get(name);
}

const arrival = (name) => slot(name).promise;

function fail(error) {
  console.error(error);
  postMessage({ error: String(error.message ?? error).trim().split("\n").at(-1) });
}

/** The format is that of `bundle` in packs.py. Files are views of the pack, not copies. */
function* filesOf(pack) {
  const bytes = new Uint8Array(pack);
  let offset = bytes.indexOf(10) + 1;
  for (const [name, size] of Object.entries(JSON.parse(new TextDecoder().decode(bytes.subarray(0, offset))))) {
    yield [name, bytes.subarray(offset, offset + size)];
    offset += size;
  }
}

function install({ FS, _api: { sitePackages } }, files) {
  const made = new Set();
  for (const [name, content] of files) {
    const path = `${sitePackages}/${name}`;
    const parent = path.slice(0, path.lastIndexOf("/"));
    if (!made.has(parent)) FS.mkdirTree(parent);
    made.add(parent);
    FS.writeFile(path, content, { canOwn: true });
  }
}

async function compileNumPy() {
  const [name, content] = [...filesOf(await arrival("numpy.bin"))].find(([each]) => each.endsWith(".so"));
  return { name, module: await WebAssembly.compile(content) };
}

/** Gives a function that starts an interpreter. Its parts compile side by side, each as it arrives. */
async function prepare(scripts) {
  // Chrome on some Windows machines crashes importing Panel with stack switching on (pyodide#6106).
  delete WebAssembly.Suspending;
  const [{ loadPyodide }, interpreter, python, numpy] = await Promise.all([
    import(scripts.pyodide),
    import(scripts.interpreter),
    arrival("python.bin").then((content) => WebAssembly.compile(content)),
    compileNumPy(),
  ]);
  // Pyodide insists on fetching its WebAssembly and its library, and never settles if the first fails.
  // It gets the copies that the loader has checked. The worker needs no other way out to the network.
  globalThis.fetch = async (url) => new Response(String(url).endsWith(".zip") ? await arrival("library.bin") : "");
  WebAssembly.instantiateStreaming = (_, imports) =>
    WebAssembly.instantiate(python, imports).then((instance) => ({ instance, module: python }), fail);

  /** Linked before Python starts, NumPy's compiled part gets the same addresses each time, as a snapshot needs. */
  async function linkNumPy(emscripten) {
    emscripten.addRunDependency("numpy");
    const library = await emscripten.loadWebAssemblyModule(numpy.module, { loadAsync: true }, numpy.name, {});
    emscripten.preloadedWasm[`${emscripten.API.sitePackages}/${numpy.name}`] = library;
    emscripten.removeRunDependency("numpy");
  }

  return (options) =>
    loadPyodide({
      indexURL: new URL(".", import.meta.url).href,
      lockFileContents: { info: { abi_version: scripts.abi }, packages: {} },
      packageBaseUrl: "./",
      env: { PYTHONDONTWRITEBYTECODE: "1" },
      ...options,
      async createPyodideModule(settings) {
        settings.preRun.push((emscripten) => linkNumPy(emscripten).catch(fail));
        const emscripten = await interpreter.default(settings);
        if (options._loadSnapshot) emscripten.growMemory(options._loadSnapshot.length); // Pyodide does not
        return emscripten;
      },
    });
}

/** The snapshot is taken before Python has heard anything of the reader, and stored once it has answered. */
async function startAfresh(load, owner) {
  const pyodide = await load({ _makeSnapshot: true });
  pyodide.runPython("import gc, sys; gc.disable()");
  for (const [name, step, code] of STAGES) {
    postMessage({ step });
    install(pyodide, filesOf(await arrival(name)));
    // Python remembers what a folder held. To forget every cache would read the library's zip again.
    pyodide.runPython(`sys.path_importer_cache.pop("${pyodide._api.sitePackages}", None); ${code}`);
  }
  // What has been imported lives for good, so the collector need never look at it. A run makes few cycles.
  pyodide.runPython("gc.freeze(); gc.set_threshold(20_000); gc.enable()");
  const memory = pyodide.makeMemorySnapshot();
  afterReply = () => snapshots.write(owner, memory);
  return pyodide;
}

async function resume(load, memory) {
  const pyodide = await load({ _loadSnapshot: memory });
  for (const [name] of STAGES) install(pyodide, filesOf(await arrival(name)));
  pyodide.runPython("import random; random.seed()");
  return pyodide;
}

async function start({ scripts, build, retried }) {
  // Pyodide sets itself up by what the browser can do, so another version's memory may not fit.
  const owner = encodeURI(`${build} ${navigator.userAgent}`);
  const [load, memory] = await Promise.all([prepare(scripts), !retried && snapshots.read(owner)]);
  if (memory) await resume(load, memory).then(open).catch(console.warn);
  if (!bridge) open(await startAfresh(load, owner));
}

function open(pyodide) {
  globalThis.pyodide = pyodide; // for plots, the console and the benchmark of memory
  bridge = pyodide.runPython("Bridge()");
  inbox.clear();
  postMessage({ item: bridge.item() });
}

/** BokehJS goes where Bokeh's wheel has it. */
function addPlotting(pyodide, [pack, script]) {
  install(pyodide, [...filesOf(pack), ["bokeh/server/static/js/bokeh.min.js", new Uint8Array(script)]]);
  pyodide.runPython("import importlib; importlib.invalidate_caches()");
}

addEventListener("message", ({ data }) => {
  if (data.scripts) start(data).catch(fail);
  if (data.content) slot(data.name).resolve(data.content);
  if (data.plots) addPlotting(globalThis.pyodide, data.plots);
  if (!data.patch) return;
  try {
    postMessage({ patch: bridge.apply(data.patch) });
  } catch (error) {
    fail(error);
  }
  afterReply?.();
  afterReply = null;
});
