// Small pieces that every view uses.

import { inPageWords } from "../wording.js";
import { el, fill, whenChanged } from "./dom.js";
import { icon } from "./icons.js";

export function iconButton(name, label, onclick) {
  return el(
    "button.button.quiet.square",
    { type: "button", "aria-label": label, title: label, onclick },
    icon(name),
  );
}

/** On a phone it keeps only its icon. */
export function compactButton(iconName, label, onclick) {
  return el(
    "button.button",
    { "aria-label": label, onclick },
    icon(iconName),
    el("span.optional-word", {}, label),
  );
}

export function field(label, control, hint) {
  return el("label.field", {}, el("span", {}, label), control, hint && el("span.muted.small", {}, hint));
}

export function nameInput(placeholder) {
  return el("input", { type: "text", required: true, pattern: ".*\\S.*", placeholder });
}

/** A select from [value, label] pairs. A `value` that is not among them is added, so that it isn't lost. */
export function choice(options, value, attributes) {
  const select = el("select", attributes);
  select.setOptions = whenChanged((pairs, chosen = select.value) => {
    const isListed = pairs.some(([listed]) => String(listed) === String(chosen));
    const all = isListed ? pairs : [...pairs, [chosen, chosen]];
    fill(
      select,
      all.map(([value, label]) => el("option", { value }, label)),
    ).value = chosen;
  });
  select.choose = (chosen) => select.setOptions(options, chosen);
  select.choose(value ?? "");
  return select;
}

/** Buttons of which one is pressed, from [value, label] pairs. */
export function segmented(label, options, value, onChange) {
  const press = (chosen) => buttons.forEach((button) => (button.ariaPressed = button.value === chosen));
  const onclick = ({ currentTarget }) => {
    press(currentTarget.value);
    onChange(currentTarget.value);
  };
  const buttons = options.map(([value, text]) => el("button", { type: "button", value, onclick }, text));
  press(value);
  return el("div.segmented", { role: "group", "aria-label": label }, buttons);
}

export function meter(fraction) {
  const bar = el("div.meter");
  bar.style.setProperty("--value", fraction);
  return bar;
}

/** A bar with a line of text, hidden until its first update. A null fraction is work of unknown length. */
export function progressBar() {
  const bar = el("div.meter", { role: "progressbar", "aria-label": "Progress" });
  const text = el("p.muted.small.number");
  const element = el("div.stack.tight.progress", { hidden: true }, text, bar);
  return {
    element,
    hide: () => (element.hidden = true),
    update(fraction, description) {
      element.hidden = false;
      bar.style.setProperty("--value", fraction ?? 0.3);
      bar.ariaValueNow = fraction === null ? null : Math.floor(fraction * 100);
      text.textContent = description;
    },
  };
}

export function notice(text, action) {
  const words = el("span", {}, inPageWords(text));
  return el("p.notice", {}, icon("warning"), words, action instanceof Element && action);
}

export function emptyState(iconName, title, text, ...actions) {
  return el("div.empty-state", {}, icon(iconName), el("h2", {}, title), text && el("p", {}, text), actions);
}

export function exportRow(title, detail, ...actions) {
  return el("li.row", {}, el("div.grow", {}, el("h3", {}, title), el("p.muted.small", {}, detail)), actions);
}

/** The head of a view that has a way back: its name, a line of details and its actions. */
export function viewHeader(back, title, details, ...actions) {
  const label = `Back to ${back.section}`;
  return el(
    "header.view-header",
    {},
    el("a.button.quiet.square", { href: back.hash, "aria-label": label, title: label }, icon("back")),
    el("h1", {}, title),
    el("div.row", {}, actions),
    details && el("p.muted.small", {}, details),
  );
}

export function toast(text) {
  const toasts = document.getElementById("toasts");
  if (toasts.lastChild?.textContent === text) return;
  const message = toasts.appendChild(el("p", {}, text));
  // Only the top layer shows above a modal dialog, and the last to enter it is uppermost.
  toasts.hidePopover();
  toasts.showPopover();
  setTimeout(() => message.remove(), 3000 + 40 * text.length);
}
