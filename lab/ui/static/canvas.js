// On a narrow screen the canvas's edits rise over it, so the part being edited is kept in view above them.
const root = document.documentElement;

const redrawn = new MutationObserver(() => {
  if ("labBusy" in root.dataset) return;
  redrawn.disconnect();
  const picked = document.querySelector('#cv-tree [aria-expanded="true"]');
  // The style sheet gives it a margin only where the edits cover the tree.
  if (!picked || !Number.parseFloat(getComputedStyle(picked).scrollMarginBottom)) return;
  for (const each of [picked.closest(".node"), picked]) each?.scrollIntoView({ block: "nearest" }); // its whole card, if that fits
});

/** Call it as an action is sent. */
export function keepPickedInView(control) {
  if (control.closest("#stage.canvas")) redrawn.observe(root, { attributeFilter: ["data-lab-busy"] });
}
