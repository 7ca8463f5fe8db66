// Draw people: the observed pose, the predicted one, and who raised the alarm with which joints.

import * as format from "../format.js";
import { canvasFont } from "../ui/dom.js";
import { ALARM, OBSERVED, OUTLINE, PREDICTED, UNSCORED, WORST_JOINT } from "./palette.js";

const WORST_JOINT_COUNT = 3;
const LABEL_HEIGHT = 20;

/** Joints under this are guesses, as when only a person's box could be followed, and are drawn faint. */
const SURE_CONFIDENCE = 0.3;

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
  const seen = seenJoints(person).filter(Boolean);
  const points = seen.length ? seen : person.observed.filter(Boolean);
  const [xs, ys] = [0, 1].map((axis) => points.map((point) => point[axis]));
  const [left, top, right, bottom] = [Math.min(...xs), Math.min(...ys), Math.max(...xs), Math.max(...ys)];
  const margin = Math.min(person.height_px * 0.1, Math.max(right - left, bottom - top, 10) * 0.2);
  return [left - margin, top - margin, right + margin, bottom + margin];
}

export function drawPose(context, person, tracks, view, isAlarm) {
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
  if (!isAlarm) return;
  const rings = new Path2D();
  for (const { joint } of worstJoints(person, tracks.joints)) {
    const [x, y] = project(observed[joint], view);
    const radius = 2 + width * 2;
    rings.moveTo(x + radius, y);
    rings.arc(x, y, radius, 0, 2 * Math.PI);
  }
  strokeOutlined(context, rings, WORST_JOINT, width * 0.8);
}

/** Box and name a person. Those of the current event keep a pale box while their score dips. */
export function drawMarker(context, person, view, isAlarm) {
  const { clientWidth, clientHeight } = context.canvas;
  const withinPicture = ([x, y]) => [
    format.clamp(x, view.left + 1, clientWidth - view.left - 1),
    format.clamp(y, view.top + 1, clientHeight - view.top - 1),
  ];
  const box = bounds(person);
  const [[left, top], [right, bottom]] = [box, box.slice(2)].map((corner) =>
    withinPicture(project(corner, view)),
  );
  const color = isAlarm ? ALARM : UNSCORED;
  Object.assign(context, { strokeStyle: color, fillStyle: color, lineWidth: isAlarm ? 2 : 1 });
  context.beginPath();
  context.roundRect(left, top, right - left, bottom - top, 4);
  context.stroke();

  const text = format.dotted(
    `Person ${person.track_id}`,
    person.score !== null && format.score(person.score),
  );
  context.font = canvasFont(12, 650);
  const width = context.measureText(text).width + 12;
  const x = format.clamp(left - 1, view.left, clientWidth - view.left - width);
  const y = Math.max(top - LABEL_HEIGHT - 3, view.top);
  context.beginPath();
  context.roundRect(x, y, width, LABEL_HEIGHT, 4);
  context.fill();
  Object.assign(context, { fillStyle: isAlarm ? "#fff" : "#000", textBaseline: "middle" });
  context.fillText(text, x + 6, y + LABEL_HEIGHT / 2 + 1);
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
