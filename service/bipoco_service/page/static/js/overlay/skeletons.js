// Draw people: the observed pose, the predicted one, and the joints that raised an alarm.

import * as format from "../format.js";
import { OBSERVED, OUTLINE, PREDICTED, UNSCORED, WORST_JOINT } from "./palette.js";

const WORST_JOINT_COUNT = 3;

/** Joints under this are guesses, as when only a person's box could be followed, and are drawn faint. */
const SURE_CONFIDENCE = 0.3;

/** Fewer seen joints than this outline only a part of someone, so the guessed ones count too. */
const ENOUGH_JOINTS = 8;

/** `view` maps picture pixels to the canvas: { scale, left, top }. */
export function project([x, y], view) {
  return [view.left + x * view.scale, view.top + y * view.scale];
}

function seenJoints(person, overConfidence = 0) {
  return person.observed.map((point, joint) => (person.confidence[joint] > overConfidence ? point : null));
}

/** The nose stands for the whole head, or its five joints would crowd out the limbs. */
export function worstJoints(person, jointNames) {
  const seen = seenJoints(person);
  return (person.joint_error ?? [])
    .map((error, joint) => ({ joint, error, name: jointNames[joint] }))
    .filter(({ joint, error, name }) => error !== null && seen[joint] && !/_(eye|ear)$/.test(name))
    .sort((a, b) => b.error - a.error)
    .slice(0, WORST_JOINT_COUNT);
}

/** [left, top, right, bottom] around the joints in picture pixels, with room for the head and feet. */
export function bounds(person) {
  if (person.box && !person.observed.some(Boolean)) return person.box;
  const seen = seenJoints(person).filter(Boolean);
  const points = seen.length >= ENOUGH_JOINTS ? seen : person.observed.filter(Boolean);
  const [xs, ys] = [0, 1].map((axis) => points.map((point) => point[axis]));
  const [left, top, right, bottom] = [Math.min(...xs), Math.min(...ys), Math.max(...xs), Math.max(...ys)];
  const margin = Math.min(person.height_px * 0.1, Math.max(right - left, bottom - top, 10) * 0.2);
  return [left - margin, top - margin, right + margin, bottom + margin];
}

export function drawPose(context, person, tracks, view, withWorstJoints) {
  const width = format.clamp((person.height_px * view.scale) / 70, 1.25, 3);
  const observed = seenJoints(person);
  context.lineCap = context.lineJoin = "round";
  if (person.predicted) {
    const predicted = person.predicted.map((point, joint) => observed[joint] && point);
    strokeLimbs(context, predicted, tracks, view, PREDICTED, width * 0.75);
  }
  const color = person.score === null ? UNSCORED : OBSERVED;
  context.save();
  context.globalAlpha *= 0.45;
  strokeLimbs(context, observed, tracks, view, color, width);
  context.restore();
  strokeLimbs(context, seenJoints(person, SURE_CONFIDENCE), tracks, view, color, width);
  if (!withWorstJoints) return;
  const rings = new Path2D();
  for (const { joint } of worstJoints(person, tracks.joints)) {
    const [x, y] = project(observed[joint], view);
    const radius = width * 2.6;
    rings.moveTo(x + radius, y);
    rings.arc(x, y, radius, 0, 2 * Math.PI);
  }
  strokeOutlined(context, rings, WORST_JOINT, width * 0.8);
}

function strokeLimbs(context, points, { limbs, joints }, view, color, width) {
  const path = new Path2D();
  const [nose, left, right] = ["nose", "left_shoulder", "right_shoulder"].map(
    (name) => points[joints.indexOf(name)],
  );
  const neck = [nose, left && right && [(left[0] + right[0]) / 2, (left[1] + right[1]) / 2]];
  for (const [from, to] of [neck, ...limbs.map((limb) => limb.map((joint) => points[joint]))]) {
    if (!from || !to) continue;
    path.moveTo(...project(from, view));
    path.lineTo(...project(to, view));
  }
  strokeOutlined(context, path, color, width);
}

/** The dark edge keeps white lines visible on a white wall. */
function strokeOutlined(context, path, color, width) {
  Object.assign(context, { strokeStyle: OUTLINE, lineWidth: width + 1.5 }).stroke(path);
  Object.assign(context, { strokeStyle: color, lineWidth: width }).stroke(path);
}
