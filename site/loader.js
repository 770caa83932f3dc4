// Downloads the runtime, starts Python in a worker, and joins its Bokeh document to the page's.
const root = document.documentElement;
const { manifest, abi } = JSON.parse(document.getElementById("manifest").textContent);
const address = (name) => new URL(manifest[name].url, document.baseURI).href;
// In the order that the worker needs them, so that each starts up while the next downloads.
const PACKS = ["python.bin", "numpy.bin", "library.bin", "packages.bin", "lab.bin"];
const PATIENCE_MILLISECONDS = 90_000;

const parsed = new Promise((resolve) => {
  if (document.readyState === "loading") addEventListener("DOMContentLoaded", resolve);
  else resolve();
});
const total = PACKS.reduce((sum, name) => sum + manifest[name].bytes, 0);
const megabytes = (bytes) => (bytes / 1e6).toFixed(1);
const retried = history.state?.retried;
// It holds for one start, and a reload would keep it.
if (retried) history.replaceState({ ...history.state, retried: false }, "");
let received = 0;
let step = "Starting Python";
let watchdog = null;
let worker = null;

async function showProgress() {
  clearTimeout(watchdog);
  watchdog = setTimeout(() => {
    if (root.dataset.labState === "loading") fail(`nothing happened for a long time while ${describe().toLowerCase()}`);
  }, PATIENCE_MILLISECONDS);
  await parsed;
  if (root.dataset.labState !== "loading") return;
  const bar = document.getElementById("start-progress");
  if (received < total) bar.value = received / total;
  else bar.removeAttribute("value"); // nobody knows how long the rest takes
  const words = document.getElementById("start-words");
  const text = received < total ? `${describe()} (${megabytes(total)} MB)…` : `${describe()}…`;
  if (words.textContent !== text) words.textContent = text;
}

function describe() {
  return received < total ? "Downloading Python" : step;
}

async function fail(cause) {
  if (root.dataset.labState === "error") return;
  const verb = root.dataset.labState === "ready" ? "stopped" : "could not start";
  root.dataset.labState = "error";
  worker?.terminate();
  await parsed;
  document.getElementById("start-words").textContent = `The lab ${verb}: ${cause}.`;
  document.getElementById("start-retry").onclick = retry;
}

/** A damaged file may be in the browser's cache, so the next start goes past it. */
function retry() {
  history.replaceState({ ...history.state, retried: true }, "");
  location.reload();
}

const fileOf = (name) => manifest[name].url.split("/").pop();

async function get(name) {
  const file = fileOf(name);
  const response = await fetch(address(name), { cache: retried ? "reload" : "default" }).catch(() => {
    throw new Error(`${file} could not be downloaded. Check your connection`);
  });
  if (!response.ok) throw new Error(`the server answered ${response.status} for ${file}`);
  return response;
}

async function download(name) {
  const response = await get(name);
  const counter = new TransformStream({
    transform(chunk, stream) {
      received += chunk.length;
      showProgress();
      stream.enqueue(chunk);
    },
  });
  const inflated = response.body.pipeThrough(counter).pipeThrough(new DecompressionStream("gzip"));
  return new Response(inflated).arrayBuffer().catch(() => {
    throw new Error(`${fileOf(name)} arrived damaged or cut off`); // gzip carries a checksum
  });
}

function runScript(name) {
  return new Promise((resolve, reject) => {
    const onerror = () => reject(new Error(`${fileOf(name)} could not be downloaded`));
    const script = Object.assign(document.createElement("script"), { async: false, onload: resolve, onerror });
    script.src = address(name);
    document.head.append(script);
  });
}

async function join(item) {
  // Panel would fetch a polyfill for import maps from another host. The lab's component uses none.
  globalThis.importShim = Object.assign((url) => import(url), { addImportMap() {} });
  await parsed;
  const element = Object.assign(document.createElement("div"), { hidden: true });
  document.body.append(element);
  Bokeh.logger.set_level("warn");
  const shared = Bokeh.require("document").Document.from_json(item.doc);
  let applying = false;
  shared.on_change((event) => {
    if (!applying) worker.postMessage({ patch: JSON.stringify(shared.create_json_patch([event])) });
  });
  worker.addEventListener("message", ({ data }) => {
    if (!data.patch) return;
    applying = true;
    try {
      shared.apply_json_patch(JSON.parse(data.patch));
    } finally {
      applying = false;
    }
  });
  await Bokeh.embed.add_document_standalone(shared, element);
}

async function start() {
  showProgress();
  worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
  worker.onerror = (event) => fail(event.message ?? "worker.js could not be loaded");
  const scripts = { pyodide: address("pyodide.js"), interpreter: address("interpreter.js"), abi };
  worker.postMessage({ scripts, build: [import.meta.url, ...PACKS.map(fileOf)].join(), retried });
  const item = new Promise((resolve) => {
    worker.addEventListener("message", ({ data }) => {
      if (data.error) fail(data.error);
      if (data.item) resolve(JSON.parse(data.item));
      if (data.step) {
        step = data.step;
        showProgress();
      }
    });
  });
  for (const name of PACKS) {
    const content = await download(name);
    worker.postMessage({ name, content }, [content]);
  }
  await Promise.all(["bokeh.js", "widgets.js", "panel.js"].map(runScript));
  await join(await item);
}

let plotting = null;

/** Gives the worker the Python that plots need, and BokehJS for reports. A failure can be tried again. */
globalThis.labLoadPlotting = () => {
  const script = async () => (await get("bokeh.js")).arrayBuffer();
  plotting ??= Promise.all([download("plots.bin"), script()]).then(
    (plots) => worker.postMessage({ plots }, plots),
    (error) => {
      plotting = null;
      throw error;
    },
  );
  return plotting;
};

start().catch((error) => fail(error.message));

// With no secure origin or blocked storage there is no service worker, and the lab works online.
const ready = new Promise((resolve) => addEventListener("lab-ready", resolve));
import("./updates.js").then(({ keepCurrent }) => keepCurrent(ready)).catch(() => {});
