// Until Python is up, answers moves with the screens that the build worked out (build/screens.py).
import * as address from "./address.js";
import { load, save } from "./storage.js";

const places = JSON.parse(document.getElementById("places")?.textContent ?? "[]");
// These only lead away, so a later move on the screen that is still up takes their place.
const DETOURS = ["play", "sandbox", "show", "bench", "unfold"];
const screens = new Map();

const keyOf = ({ settled, ...action }) => Object.values(action).join(" ");

/** The place that an address shows to a player with this progress. A link without a stage means the first. */
function placeAt(link, stored) {
  const named = (place) => (link ? [link, `${link}&stage=1`].includes(place.link) : place.home);
  return places.find((place) => place.stored === stored && !place.hints && named(place));
}

/** Resolves to nothing if it cannot be had. */
function fetchScreen({ file, screen }) {
  if (screen) return screen;
  const forget = () => void screens.delete(file);
  if (!screens.has(file)) screens.set(file, fetch(file).then((response) => response.json()).catch(forget));
  return screens.get(file);
}

export class Shipped {
  #place = null;
  #origin = address.newOrigin();
  #fetching = false;
  #over = false; // Python has been left an action that must not be lost

  /** `restart` is given the actions that bring Python to the place, and `draw` its screen. */
  constructor(restart, draw) {
    this.restart = restart;
    this.draw = draw;
  }

  /** Returns whether the action has been dealt with. If not, it is Python's. */
  answer(action) {
    if (this.#over) return false;
    const stored = load("progress"); // which another tab may have changed
    if (action.do === "open") {
      this.#place = placeAt(action.fragment, stored);
      if (this.#place) this.#arrive(action.origin, false);
      return Boolean(this.#place);
    }
    const move = this.#place?.stored === stored && this.#place.moves[keyOf(action)];
    if (move) {
      this.#place = places[move[0]];
      this.#arrive(this.#origin, move[1]);
    } else if (!DETOURS.includes(action.do)) {
      if (this.#place && this.#fetching) return true; // the second half of a double click
      this.#over = true;
    }
    return Boolean(move);
  }

  async #arrive(origin, push) {
    const place = this.#place;
    if (place.stored) save("progress", place.stored);
    address.show({ link: place.link, origin, push });
    address.write();
    this.restart([{ do: "open", fragment: place.link, origin }, ...Array(place.hints).fill({ do: "hint" })]);
    this.#fetching = true;
    const coming = fetchScreen(place);
    for (const [number] of Object.values(place.moves)) fetchScreen(places[number]);
    const screen = await coming;
    if (place !== this.#place) return;
    this.#fetching = false;
    this.draw(screen, push);
  }
}
