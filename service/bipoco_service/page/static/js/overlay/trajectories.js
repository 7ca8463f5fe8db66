// Draw the prototype method's points as short trails, coloured by score. A ring marks a missing part.

import { clamp } from "../format.js";
import { TRAIL_S } from "../review/track-cache.js";
import { shadeColor, shadeOf } from "./palette.js";
import { project } from "./skeletons.js";

const RING_RADIUS = 9;

export function drawTrajectories(context, { tracks, frames, events }, frame, view) {
  const points = tracks.at(frame);
  const radius = clamp(20 / Math.sqrt(points.length), 1.5, 5);
  const layers = new Map();
  const layerOf = ({ score }) => {
    const shade = shadeOf(score, events.threshold);
    if (!layers.has(shade))
      layers.set(shade, { trails: new Path2D(), heads: new Path2D(), rings: new Path2D() });
    return layers.get(shade);
  };

  const newest = new Map();
  for (const point of points) {
    const [x, y] = project(point.observed[0], view);
    const { heads, rings } = layerOf(point);
    const [path, size] = point.confidence[0] > 0 ? [heads, radius] : [rings, RING_RADIUS];
    path.moveTo(x + size, y);
    path.arc(x, y, size, 0, 2 * Math.PI);
    newest.set(point.track_id, [x, y]);
  }
  const oldestFrame = frames.after(frame, -TRAIL_S);
  for (let earlier = frame - 1; earlier >= oldestFrame; earlier--) {
    for (const point of tracks.at(earlier) ?? []) {
      const position = project(point.observed[0], view);
      if (newest.has(point.track_id) && point.confidence[0] > 0) {
        const { trails } = layerOf(point);
        trails.moveTo(...newest.get(point.track_id));
        trails.lineTo(...position);
      }
      newest.set(point.track_id, position);
    }
  }

  context.lineCap = "round";
  for (const [shade, { trails, heads, rings }] of [...layers].sort(([a], [b]) => a - b)) {
    context.strokeStyle = context.fillStyle = shadeColor(shade);
    Object.assign(context, { globalAlpha: 0.65, lineWidth: radius / 2 }).stroke(trails);
    Object.assign(context, { globalAlpha: 1 }).fill(heads);
    Object.assign(context, { lineWidth: 2 }).stroke(rings);
  }
}
