// What the keys and buttons of a review do, in one table that also fills the help dialog.

import { openDialog } from "../ui/dialogs.js";
import { el } from "../ui/dom.js";

const KEY_NAMES = { " ": "Space", ArrowLeft: "←", ArrowRight: "→" };

export function reviewCommands({ player, events, timeWindow, frames }, screen) {
  let hasOpenedEvent = false;

  function openEvent(event) {
    if (!event) return;
    hasOpenedEvent = true;
    history.replaceState(null, "", events.link(event));
    player.seek(event.start_frame);
    player.play();
  }

  // An event on the very first frame is still ahead of someone who has only just arrived.
  const nextEvent = () => events.after(hasOpenedEvent || player.frame > 0 ? player.frame : -1);
  const zoom = (factor) => timeWindow.zoom(factor, frames.time[player.frame]);
  const toggleFullscreen = () =>
    document.fullscreenElement ? document.exitFullscreen() : screen.requestFullscreen();
  const command = (label, keys, run) => ({ label, keys, run });
  const commands = {
    play: command("Play or pause", [" ", "k"], () => player.toggle()),
    previousEvent: command("Previous event", ["p"], () =>
      openEvent(events.before(player.frame) ?? events.at(player.frame)),
    ),
    nextEvent: command("Next event", ["n"], () => openEvent(nextEvent())),
    frameBack: command("Previous frame", ["ArrowLeft", ","], () => player.step(-1)),
    frameForward: command("Next frame", ["ArrowRight", "."], () => player.step(1)),
    skipBack: command("Back 5 seconds", ["j"], () => player.skip(-5)),
    skipForward: command("Forward 5 seconds", ["l"], () => player.skip(5)),
    zoomIn: command("Zoom in", ["+", "="], () => zoom(2)),
    zoomOut: command("Zoom out", ["-"], () => zoom(0.5)),
    zoomToFit: command("Show the whole clip", ["0"], () => timeWindow.fit()),
    overlay: command("Hide or show the overlay", ["o"], () => screen.classList.toggle("without-overlay")),
    fullscreen: command("Full screen", ["f"], toggleFullscreen),
    help: command("Keyboard shortcuts", ["?"], () => showKeys(commands)),
  };
  return { commands, openEvent };
}

export function listenForKeys(commands, signal) {
  function onKey(event) {
    if (event.ctrlKey || event.metaKey || event.altKey || belongsToTarget(event)) return;
    const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
    const command = Object.values(commands).find(({ keys }) => keys.includes(key));
    if (!command) return;
    event.preventDefault();
    command.run();
  }
  addEventListener("keydown", onKey, { signal });
}

/** Keys that the focused control needs for itself. */
function belongsToTarget({ key, target }) {
  if (document.querySelector("dialog[open]")) return true;
  if (key === " ") return target.matches("button, select");
  return key.startsWith("Arrow") && target.matches("input, select");
}

function showKeys(commands) {
  const row = ({ label, keys }) => [
    el("dt", {}, label),
    el(
      "dd",
      {},
      keys.map((key) => el("kbd", {}, KEY_NAMES[key] ?? key.toUpperCase())),
    ),
  ];
  openDialog("Keyboard shortcuts", el("dl.shortcuts", {}, Object.values(commands).flatMap(row)));
}
