// Paint scores over time. The work on the canvas depends on its width, not on the clip's length.

import * as format from "../format.js";
import { canvasFont, freshCanvas } from "../ui/dom.js";

const AXIS_HEIGHT = 20;
/** Prediction errors at the foot and the top of the plot, in standard deviations. */
const [LEAST_ERROR, MOST_ERROR] = [-2, 6];
const TICK_SPACING_PX = 84;
const TICK_STEPS_S = [
  0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600, 86400,
];

/** `shown` is the { start, span } of the tape to paint. */
export function paintScores(canvas, { job, frames, events }, shown, colors, { withAxis }) {
  const { context, width, height } = freshCanvas(canvas);
  const floor = withAxis ? height - AXIS_HEIGHT : height;
  const plot = {
    context,
    colors,
    width,
    floor,
    x: (time) => ((frames.tape.placeOf(time) - shown.start) / shown.span) * width,
    y: (score) => floor - 1 - score * (floor - 4),
  };
  const { runs, unscored } = columns(frames, frames.score, shown, plot);
  context.fillStyle = colors.sunken;
  for (const [left, right] of unscored) context.fillRect(left, 0, right - left, floor);
  const { line, area } = curve(plot, runs);
  const eventSpans = new Path2D();
  for (const event of events.list) {
    const left = plot.x(event.start_s);
    eventSpans.rect(left, 0, Math.max(plot.x(frames.endOf(event.end_frame)) - left, 2), floor);
  }
  paintArea(plot, area, eventSpans);
  if (withAxis) paintPredictionError(plot, frames, shown);
  paintLine(plot, line, events.threshold, withAxis ? 1.5 : 1);
  for (const pause of frames.tape.pauses) paintPause(plot, plot.x(pause.start), plot.x(pause.end));
  for (const gap of job.result.gaps) paintUnreadable(plot, plot.x(gap.start_s), plot.x(gap.end_s));
  if (!withAxis) return;
  paintThreshold(plot, events.threshold);
  paintAxis(plot, shown, frames.tape);
}

/**
 * Frames that share a pixel column are reduced to their highest value, so a one-frame peak shows in an hour.
 * Gives runs of scored [left, right, value] columns, and the [left, right] stretches between them.
 */
function columns(frames, values, shown, { x }) {
  const [runs, unscored] = [[], []];
  const last = Math.min(frames.at(frames.tape.timeAt(shown.start + shown.span)) + 1, frames.count - 1);
  let wasScored;
  for (let frame = frames.at(frames.tape.timeAt(shown.start)); frame <= last;) {
    const left = x(frames.time[frame]);
    let peak = -Infinity;
    do {
      if (values[frame] > peak) peak = values[frame];
    } while (++frame <= last && x(frames.time[frame]) < Math.floor(left) + 1);
    const right = x(frames.endOf(frame - 1));
    const isScored = peak > -Infinity;
    if (isScored !== wasScored) (isScored ? runs : unscored).push(isScored ? [] : [left, right]);
    if (isScored) runs.at(-1).push([left, right, peak]);
    else unscored.at(-1)[1] = right;
    wasScored = isScored;
  }
  return { runs, unscored };
}

function curve({ floor, y }, runs) {
  const [line, area] = [new Path2D(), new Path2D()];
  for (const run of runs) {
    const [, end, lastScore] = run.at(-1);
    const points = [...run.map(([left, , score]) => [left, y(score)]), [end, y(lastScore)]];
    line.moveTo(...points[0]);
    area.moveTo(points[0][0], floor);
    for (const point of points) for (const path of [line, area]) path.lineTo(...point);
    area.lineTo(end, floor);
  }
  return { line, area };
}

function paintArea({ context, colors }, area, eventSpans) {
  context.save();
  Object.assign(context, { fillStyle: colors.accent, globalAlpha: 0.18 }).fill(area);
  Object.assign(context, { fillStyle: colors["alarm-soft"], globalAlpha: 1 }).fill(eventSpans);
  context.clip(eventSpans);
  Object.assign(context, { fillStyle: colors.alarm, globalAlpha: 0.18 }).fill(area);
  context.restore();
}

function paintLine({ context, colors, width, floor, y }, line, threshold, lineWidth) {
  const bands = [
    [colors.accent, y(threshold), floor],
    [colors.alarm, 0, y(threshold)],
  ];
  for (const [color, top, bottom] of bands) {
    context.save();
    context.beginPath();
    context.rect(0, top, width, bottom - top);
    context.clip();
    Object.assign(context, { strokeStyle: color, lineWidth, lineJoin: "bevel" }).stroke(line);
    context.restore();
  }
}

function paintPredictionError(plot, frames, shown) {
  const y = (error) => plot.y(format.clamp((error - LEAST_ERROR) / (MOST_ERROR - LEAST_ERROR), 0, 1));
  const { line } = curve({ ...plot, y }, columns(frames, frames.predictionError, shown, plot).runs);
  Object.assign(plot.context, { strokeStyle: plot.colors.prediction, lineWidth: 1 }).stroke(line);
}

function paintPause({ context, colors, floor }, left, right) {
  Object.assign(context, { fillStyle: colors["line-strong"] }).fillRect(left, 0, right - left, floor);
}

function paintUnreadable({ context, colors, width, floor }, start, end) {
  const [left, right] = [Math.max(start, 0), Math.min(Math.max(end, start + 2), width)];
  if (right <= left) return;
  context.save();
  context.beginPath();
  context.rect(left, 0, right - left, floor);
  context.clip();
  Object.assign(context, { fillStyle: colors["warning-soft"] }).fill();
  context.beginPath();
  for (let x = left - floor; x < right; x += 8) {
    context.moveTo(x, floor);
    context.lineTo(x + floor, 0);
  }
  Object.assign(context, { strokeStyle: colors.warning, globalAlpha: 0.5 }).stroke();
  context.restore();
}

function paintThreshold({ context, colors, width, y }, threshold) {
  const level = Math.round(y(threshold)) + 0.5;
  context.setLineDash([4, 4]);
  context.beginPath();
  context.moveTo(0, level);
  context.lineTo(width, level);
  Object.assign(context, { strokeStyle: colors.muted, lineWidth: 1 }).stroke();
}

function paintAxis({ context, colors, width, floor, x }, shown, tape) {
  const step =
    TICK_STEPS_S.find((seconds) => (seconds / shown.span) * width >= TICK_SPACING_PX) ?? shown.span;
  Object.assign(context, { font: canvasFont(11), fillStyle: colors["line-strong"] });
  context.fillRect(0, floor, width, 1);
  let labelledTo = -Infinity;
  for (const time of ticks(tape, shown, step)) {
    const left = Math.round(x(time));
    if (left < labelledTo) continue;
    const label = format.clock(time, step < 1 ? 1 : 0);
    Object.assign(context, { fillStyle: colors["line-strong"] }).fillRect(left, floor, 1, 6);
    labelledTo = left + 8 + context.measureText(label).width;
    if (labelledTo <= width)
      Object.assign(context, { fillStyle: colors.muted }).fillText(label, left + 4, floor + 15);
  }
}

/** Round times within the footage that is shown, and the time at which it resumes after each pause. */
function* ticks(tape, shown, step) {
  const [first, last] = [shown.start, shown.start + shown.span].map((place) => tape.timeAt(place));
  for (const [index, { start, end }] of tape.stretches.entries()) {
    if (index > 0 && first <= start && start <= last) yield start;
    // Just before a pause, a label would take the room of the one after it.
    const latest = Math.min(index < tape.pauses.length ? end - step / 2 : end, last);
    for (let tick = Math.ceil(Math.max(start, first) / step); tick * step <= latest; tick++)
      yield tick * step;
  }
}
