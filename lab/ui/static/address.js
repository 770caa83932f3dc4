// The address bar and the history. Each entry carries the origin of the workspace that it shows.
// Safari allows 100 history writes in 10 seconds.
const HISTORY_MILLISECONDS = 150;

let pending = null;
let timer = null;

function flush() {
  if (pending) history.replaceState({ ...history.state, origin: pending.origin }, "", pending.link);
  pending = null;
}

function flushSoon() {
  timer = pending ? setTimeout(flushSoon, HISTORY_MILLISECONDS) : null;
  flush();
}

export function show({ link, origin, push }) {
  if (push) {
    flush();
    history.pushState({ origin }, "", link);
  }
  pending = link === location.hash && origin === history.state?.origin ? null : { link, origin };
}

/** Writing can take longer than a paint, so it is a step of its own. */
export function write() {
  if (timer === null) flushSoon();
}

export const newOrigin = () => Math.random().toString(36).slice(2);

/** The reader has gone to an address. One that the lab did not write is given an origin of its own. */
export function arrive() {
  pending = null;
  const origin = history.state?.origin ?? newOrigin();
  history.replaceState({ ...history.state, origin }, "");
  return { fragment: location.hash, origin };
}

/** An entry for a place whose link Python has yet to give, so that Back works meanwhile. */
export function reserve() {
  flush();
  history.pushState(history.state, "");
}

export function current() {
  return new URL(pending?.link ?? location.hash, location.href).href;
}
