// Presses the first button as soon as it is there, and notes when the answer has been painted, and on what bytes.
globalThis.firstMove = new Promise((resolve) => {
  const bytes = () => performance.getEntries().reduce((sum, entry) => sum + (entry.encodedBodySize ?? 0), 0);
  const wait = (selector, then) => requestAnimationFrame(() => (document.querySelector(selector) ? then() : wait(selector, then)));
  wait("[data-next]", () => {
    document.querySelector("[data-next]").click();
    wait("#reads", () => setTimeout(() => resolve([performance.now() / 1000, bytes() / 1000])));
  });
});
