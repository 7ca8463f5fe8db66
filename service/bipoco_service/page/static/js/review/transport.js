// The bar under the picture: play, step, speed, and what the overlay's colours mean.

import * as format from "../format.js";
import * as palette from "../overlay/palette.js";
import { el, fill } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { iconButton } from "../ui/widgets.js";

const RATES = [0.25, 0.5, 1, 2, 4, 8];

export function transport({ player, frames, events }, commands) {
  const button = (iconName, name) => iconButton(iconName, commands[name].label, commands[name].run);
  const play = el("button.button.primary.square", { onclick: commands.play.run });
  const [previous, next] = [button("previous", "previousEvent"), button("next", "nextEvent")];
  const time = el("strong");
  const frameNumber = el("span.muted.frame-number");
  const rate = el(
    "select.rate",
    { "aria-label": "Speed", onchange: () => (player.rate = Number(rate.value)) },
    RATES.map((value) => el("option", { value, selected: value === 1 }, `${value}×`)),
  );

  function showPlaying() {
    fill(play, icon(player.isPlaying ? "pause" : "play")).ariaLabel = player.isPlaying ? "Pause" : "Play";
  }

  function showPosition() {
    time.textContent = format.clock(frames.time[player.frame], 2);
    frameNumber.textContent = `Frame ${player.frame}`;
    previous.disabled = next.disabled = events.list.length === 0;
  }

  player.addEventListener("playing", showPlaying);
  player.addEventListener("frame", showPosition);
  events.addEventListener("list", showPosition);
  showPlaying();
  return el(
    "div.transport",
    {},
    el(
      "div.row.steps",
      {},
      previous,
      button("frameBack", "frameBack"),
      play,
      button("frameForward", "frameForward"),
      next,
    ),
    el("p.position.number", {}, time, el("span.muted", {}, ` / ${format.clock(frames.end, 2)}`), frameNumber),
    el(
      "div.row.steps",
      {},
      rate,
      button("eye", "overlay"),
      document.fullscreenEnabled && button("fullscreen", "fullscreen"),
    ),
  );
}

export function overlayLegend(job) {
  const [calm, borderline, alarm] = palette.SCORE_RAMP;
  const entries = job.prototype
    ? { "As learned": calm, "At the threshold": borderline, Departs: alarm, Background: palette.UNSCORED }
    : {
        Observed: palette.OBSERVED,
        Predicted: palette.PREDICTED,
        "Worst joints": palette.WORST_JOINT,
      };
  const items = Object.entries(entries).map(([label, color]) => {
    const item = el("li", {}, label);
    item.style.setProperty("--swatch", color);
    return item;
  });
  return el(
    "ul.legend.overlay-legend",
    { "aria-label": "Overlay colours" },
    items,
    job.prototype && el("li.ring", {}, "Missing"),
  );
}
