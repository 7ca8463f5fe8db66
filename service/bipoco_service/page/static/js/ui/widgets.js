// Small pieces that every view uses.

import { el } from "./dom.js";
import { icon } from "./icons.js";

export function iconButton(name, label, onclick) {
  return el(
    "button.button.quiet.square",
    { type: "button", "aria-label": label, title: label, onclick },
    icon(name),
  );
}

export function field(label, control, hint) {
  return el("label.field", {}, el("span", {}, label), control, hint && el("span.muted.small", {}, hint));
}

export function meter(fraction, isAlarm = false) {
  const bar = el(isAlarm ? "div.meter.alarm" : "div.meter");
  bar.style.setProperty("--value", fraction);
  return bar;
}

/** A bar with a line of text, updated in place so that it moves smoothly. */
export function progressBar() {
  const bar = el("div.meter", { role: "progressbar", "aria-label": "Progress" });
  const text = el("p.muted.small.number");
  return {
    element: el("div.stack.tight.progress", {}, text, bar),
    update(fraction, description) {
      bar.style.setProperty("--value", fraction);
      bar.setAttribute("aria-valuenow", Math.floor(fraction * 100));
      text.textContent = description;
    },
  };
}

export function notice(text) {
  return el("p.notice", {}, icon("warning"), el("span", {}, text));
}

export function emptyState(iconName, title, text, ...actions) {
  return el("div.empty-state", {}, icon(iconName), el("h2", {}, title), text && el("p", {}, text), actions);
}

/** The film icon behind the picture stays when there is no picture: a CSV recording, or an expired video. */
export function thumbnail(source, iconName = "film") {
  const onerror = (event) => event.target.remove();
  const onload = (event) => event.target.classList.add("loaded");
  const picture =
    source && el("img", { loading: "lazy", fetchpriority: "low", alt: "", onerror, onload, src: source });
  return el("span.thumbnail", {}, icon(iconName), picture);
}

export function toast(text) {
  const toasts = document.getElementById("toasts");
  if (toasts.lastChild?.textContent === text) return;
  const message = toasts.appendChild(el("p", {}, text));
  setTimeout(() => message.remove(), 3000 + 40 * text.length);
}
