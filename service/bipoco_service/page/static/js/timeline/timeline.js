// The score timeline. The playhead and the hover mark are elements, so playback repaints no canvas.

import * as format from "../format.js";
import { el, onResize } from "../ui/dom.js";
import { onThemeChange, themeColors } from "../ui/theme.js";
import { iconButton } from "../ui/widgets.js";
import { listenForDrags, listenForWheel, shareAcross } from "./gestures.js";
import { paintScores } from "./paint.js";

const COLOR_NAMES = [
  "accent",
  "alarm",
  "alarm-soft",
  "warning",
  "warning-soft",
  "prediction",
  "muted",
  "sunken",
  "line-strong",
];

export function timeline(review, commands) {
  const { frames, player, events, timeWindow, signal } = review;
  const { tape } = frames;
  const [canvas, overviewCanvas] = [el("canvas"), el("canvas")];
  const [playhead, tooltip, shownPart] = [el("div.playhead"), el("p.tooltip.number"), el("div.shown-part")];
  const slider = { role: "slider", tabindex: 0, "aria-label": "Position", "aria-valuemax": frames.count - 1 };
  const plot = el("div.plot", slider, canvas, playhead, tooltip);
  const overview = el("div.overview", { hidden: true }, overviewCanvas, shownPart);
  const scale = el(
    "div.score-scale.muted",
    { "aria-hidden": "true" },
    ["1", "0.5", "0"].map((mark) => el("span", {}, mark)),
  );
  const charts = el("div.charts", {}, scale, plot, overview);
  const [zoomOut, zoomIn, fit] = [["zoomOut"], ["zoomIn"], ["fit", "zoomToFit"]].map(
    ([iconName, name = iconName]) => iconButton(iconName, commands[name].label, commands[name].run),
  );
  const placeUnder = (clientX) => timeWindow.placeAt(format.clamp(shareAcross(plot, clientX), 0, 1));
  const timeUnder = (clientX) => tape.timeAt(placeUnder(clientX));
  let colors = themeColors(...COLOR_NAMES);
  let wasInSight = true;
  let lastFrame = 0;

  const paintPlot = oncePerRefresh(() => paintScores(canvas, review, timeWindow, colors, { withAxis: true }));
  const paintOverview = oncePerRefresh(() => {
    const whole = { start: tape.start, span: tape.length };
    if (!overview.hidden) paintScores(overviewCanvas, review, whole, colors, { withAxis: false });
  });

  function paintBoth() {
    paintPlot();
    paintOverview();
  }

  function placePlayhead() {
    const place = frames.placeOf(player.frame);
    wasInSight = timeWindow.contains(place);
    playhead.hidden = !wasInSight;
    playhead.style.left = `${timeWindow.shareOf(place) * 100}%`;
  }

  function onWindowChange() {
    overview.hidden = zoomOut.disabled = fit.disabled = timeWindow.isWhole;
    zoomIn.disabled = timeWindow.isClosest;
    shownPart.style.left = `${((timeWindow.start - tape.start) / tape.length) * 100}%`;
    shownPart.style.width = `${(timeWindow.span / tape.length) * 100}%`;
    placePlayhead();
    paintPlot();
  }

  function onFrame() {
    const [time, place] = [frames.time[player.frame], frames.placeOf(player.frame)];
    // Follow the playhead, unless the user has panned away from it and it is only playing on.
    const hasJumped = !player.isPlaying || Math.abs(time - frames.time[lastFrame]) > 1;
    const hasLeft =
      tape.placeOf(frames.endOf(player.frame)) < timeWindow.start || place > timeWindow.placeAt(1);
    if (hasLeft && (wasInSight || hasJumped)) timeWindow.moveTo(place - timeWindow.span * 0.1);
    lastFrame = player.frame;
    plot.ariaValueNow = player.frame;
    if (!player.isPlaying) plot.ariaValueText = describe(review, time);
    placePlayhead();
  }

  plot.addEventListener("pointermove", ({ clientX }) => {
    tooltip.textContent = describe(review, timeUnder(clientX));
    const half = tooltip.offsetWidth / 2;
    tooltip.style.left = `${format.clamp(shareAcross(plot, clientX) * plot.clientWidth, half, plot.clientWidth - half)}px`;
  });
  plot.addEventListener("keydown", (event) => {
    if (event.key !== "Home" && event.key !== "End") return;
    event.preventDefault();
    player.seek(event.key === "Home" ? 0 : frames.count - 1);
  });
  listenForDrags(
    plot,
    (clientX) => player.seek(frames.at(timeUnder(clientX))),
    (factor, clientX) => timeWindow.zoom(factor, placeUnder(clientX)),
  );
  listenForDrags(overview, (clientX) =>
    timeWindow.moveTo(tape.start + shareAcross(overview, clientX) * tape.length - timeWindow.span / 2),
  );
  listenForWheel(charts, plot, timeWindow);
  timeWindow.addEventListener("change", onWindowChange);
  player.addEventListener("frame", onFrame);
  for (const type of ["threshold", "list"]) events.addEventListener(type, paintBoth);
  onResize(canvas, paintPlot, signal);
  onResize(overviewCanvas, paintOverview, signal);
  onThemeChange(() => {
    colors = themeColors(...COLOR_NAMES);
    paintBoth();
  }, signal);
  onWindowChange();

  const zoomButtons = el("div.row.steps", {}, zoomOut, zoomIn, fit);
  return el(
    "section.card.timeline",
    { "aria-label": "Timeline" },
    el("h2", {}, "Score"),
    legend(review),
    zoomButtons,
    charts,
  );
}

function legend({ job, frames }) {
  return el(
    "ul.legend",
    {},
    el("li.event", {}, "Event"),
    frames.predictionError.some(Number.isFinite) && el("li.prediction", {}, "Prediction error"),
    el("li.unscored", {}, job.prototype ? "Not scored" : "Nobody scored"),
    frames.tape.pauses.length > 0 && el("li.paused", {}, "Not recorded"),
    job.result.gaps.length > 0 && el("li.unreadable", {}, "Unreadable"),
  );
}

function describe({ job, frames }, time) {
  if (job.result.gaps.some((gap) => gap.start_s < time && time < gap.end_s)) {
    return format.dotted(format.clock(time, 2), "This stretch couldn’t be read");
  }
  const frame = frames.at(time);
  if (frames.pausesAfter(frame) && time > frames.endOf(frame)) {
    return `Nothing was recorded for ${format.duration(frames.time[frame + 1] - frames.endOf(frame))}`;
  }
  const [score, people] = [frames.score[frame], frames.people[frame]];
  const crowd = !job.prototype && (people ? format.counted(people, "person", "people") : "Nobody in view");
  const rating = Number.isNaN(score)
    ? (people > 0 || job.prototype) && "Not scored"
    : `Score ${format.score(score)}`;
  const error = frames.predictionError[frame];
  const missed = Number.isFinite(error) && `Prediction error ${error.toFixed(1)}`;
  return format.dotted(format.clock(frames.time[frame], 2), rating, missed, crowd);
}

/** However often it is asked for, `work` runs once before the next screen refresh. */
function oncePerRefresh(work) {
  let request = null;
  return () => {
    request ??= requestAnimationFrame(() => {
      request = null;
      work();
    });
  };
}
