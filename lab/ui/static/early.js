// Inlined, to run before the first paint.
{
  const root = document.documentElement;
  let progress = null;
  try {
    root.dataset.theme = localStorage.getItem("swarm-lab-theme") ?? "";
    progress = localStorage.getItem("swarm-lab-progress");
  } catch {
    // Storage is blocked, so there is nothing saved.
  }
  // The first button is on screen before the script that listens to it.
  addEventListener("click", ({ target }) => Object.assign(globalThis, { labFirstClick: target.closest("button") }), { once: true });
  const link = new URLSearchParams(location.hash.slice(1));
  if (link.has("embed")) {
    root.dataset.theme = link.get("theme") ?? "";
    root.dataset.labEmbed = "";
  }
  // The screen in this page is a newcomer's. Anyone else must not take its figures for their own.
  if (progress || (location.hash && location.hash !== document.currentScript.dataset.link)) {
    root.dataset.labPending = "";
    delete root.dataset.labDigest;
  }
}
