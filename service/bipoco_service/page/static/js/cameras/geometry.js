// Outlines over a camera's picture. Corners are [x, y] in shares of it.

import { clamp } from "../format.js";

/** The outline around the same things, after the picture is turned clockwise by a multiple of 90 degrees. */
export function turned(corners, degrees) {
  if (degrees % 360 === 0) return corners;
  return turned(
    corners.map(([x, y]) => [rounded(1 - y), x]),
    degrees - 90,
  );
}

export function middleAfter(corners, index) {
  const next = corners[(index + 1) % corners.length];
  return corners[index].map((share, axis) => rounded((share + next[axis]) / 2));
}

/** As far as the picture's edges allow. */
export function shifted(corners, shift) {
  const allowed = shift.map((distance, axis) => {
    const shares = corners.map((corner) => corner[axis]);
    return clamp(distance, -Math.min(...shares), 1 - Math.max(...shares));
  });
  return corners.map((corner) => corner.map((share, axis) => rounded(share + allowed[axis])));
}

export function rounded(share) {
  return Number(share.toFixed(4));
}
