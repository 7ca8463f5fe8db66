// Outline the zones that a clip was scored with.

import { kindOfRole } from "../kinds.js";
import { canvasFont } from "../ui/dom.js";
import { OUTLINE } from "./palette.js";
import { project } from "./skeletons.js";

export function drawZones(context, { zones, result: { video } }, view) {
  context.save();
  Object.assign(context, {
    font: canvasFont(12, 600),
    textBaseline: "top",
    shadowColor: OUTLINE,
    shadowBlur: 3,
  });
  for (const { name, role, area } of zones ?? []) {
    const corners = area.map(([x, y]) => project([x * video.width, y * video.height], view));
    context.strokeStyle = context.fillStyle = kindOfRole(role).colour;
    context.beginPath();
    for (const corner of corners) context.lineTo(...corner);
    context.closePath();
    context.stroke();
    const [x, y] = corners.reduce((a, b) => (a[0] + a[1] <= b[0] + b[1] ? a : b));
    context.fillText(name, x + 5, y + 5);
  }
  context.restore();
}
