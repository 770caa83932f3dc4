// Wires the page to Python: actions go out through the exchange, and each reply is drawn.
import * as address from "./address.js";
import * as browser from "./browser.js";
import { Exchange, PAINT_MILLISECONDS } from "./exchange.js";
import { listenForFiles } from "./files.js";
import { Host } from "./host.js";
import { listen, synchronise } from "./inputs.js";
import { morph } from "./morph.js";
import { Player } from "./player.js";
import { Shipped } from "./shipped.js";
import { load } from "./storage.js";

const root = document.documentElement;
const lab = document.getElementById("lab");
const exchange = new Exchange(draw);
const host = new Host(send);
const player = new Player(lab, announce);
const shipped = new Shipped(restart, drawShipped);
const tab = parent === window ? load("tab") : ""; // what it held before a reload
let opened = 0; // addresses sent to Python
let leftToPython = false; // some action, since the last shipped screen
let nextTab = null; // pressed, and not yet drawn
let sharing = false;
let plotting = null;

/** What plots need of Python comes on first use. A server's Python has it already. */
const loadPlotting = async () => globalThis.labLoadPlotting?.();

function startPlots() {
  const fetchPlot = (element) => loadPlotting().then(() => exchange.plot(element.dataset.kind));
  plotting ??= import("./plots.js").then(
    ({ definePlots }) => definePlots(fetchPlot, send),
    () => browser.toast("The plots could not be downloaded. Check your connection, and reload.", 8000),
  );
}

/** The report holds a plot. */
function act(action) {
  if (action.do !== "report") return send(action);
  loadPlotting().then(
    () => send(action),
    ({ message }) => browser.toast(`The report could not be written: ${message}.`, 8000),
  );
}

function send(action) {
  root.dataset.labBusy = "";
  if (!exchange.connected && shipped.answer(action)) return;
  leftToPython = true;
  if (action.do === "open" && !opened++) action.tab = tab;
  const early = root.dataset.labState === "loading";
  if (early && (action.do !== "open" || opened > 1)) root.dataset.labEarly = "";
  exchange.send(reserves(action) ? { ...action, listed: true } : action);
}

/** A tab's entry in the history is made at once, or a quick Back would leave the lab. */
function reserves(action) {
  const pressed = ["play", "sandbox", "show"].includes(action.do) && document.getElementById(`tab-${action.view ?? action.do}`);
  if (!pressed || pressed === (nextTab ?? lab.querySelector("#masthead [aria-current]"))) return false;
  nextTab = pressed;
  address.reserve();
  return true;
}

function open() {
  nextTab = null;
  send({ do: "open", ...address.arrive() });
}

function restart([open, ...others]) {
  exchange.restart([{ ...open, tab }, ...others]);
  [opened, leftToPython] = [1, false];
}

function drawShipped(screen, moved) {
  if (root.dataset.labState === "ready") return;
  const asked = navigator.userActivation.hasBeenActive;
  if (screen) paint(screen, moved);
  if (screen && asked) announce(screen.announcement);
  const waits = !screen || leftToPython;
  root.toggleAttribute("data-lab-early", waits);
  if (!waits) caughtUp();
}

function caughtUp(partial = false) {
  synchronise(lab);
  nextTab = null;
  if (!partial) delete root.dataset.labBusy;
  delete root.dataset.labEarly;
}

function announce(words) {
  const announcer = document.getElementById("announcer");
  if (words && announcer.textContent !== words) announcer.textContent = words;
}

function draw(reply) {
  if (reply.download) browser.download(reply.download);
  if (reply.html) drawScreen(reply);
  if (reply.fault && "labPending" in root.dataset) failToStart(reply.fault);
  else if (reply.fault) browser.toast(reply.fault, 10_000);
  const jobs = Object.entries(reply.progress ?? {});
  for (const [name, share] of jobs) document.getElementById(`progress-${name}`)?.setAttribute("value", share);
  root.toggleAttribute("data-lab-working", jobs.length > 0);
  if (exchange.idle && (reply.html || reply.fault)) {
    caughtUp(reply.partial);
    if (sharing) share();
  }
  if (root.dataset.labState === "loading") {
    root.dataset.labState = "ready";
    dispatchEvent(new Event("lab-ready"));
  }
  if (reply.html) host.hear(reply);
}

/** With no screen to fall back on, the way out is to start without the link. */
function failToStart(fault) {
  root.dataset.labState = "error";
  document.getElementById("start-words").textContent = fault;
  document.getElementById("start-retry").onclick = () => location.assign(location.pathname);
}

function drawScreen(reply) {
  const { history, opened: heard, announcement, embed } = reply;
  paint(reply, reply.moved);
  if (heard === opened) history.forEach(address.show); // or the reader has gone elsewhere meanwhile
  if (reply.partial) setTimeout(address.write, PAINT_MILLISECONDS);
  else address.write();
  if (embed) root.dataset.theme = embed.theme;
  if (root.dataset.labState === "ready") announce(announcement);
}

function paint({ html, title, digest, partial = false }, moved) {
  const focused = document.activeElement;
  const section = focused.closest("section[id]");
  morph(lab, html);
  if (!plotting && lab.querySelector("lab-plot")) startPlots();
  document.title = title;
  root.dataset.labDigest = digest;
  delete root.dataset.labPending;
  root.toggleAttribute("data-lab-behind", partial);
  if (moved) scrollTo(0, 0);
  // A keyboard must not be left on a control that has gone.
  if (focused !== document.body && (!focused.isConnected || focused.disabled)) {
    const home = !moved && section?.isConnected && section.querySelector("[data-home]");
    const heir = home || document.getElementById(focused.dataset.escape ?? "heading");
    (moved || section?.id !== "tasks" ? heir : document.getElementById("grid"))?.focus({ preventScroll: true });
  }
  player.refresh();
}

/** Waits for Python, so that the link holds a change made just before. */
function share() {
  const loading = root.dataset.labState === "loading";
  sharing = !exchange.idle && (loading ? "labEarly" in root.dataset : root.dataset.labState === "ready");
  if (!sharing) browser.copy(address.current(), "Link");
  else if (loading) browser.toast("The link will be copied once Python has applied your changes.", 8000);
}

if ("labPending" in root.dataset) document.getElementById("main").replaceChildren();
addEventListener("lab-update", () => browser.toast("A new version is ready. Reload to use it.", 8000));
listen(lab, act);
listenForFiles(lab, send, () => exchange.heard(), browser.toast);
lab.addEventListener("click", ({ target }) => {
  const data = target.closest("button")?.dataset ?? {};
  if ("share" in data) share();
  if ("themeSwitch" in data) browser.switchTheme();
  if (data.copy) browser.copy(document.getElementById(data.copy).textContent, data.copies ?? "Command");
  if (data.reveal) {
    const heading = document.getElementById(data.reveal);
    heading.scrollIntoView();
    heading.focus({ preventScroll: true });
  }
});
addEventListener("popstate", open);
addEventListener("lab-connect", ({ detail }) => exchange.connect(detail));
open();
player.refresh();
globalThis.labFirstClick?.click();
