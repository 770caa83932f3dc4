// Gives the page one input. Resolves to the milliseconds until the chosen design is painted, and until all is.
([id, value, event = "change"]) =>
  new Promise((resolve) => {
    if (!id && location.hash === value) return resolve([0, 0]);
    const root = document.documentElement;
    const start = performance.now();
    // A task queued from an animation frame runs once that frame is painted.
    const painted = () => new Promise((done) => requestAnimationFrame(() => setTimeout(() => done(performance.now() - start))));
    let first = null;
    const observer = new MutationObserver((changes) => {
      if (changes.some(({ attributeName }) => attributeName === "data-lab-digest")) first ??= painted();
      if ("labBusy" in root.dataset) return;
      observer.disconnect();
      resolve(Promise.all([first, painted()]));
    });
    observer.observe(root, { attributeFilter: ["data-lab-busy", "data-lab-digest"] });
    const control = id && document.getElementById(id);
    if (!id) location.hash = value;
    else if (value === null) control.click();
    else Object.assign(control, { value }).dispatchEvent(new Event(event, { bubbles: true }));
  })
