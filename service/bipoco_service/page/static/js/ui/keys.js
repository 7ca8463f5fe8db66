// A view's keys, from one table that also fills its help dialog.

import { openDialog } from "./dialogs.js";
import { el } from "./dom.js";
import { iconButton } from "./widgets.js";

const KEY_NAMES = { " ": "Space", ArrowLeft: "←", ArrowRight: "→", Escape: "Esc" };

/** A click leaves the focus on its control, but only someone who tabbed there means to work it by keys. */
let wasFocusClicked = false;
addEventListener("pointerdown", () => (wasFocusClicked = true), { capture: true });
addEventListener("keydown", ({ key }) => key === "Tab" && (wasFocusClicked = false), { capture: true });

/** Holding the key repeats the command, unless `once` is set. */
export function command(label, keys, run, { once = false } = {}) {
  return { label, keys, run, once };
}

/** Returns the button that lists the keys. */
export function listenForKeys(table, signal) {
  const help = command("Keyboard shortcuts", ["?"], () => showKeys(commands));
  const commands = [...Object.values(table), help];
  function onKey(event) {
    if (event.ctrlKey || event.metaKey || event.altKey || belongsToTarget(event)) return;
    const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
    const pressed = commands.find(({ keys }) => keys.includes(key));
    if (!pressed) return;
    event.preventDefault();
    // Firefox would still press a focused button when Space comes up.
    if (wasFocusClicked && event.target.matches("button, input, select")) event.target.blur();
    if (!(pressed.once && event.repeat)) pressed.run();
  }
  addEventListener("keydown", onKey, { signal });
  const button = iconButton("keyboard", help.label, help.run);
  button.classList.add("needs-keyboard");
  return button;
}

function belongsToTarget({ key, target }) {
  if (document.querySelector("dialog[open]") || target.matches("input:not([type=range])")) return true;
  // Typing in a filter's list looks for a name.
  if (target.matches("[role=search] select") && key.length === 1) return true;
  if (wasFocusClicked) return false;
  if (target.matches("select, video[controls]")) return true;
  return key === " " ? target.matches("button") : key.startsWith("Arrow") && target.matches("input");
}

function showKeys(commands) {
  const keyCap = (key) => el("kbd", {}, KEY_NAMES[key] ?? key.toUpperCase());
  const row = ({ label, keys }) => [el("dt", {}, label), el("dd", {}, keys.map(keyCap))];
  openDialog("Keyboard shortcuts", el("dl.shortcuts", {}, commands.map(row)));
}
