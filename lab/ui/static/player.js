// Steps through the replay that Python has drawn: every `[data-step]` is past, current or still to come.
const STEP_MILLISECONDS = 1300;
const stillness = matchMedia("(prefers-reduced-motion: reduce)");

export class Player {
  #step = 0;
  #timer = null;
  #replay = null;
  #paused = false; // by the reader, who should not have to say so again for each new task

  constructor(lab, announce) {
    this.lab = lab;
    lab.addEventListener("click", ({ target }) => {
      const by = target.closest("[data-player-step]")?.dataset.playerStep;
      if (by) {
        this.#paused = true;
        this.#show(this.#step + Number(by), false);
        announce(this.#stage.querySelector('.captions > [data-live-step="current"]').textContent);
      } else if (target.closest("[data-player-toggle]")) {
        this.#paused = this.#timer !== null;
        this.#show(!this.#paused && this.#step === this.#last ? 0 : this.#step, !this.#paused);
      }
    });
  }

  get #stage() {
    return this.lab.querySelector("[data-player]");
  }

  get #last() {
    return this.#stage.querySelectorAll(".captions > li").length - 1;
  }

  /** Call after every change to the page. Another task or design starts from its beginning. */
  refresh() {
    const replay = this.#stage?.dataset.player;
    if (!replay) {
      clearTimeout(this.#timer);
      this.lab.querySelector("[data-live-player]")?.removeAttribute("data-live-player");
    } else if (replay !== this.#replay) {
      // A scene makes its point at the end, so that is its still picture.
      const plays = !this.#paused && !stillness.matches;
      this.#show(plays || !this.#stage.closest("#scene") ? 0 : this.#last, plays);
    } else {
      this.#mark();
    }
    this.#replay = replay;
  }

  #show(step, playing) {
    clearTimeout(this.#timer);
    this.#step = Math.max(step, 0);
    const goesOn = playing && step < this.#last;
    this.#timer = goesOn ? setTimeout(() => this.#show(this.#step + 1, true), STEP_MILLISECONDS) : null;
    this.#mark();
  }

  #mark() {
    this.#step = Math.min(this.#step, this.#last);
    this.#stage.dataset.livePlayer = this.#timer === null ? "paused" : "playing";
    for (const element of this.lab.querySelectorAll("[data-step]")) {
      const state = ["past", "current", "future"][Math.sign(element.dataset.step - this.#step) + 1];
      if (element.dataset.liveStep !== state) element.dataset.liveStep = state;
    }
  }
}
