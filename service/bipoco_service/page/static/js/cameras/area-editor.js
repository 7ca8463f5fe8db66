// Draw and edit ignore areas on a camera's picture. Corners are [x, y] in shares of it.

import { clamp } from "../format.js";
import { el, fill, svg } from "../ui/dom.js";
import { icon } from "../ui/icons.js";

const FEWEST_CORNERS = 3;
const DRAG_PX = 8;
const NUDGES = { ArrowLeft: [-0.01, 0], ArrowRight: [0.01, 0], ArrowUp: [0, -0.01], ArrowDown: [0, 0.01] };
const HINTS = {
  idle: "Nobody is scored inside an ignore area, such as a television or a window.",
  drawing: "Drag a rectangle, or click each corner and then the first again.",
  chosen: "Drag the area or its corners. A small dot adds a corner; a double click removes one.",
};

/** Announces "change". `layer` goes over the picture, and `tools` under it. */
export class AreaEditor extends EventTarget {
  areas = [];

  #chosen = null;
  /** The corners so far of an area that is being drawn, or null. */
  #draft = null;
  #shapes = svg("svg", {
    viewBox: "0 0 1 1",
    preserveAspectRatio: "none",
    role: "group",
    "aria-label": "Ignore areas",
  });
  #handles = el("div");
  #hint = el("p.muted.small.grow");
  #draw = el("button.button", { onclick: () => this.#startDraft() }, icon("plus"), "Draw an ignore area");
  #finish = el("button.button", { onclick: () => this.#endDraft() }, "Done");
  #erase = el("button.button", { onclick: () => this.#removeArea() }, icon("trash"), "Remove area");
  layer = el("div.areas", {}, this.#shapes, this.#handles);
  tools = el("div.row.wrap.padded.area-tools", {}, this.#hint, this.#erase, this.#finish, this.#draw);

  constructor(isEditable) {
    super();
    this.layer.inert = this.tools.hidden = !isEditable;
    this.layer.addEventListener("pointerdown", (event) => event.button === 0 && this.#press(event));
    for (const part of [this.layer, this.tools])
      part.addEventListener("keydown", (event) => this.#onKey(event));
  }

  setAreas(areas) {
    [this.areas, this.#chosen, this.#draft] = [structuredClone(areas), null, null];
    this.#render();
  }

  #render() {
    const polygon = (corners, index) => {
      const attributes = { tabindex: 0, role: "button", "aria-label": `Ignore area ${index + 1}` };
      const shape = svg(corners === this.#chosen ? "polygon.chosen" : "polygon", attributes);
      shape.addEventListener("focus", () => this.#choose(corners));
      return Object.assign(shape, { corners });
    };
    const draft = this.#draft && Object.assign(svg("polygon.chosen"), { corners: this.#draft });
    fill(this.#shapes, this.areas.map(polygon), draft);
    this.#renderHandles();
  }

  #renderHandles() {
    const corners = this.#draft ?? this.#chosen ?? [];
    const handle = (selector, label, index, isBetween) =>
      Object.assign(el(selector, { "aria-label": label, ondblclick: () => this.#removeCorner(index) }), {
        index,
        isBetween,
      });
    fill(
      this.#handles,
      corners.map((_, index) => [
        handle("button.corner", `Corner ${index + 1}`, index, false),
        !this.#draft && handle("button.corner.between", `Add a corner after ${index + 1}`, index, true),
      ]),
    );
    this.layer.classList.toggle("drawing", Boolean(this.#draft));
    this.#hint.textContent = HINTS[this.#draft ? "drawing" : this.#chosen ? "chosen" : "idle"];
    this.#finish.hidden = !this.#draft;
    this.#erase.hidden = !this.#chosen;
    this.#draw.hidden = Boolean(this.#draft);
    this.#place();
  }

  /** Moves what is there, so that a drag keeps its element and the focus. */
  #place() {
    for (const shape of this.#shapes.children) {
      shape.setAttribute("points", shape.corners.join(" "));
      shape.classList.toggle("chosen", [this.#chosen, this.#draft].includes(shape.corners));
    }
    const corners = this.#draft ?? this.#chosen;
    for (const { style, index, isBetween } of this.#handles.children) {
      const [x, y] = isBetween ? middleAfter(corners, index) : corners[index];
      Object.assign(style, { left: `${x * 100}%`, top: `${y * 100}%` });
    }
  }

  #choose(area) {
    if (area === this.#chosen || this.#draft) return;
    this.#chosen = area;
    this.#renderHandles();
  }

  #press(event) {
    const { corners, index, isBetween } = event.target;
    if (this.#draft) return index === 0 ? this.#endDraft() : this.#extendDraft(event);
    if (index !== undefined) {
      const moved = isBetween ? this.#addCorner(index) : index;
      return this.#follow(event, (point) => (this.#chosen[moved] = point));
    }
    this.#choose(corners ?? null);
    if (!corners) return;
    const [grip, before] = [this.#pointOf(event), [...corners]];
    this.#follow(event, (point) =>
      corners.splice(0, Infinity, ...shifted(before, [point[0] - grip[0], point[1] - grip[1]])),
    );
  }

  #extendDraft(event) {
    const [draft, start] = [this.#draft, this.#pointOf(event)];
    const isFirst = draft.push(start) === 1;
    this.#render();
    if (!isFirst) return;
    const asRectangle = ([x, y]) => draft.splice(1, Infinity, [x, start[1]], [x, y], [start[0], y]);
    this.#follow(event, asRectangle, () => draft.length > 1 && this.#endDraft());
  }

  /** Pass the pointer's places to `onMove` until it is lifted, once it has left where it was pressed. */
  #follow(press, onMove, onEnd) {
    const drag = new AbortController();
    let hasMoved = false;
    const move = (event) => {
      hasMoved ||= Math.hypot(event.clientX - press.clientX, event.clientY - press.clientY) > DRAG_PX;
      if (!hasMoved) return;
      onMove(this.#pointOf(event));
      this.#place();
    };
    const end = () => {
      drag.abort();
      onEnd?.();
      this.#announce();
    };
    addEventListener("pointermove", move, drag);
    for (const type of ["pointerup", "pointercancel"]) addEventListener(type, end, drag);
  }

  #onKey(event) {
    const { corners, index, isBetween } = event.target;
    const isCorner = index !== undefined && !isBetween;
    const nudge = NUDGES[event.key];
    if (this.#draft && event.key === "Escape") this.setAreas(this.areas);
    else if (this.#draft) return;
    else if (nudge && isCorner) [this.#chosen[index]] = shifted([this.#chosen[index]], nudge);
    else if (nudge && corners) corners.splice(0, Infinity, ...shifted(corners, nudge));
    else if (event.key === "Enter" && isBetween) this.#addCorner(index);
    else if (["Delete", "Backspace"].includes(event.key) && isCorner) this.#removeCorner(index);
    else if (["Delete", "Backspace"].includes(event.key) && corners) this.#removeArea();
    else return;
    event.preventDefault();
    this.#place();
    this.#announce();
  }

  #startDraft() {
    [this.#draft, this.#chosen] = [[], null];
    this.#render();
    this.#finish.focus();
  }

  #endDraft() {
    this.#chosen = this.#draft.length >= FEWEST_CORNERS ? this.#draft : null;
    if (this.#chosen) this.areas.push(this.#chosen);
    this.#draft = null;
    this.#render();
    this.#announce();
  }

  #addCorner(after) {
    this.#chosen.splice(after + 1, 0, middleAfter(this.#chosen, after));
    this.#renderHandles();
    return after + 1;
  }

  #removeCorner(index) {
    if (!this.#chosen || this.#chosen.length === FEWEST_CORNERS) return;
    this.#chosen.splice(index, 1);
    this.#renderHandles();
    this.#announce();
  }

  #removeArea() {
    this.setAreas(this.areas.filter((area) => area !== this.#chosen));
    this.#announce();
  }

  #pointOf({ clientX, clientY }) {
    const { left, top, width, height } = this.layer.getBoundingClientRect();
    return [(clientX - left) / width, (clientY - top) / height].map((share) => rounded(clamp(share, 0, 1)));
  }

  #announce() {
    this.dispatchEvent(new Event("change"));
  }
}

/** The areas over the same things, after the picture is turned clockwise by a multiple of 90 degrees. */
export function turned(areas, degrees) {
  if (degrees % 360 === 0) return areas;
  const quarter = areas.map((corners) => corners.map(([x, y]) => [rounded(1 - y), x]));
  return turned(quarter, degrees - 90);
}

function middleAfter(corners, index) {
  const next = corners[(index + 1) % corners.length];
  return corners[index].map((share, axis) => rounded((share + next[axis]) / 2));
}

/** As far as the picture's edges allow. */
function shifted(corners, shift) {
  const allowed = shift.map((distance, axis) => {
    const shares = corners.map((corner) => corner[axis]);
    return clamp(distance, -Math.min(...shares), 1 - Math.max(...shares));
  });
  return corners.map((corner) => corner.map((share, axis) => rounded(share + allowed[axis])));
}

function rounded(share) {
  return Number(share.toFixed(4));
}
