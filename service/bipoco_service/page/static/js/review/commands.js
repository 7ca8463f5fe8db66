// What the keys and buttons of a review do.

import { showAddress } from "../navigation.js";
import { command } from "../ui/keys.js";

export function reviewCommands({ player, events, timeWindow, frames }, screen) {
  function openEvent(event) {
    if (!event) return;
    events.open(event);
    showAddress(events.link(event));
    player.seek(event.start_frame);
    player.play();
    // On a phone the cards lie below the picture.
    screen.scrollIntoView({ block: "nearest" });
  }

  const zoom = (factor) => timeWindow.zoom(factor, frames.placeOf(player.frame));
  const toggleFullscreen = () =>
    document.fullscreenElement ? document.exitFullscreen() : screen.requestFullscreen();
  const commands = {
    play: command("Play or pause", [" ", "k"], () => player.toggle(), { once: true }),
    previousEvent: command("Previous event", ["p"], () => openEvent(events.before(player.frame))),
    nextEvent: command("Next event", ["n"], () => openEvent(events.after(player.frame))),
    frameBack: command("Previous frame", ["ArrowLeft", ","], () => player.step(-1)),
    frameForward: command("Next frame", ["ArrowRight", "."], () => player.step(1)),
    skipBack: command("Back 5 seconds", ["j"], () => player.skip(-5)),
    skipForward: command("Forward 5 seconds", ["l"], () => player.skip(5)),
    zoomIn: command("Zoom in", ["+", "="], () => zoom(2)),
    zoomOut: command("Zoom out", ["-"], () => zoom(0.5)),
    zoomToFit: command("Show the whole clip", ["0"], () => timeWindow.fit()),
    overlay: command("Hide or show the overlay", ["o"], () => screen.classList.toggle("without-overlay")),
    fullscreen: command("Full screen", ["f"], toggleFullscreen),
  };
  return { commands, openEvent };
}
