// Turns clicks, keys and drags into actions for Python.
import { keepPickedInView } from "./canvas.js";

export function listen(lab, send) {
  let dragged = null;
  const change = (input, settled) => {
    dragged = settled ? null : input;
    const value = input.type === "checkbox" ? input.checked : input.value + (input.dataset.suffix ?? "");
    send({ do: "change", name: input.name, value, settled });
  };

  lab.addEventListener("click", ({ target }) => {
    const { action, confirm: question } = target.closest("button[data-action]")?.dataset ?? {};
    if (action && (!question || confirm(question))) send(JSON.parse(action));
    if (action) keepPickedInView(target);
    // A button that is about to go hands the keyboard on.
    document.getElementById(target.closest("[data-heir]")?.dataset.heir)?.focus({ preventScroll: true });
    // The first guess counts, and must look taken while Python is still loading.
    if (!lab.querySelector("[data-live-chosen]")) target.closest(".guesses button")?.setAttribute("data-live-chosen", "");
    const fold = target.closest("[data-fold] > summary")?.parentElement;
    if (fold) send({ do: "unfold", name: fold.id, on: !fold.open });
  });
  lab.addEventListener("input", ({ target }) => {
    if (target.type === "range") change(target, false);
    else if (["number", "text", "textarea", "search"].includes(target.type)) target.dataset.liveTyping = "";
    if (target.id === "lever-search") send({ do: "find-lever", text: target.value });
  });
  lab.addEventListener("change", ({ target }) => {
    delete target.dataset.liveTyping;
    if (target.dataset.action) {
      const typed = target.dataset.field && { [target.dataset.field]: target.value };
      send({ ...JSON.parse(target.dataset.action), ...(target.type === "checkbox" && { on: target.checked }), ...typed });
      keepPickedInView(target);
    } else if (target.name) {
      change(target, true);
    }
  });
  lab.addEventListener("focusout", ({ target }) => delete target.dataset.liveTyping);
  // A drag that ends where it began fires no change event.
  for (const ending of ["pointerup", "touchend", "touchcancel"]) {
    addEventListener(ending, () => setTimeout(() => dragged && change(dragged, true)));
  }
  addEventListener("keydown", ({ key }) => {
    const closer = key === "Escape" && lab.querySelector("[data-escape]");
    if (closer) closer.click();
  });
  addEventListener("keydown", (event) => {
    const key = (event.ctrlKey || event.metaKey) && !event.altKey && event.key.toLowerCase();
    if (!["z", "y"].includes(key) || "liveTyping" in event.target.dataset) return; // typing has its own undo
    event.preventDefault();
    send({ do: key === "y" || event.shiftKey ? "redo" : "undo" });
  });
  listenToGrid(lab, send);
  lab.addEventListener("keydown", moveInMap);
  for (const kind of ["focusin", "change", "scroll", "resize"]) addEventListener(kind, noteLever, true);
}

let held = null; // the lever in use, and where it was last seen

function noteLever() {
  const lever = document.activeElement?.closest("#lever-fields .field, #lever-fields summary");
  held = lever && { lever, top: lever.getBoundingClientRect().top };
}

/** The list of changes grows above the lever in use, so scroll by as much as that has moved it. */
function holdLever(lab) {
  if (!held?.lever.contains(document.activeElement)) return;
  for (const scroller of [lab.querySelector("#controls"), window]) {
    const moved = held.lever.getBoundingClientRect().top - held.top;
    if (Math.abs(moved) >= 1) scroller.scrollBy(0, moved);
  }
}

/** The map is one stop for the Tab key. Arrows go to the cell beside this one, however it is laid out. */
function moveInMap(event) {
  const step = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key];
  if (!step || !event.target.matches(".map > button")) return;
  event.preventDefault();
  const here = event.target.getBoundingClientRect();
  const [x, y] = [here.x + (0.5 + step[0]) * here.width, here.y + (0.5 + step[1]) * here.height];
  const holds = ({ left, right, top, bottom }) => left < x && x < right && top < y && y < bottom;
  [...event.target.parentElement.children].find((cell) => holds(cell.getBoundingClientRect()))?.focus();
}

function listenToGrid(lab, send) {
  const pick = (grid, task) => {
    if (task < 1 || task > Number(grid.getAttribute("aria-valuemax"))) return;
    grid.dataset.liveTask = task; // the next key counts from here, even before Python has answered
    send({ do: grid.dataset.pick, task });
  };
  lab.addEventListener("click", ({ target, clientX, clientY }) => {
    const grid = target.closest("#grid[data-pick]");
    if (!grid) return;
    const { columns, skipped, count } = grid.dataset;
    const point = new DOMPoint(clientX, clientY).matrixTransform(grid.firstElementChild.getScreenCTM().inverse());
    const [column, row] = [Math.floor(point.x / 10), Math.floor(point.y / 10)];
    const cell = row * columns + column;
    if (column >= 0 && column < columns && cell >= 0 && cell < count) pick(grid, Number(skipped) + cell + 1);
  });
  lab.addEventListener("keydown", (event) => {
    const grid = event.target;
    if (grid.id !== "grid") return;
    const task = Number(grid.dataset.liveTask ?? grid.getAttribute("aria-valuenow"));
    const columns = Number(grid.dataset.columns);
    const targets = {
      ArrowLeft: task - 1,
      ArrowRight: task + 1,
      ArrowUp: task - columns,
      ArrowDown: task + columns,
      Home: 1,
      End: Number(grid.getAttribute("aria-valuemax")),
    };
    if (!(event.key in targets)) return;
    event.preventDefault();
    pick(grid, targets[event.key]);
  });
}

/** Make the controls show Python's values. Call it only once Python has heard every input. */
export function synchronise(lab) {
  for (const input of lab.querySelectorAll("input:not([data-live-typing], [type=file])")) {
    if (input.type === "checkbox" || input.type === "radio") input.checked = input.defaultChecked;
    else if (input.value !== input.defaultValue) input.value = input.defaultValue;
  }
  for (const box of lab.querySelectorAll("textarea:not([data-live-typing])")) box.value = box.defaultValue;
  for (const option of lab.querySelectorAll("option[selected]")) option.selected = true;
  delete lab.querySelector("[data-live-chosen]")?.dataset.liveChosen;
  delete lab.querySelector("#grid")?.dataset.liveTask;
  holdLever(lab);
}
