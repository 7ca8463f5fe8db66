// Draw and edit zones and ignore areas on a camera's picture.

import { clamp } from "../format.js";
import { kindOfRole } from "../kinds.js";
import { el, fill, svg } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { IGNORE, areaFields, setRole } from "./area-fields.js";
import { middleAfter, rounded, shifted } from "./geometry.js";

const FEWEST_CORNERS = 3;
const DRAG_PX = 8;
const NUDGES = { ArrowLeft: [-0.01, 0], ArrowRight: [0.01, 0], ArrowUp: [0, -0.01], ArrowDown: [0, 0.01] };
const MIDDLE = [
  [0.35, 0.35],
  [0.65, 0.35],
  [0.65, 0.65],
  [0.35, 0.65],
];
const HINTS = {
  idle: "A zone watches a bed, a door or a room. Nobody is scored in an ignore area, such as a television.",
  drawing: "Drag a rectangle, or click each corner and then the first again.",
  chosen:
    "Drag it or its corners, or use the arrow keys. A small dot adds a corner; a double click removes one.",
};

/** Announces "change". `layer` goes over the picture, and `tools` under it. */
export class AreaEditor extends EventTarget {
  /** Zones as the API has them, and ignore areas as { role: IGNORE, area }. */
  #items = [];
  #chosen = null;
  /** The item that is being drawn, or null. */
  #draft = null;
  #shapes = svg("svg", {
    viewBox: "0 0 1 1",
    preserveAspectRatio: "none",
    role: "group",
    "aria-label": "Zones and ignore areas",
  });
  #names = el("div", { "aria-hidden": "true" });
  #handles = el("div");
  #hint = el("p.muted.small.grow");
  #fields = el("div.stack.tight");
  #drawZone = el("button.button", { onclick: () => this.#startDraft("bed") }, icon("plus"), "Draw a zone");
  #drawIgnored = el(
    "button.button",
    { onclick: () => this.#startDraft(IGNORE) },
    icon("plus"),
    "Draw an ignore area",
  );
  #ready = el("button.button", { onclick: () => this.#useRectangle() }, "Start with a rectangle");
  #finish = el("button.button", { onclick: () => this.#endDraft() }, "Done");
  #erase = el("button.button", { onclick: () => this.#removeChosen() }, icon("trash"), "Remove area");
  layer = el("div.areas", {}, this.#shapes, this.#names, this.#handles);
  tools = el(
    "div.stack.tight.padded.area-tools",
    {},
    this.#fields,
    el(
      "div.row.wrap",
      {},
      this.#hint,
      this.#erase,
      this.#ready,
      this.#finish,
      this.#drawZone,
      this.#drawIgnored,
    ),
  );

  constructor(isEditable) {
    super();
    this.layer.inert = this.tools.hidden = !isEditable;
    this.layer.addEventListener("pointerdown", (event) => event.button === 0 && this.#press(event));
    for (const part of [this.layer, this.tools])
      part.addEventListener("keydown", (event) => this.#onKey(event));
  }

  /** An outline that is still open counts, as soon as it encloses anything. */
  read() {
    const items = [...this.#items, this.#draft].filter((item) => item?.area.length >= FEWEST_CORNERS);
    return structuredClone({
      ignore: items.filter(({ role }) => role === IGNORE).map(({ area }) => area),
      zones: items
        .filter(({ role }) => role !== IGNORE)
        .map(({ name, role, area, hours, after_s }) => ({ name, role, area, hours, after_s })),
    });
  }

  get isDrawing() {
    return this.#draft !== null;
  }

  /** An outline is begun, with too few corners to be saved. */
  get isUnfinished() {
    return this.#draft?.area.length > 0 && this.#draft.area.length < FEWEST_CORNERS;
  }

  show({ ignore, zones }) {
    this.#items = structuredClone([...ignore.map((area) => ({ role: IGNORE, area })), ...zones]);
    this.#chosen = this.#draft = null;
    this.#render();
  }

  #render() {
    const polygon = (item) => {
      const shape = svg("polygon", { tabindex: item !== this.#draft && 0, role: "button" });
      shape.addEventListener("focus", () => this.#choose(item));
      return Object.assign(shape, { item });
    };
    fill(this.#shapes, this.#items.map(polygon), this.#draft && polygon(this.#draft));
    this.#renderFields();
    this.#renderHandles();
  }

  #renderFields() {
    const item = this.#chosen;
    const onRole = (role) => {
      setRole(item, role, this.#items);
      this.#renderFields();
      this.#fields.querySelector("select").focus();
      this.#changed();
    };
    fill(this.#fields, item && areaFields(item, () => this.#changed(), onRole)).hidden = !item;
  }

  #renderHandles() {
    const corners = (this.#draft ?? this.#chosen)?.area ?? [];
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
    this.layer.classList.toggle("drawing", this.isDrawing);
    this.#hint.textContent = HINTS[this.#draft ? "drawing" : this.#chosen ? "chosen" : "idle"];
    this.#finish.hidden = !this.#draft;
    this.#ready.hidden = this.#draft?.area.length !== 0;
    this.#erase.hidden = !this.#chosen;
    this.#drawZone.hidden = this.#drawIgnored.hidden = this.isDrawing;
    this.#place();
  }

  /** Moves what is there, so that a drag keeps its element and the focus. */
  #place() {
    const at = ([x, y]) => ({ left: `${x * 100}%`, top: `${y * 100}%` });
    const names = [];
    let ignored = 0;
    for (const shape of this.#shapes.children) {
      const { role, name, area } = shape.item;
      shape.setAttribute("points", area.join(" "));
      shape.classList.toggle("chosen", [this.#chosen, this.#draft].includes(shape.item));
      shape.ariaLabel = role === IGNORE ? `Ignore area ${++ignored}` : `Zone ${name}`;
      if (role === IGNORE || area.length === 0) continue;
      shape.dataset.kind = kindOfRole(role).name;
      names.push(el("span.zone-name.truncate", { "data-kind": shape.dataset.kind }, name));
      Object.assign(names.at(-1).style, at(area.reduce((a, b) => (a[0] + a[1] <= b[0] + b[1] ? a : b))));
    }
    fill(this.#names, names);
    const corners = (this.#draft ?? this.#chosen)?.area;
    for (const { style, index, isBetween } of this.#handles.children)
      Object.assign(style, at(isBetween ? middleAfter(corners, index) : corners[index]));
  }

  #choose(item) {
    if (item === this.#chosen || this.#draft) return;
    this.#chosen = item;
    this.#renderFields();
    this.#renderHandles();
  }

  #press(event) {
    const { item, index, isBetween } = event.target;
    if (this.#draft) return index === 0 ? this.#endDraft() : this.#extendDraft(event);
    if (index !== undefined) {
      const moved = isBetween ? this.#addCorner(index) : index;
      return this.#follow(event, (point) => (this.#chosen.area[moved] = point));
    }
    this.#choose(item ?? null);
    if (!item) return;
    const [grip, before] = [this.#pointOf(event), item.area];
    this.#follow(event, (point) => (item.area = shifted(before, [point[0] - grip[0], point[1] - grip[1]])));
  }

  #extendDraft(event) {
    const [{ area }, start] = [this.#draft, this.#pointOf(event)];
    const isFirst = area.push(start) === 1;
    this.#render();
    if (!isFirst) return this.#changed();
    const asRectangle = ([x, y]) => area.splice(1, Infinity, [x, start[1]], [x, y], [start[0], y]);
    this.#follow(event, asRectangle, () => area.length > 1 && this.#endDraft());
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
      this.#changed();
    };
    addEventListener("pointermove", move, drag);
    for (const type of ["pointerup", "pointercancel"]) addEventListener(type, end, drag);
  }

  #onKey(event) {
    const { item, index, isBetween } = event.target;
    const isCorner = index !== undefined && !isBetween;
    const [nudge, isDelete] = [NUDGES[event.key], ["Delete", "Backspace"].includes(event.key)];
    if (this.#draft && event.key === "Escape") this.#endDraft({ keep: false });
    else if (this.#draft) return;
    else if (nudge && isCorner) [this.#chosen.area[index]] = shifted([this.#chosen.area[index]], nudge);
    else if (nudge && item?.area) item.area = shifted(item.area, nudge);
    else if (event.key === "Enter" && item?.area) this.#focusCorner(0);
    else if (event.key === "Enter" && isBetween) this.#focusCorner(this.#addCorner(index));
    else if (isDelete && isCorner) this.#removeCorner(index);
    else if (isDelete && item?.area) this.#removeChosen();
    else return;
    event.preventDefault();
    this.#changed();
  }

  #focusCorner(index) {
    this.#handles.children[2 * index].focus();
  }

  #startDraft(role) {
    [this.#draft, this.#chosen] = [{ area: [] }, null];
    setRole(this.#draft, role, this.#items);
    this.#render();
    this.#ready.focus({ preventScroll: true });
  }

  #useRectangle() {
    this.#draft.area = structuredClone(MIDDLE);
    this.#endDraft();
    this.#shapes.lastChild.focus();
  }

  #endDraft({ keep = true } = {}) {
    this.#chosen = keep && this.#draft.area.length >= FEWEST_CORNERS ? this.#draft : null;
    if (this.#chosen) this.#items.push(this.#chosen);
    this.#draft = null;
    this.#render();
    this.#changed();
  }

  #addCorner(after) {
    const { area } = this.#chosen;
    area.splice(after + 1, 0, middleAfter(area, after));
    this.#renderHandles();
    return after + 1;
  }

  #removeCorner(index) {
    if (!this.#chosen || this.#chosen.area.length === FEWEST_CORNERS) return;
    this.#chosen.area.splice(index, 1);
    this.#renderHandles();
    this.#focusCorner(index % this.#chosen.area.length);
    this.#changed();
  }

  #removeChosen() {
    this.#items = this.#items.filter((item) => item !== this.#chosen);
    this.#chosen = null;
    this.#render();
    this.#drawZone.focus({ preventScroll: true });
    this.#changed();
  }

  #pointOf({ clientX, clientY }) {
    const { left, top, width, height } = this.layer.getBoundingClientRect();
    return [(clientX - left) / width, (clientY - top) / height].map((share) => rounded(clamp(share, 0, 1)));
  }

  #changed() {
    this.#place();
    this.dispatchEvent(new Event("change"));
  }
}
