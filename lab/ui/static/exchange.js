// One queue for all input, so that nothing overtakes and nothing given early is lost.
import { load, save } from "./storage.js";

// What follows a partial screen waits this long, or it would slow that screen's paint and the next input.
export const PAINT_MILLISECONDS = 30;

export class Exchange {
  #waiting = [];
  #model = null;
  #busy = false;
  #working = false; // the request under way is for a slice of long work, not for an input
  #sent = 0;
  #listeners = [];
  #plots = []; // wanted, each with its promise's two ends
  #drawing = [];

  constructor(onReply) {
    this.onReply = onReply;
  }

  connect(model) {
    if (this.#model) return;
    this.#model = model;
    model.on("reply", () => {
      const reply = JSON.parse(model.reply);
      if (reply.keep) save("progress-unreadable", reply.keep);
      if ("store" in reply) save("progress", reply.store);
      if (reply.tab) save("tab", reply.tab);
      for (const { kind, resolve, reject } of this.#drawing.splice(0)) {
        if (reply.plots) resolve(reply.plots[kind]);
        else reject(new Error("the lab could not draw it"));
      }
      // The next request leaves from a microtask, once Bokeh has finished applying this reply.
      queueMicrotask(() => {
        this.#busy = false;
        const hasWork = Object.keys(reply.progress ?? {}).length > 0;
        this.#flush(hasWork && !reply.partial); // Python starts on the next screen while this one is drawn
        this.onReply(reply);
        if (reply.partial) setTimeout(() => this.#flush(true), PAINT_MILLISECONDS);
        if (this.idle) for (const resolve of this.#listeners.splice(0)) resolve();
      });
    });
    this.#flush();
  }

  get connected() {
    return this.#model !== null;
  }

  /** Before Python is up: these take the place of all that is waiting. */
  restart(actions) {
    this.#waiting = actions;
  }

  /** Whether the screen has caught up with every input. */
  get idle() {
    return (!this.#busy || this.#working) && this.#waiting.length === 0;
  }

  /** Resolves once Python has answered all that has been sent. */
  heard() {
    return new Promise((resolve) => this.#listeners.push(resolve));
  }

  /** A plot that is on screen. Input goes first, so it never holds up a slider. */
  plot(kind) {
    return new Promise((resolve, reject) => {
      this.#plots.push({ kind, resolve, reject });
      this.#flush();
    });
  }

  send(action) {
    // Of a slider's moves that are still waiting, only the last matters.
    const last = this.#waiting.at(-1);
    if (last?.settled === false && last.name === action.name) this.#waiting.pop();
    this.#waiting.push(action);
    queueMicrotask(() => this.#flush());
  }

  #flush(hasWork = false) {
    if (this.#busy || !this.#model || !(hasWork || this.#waiting.length || this.#plots.length)) return;
    this.#busy = true;
    this.#working = this.#waiting.length === 0;
    const address = location.origin + location.pathname;
    const actions = this.#waiting.splice(0);
    this.#drawing = this.#working ? this.#plots.splice(0, 1) : [];
    const plots = this.#drawing.map(({ kind }) => kind);
    this.#model.request = JSON.stringify({ number: ++this.#sent, stored: load("progress"), address, actions, plots });
  }
}
