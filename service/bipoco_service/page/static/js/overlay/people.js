// Draw a frame's people, and box and label those in an event without hiding anyone.

import * as format from "../format.js";
import { KINDS } from "../kinds.js";
import { canvasFont } from "../ui/dom.js";
import { UNSCORED } from "./palette.js";
import { bounds, drawPose, project } from "./skeletons.js";

const LABEL_HEIGHT = 20;
const POINTER = 6;

/** With more alarms than this, only the worst person keeps the rings and the thick box. */
const CROWD = 3;

export function drawPeople(context, { tracks, events }, frame, view) {
  const people = tracks.at(frame).toSorted((a, b) => b.score - a.score);
  const current = events.allAt(frame);
  const alarms = people.filter(({ score }) => score > events.threshold);
  const prominent = alarms.length > CROWD ? alarms.slice(0, 1) : alarms;
  for (const person of people.toReversed()) {
    context.globalAlpha = alarms.length === 0 || alarms.includes(person) ? 1 : 0.55;
    drawPose(context, person, tracks, view, prominent.includes(person));
  }
  context.globalAlpha = 1;

  const onScreen = (box) => withinPicture(context.canvas, view, box);
  const boxes = new Map(people.map((person) => [person, onScreen(bounds(person))]));
  // Someone who has fallen may be lost from sight while their event goes on.
  const unseen = current.filter(
    ({ box, track_ids }) => box && !people.some(({ track_id }) => track_ids.includes(track_id)),
  );
  const markers = unseen.map(({ box, kind }) => ({
    box: onScreen(box),
    text: KINDS[kind].title,
    color: KINDS[kind].colour,
    dash: [6, 4],
  }));
  for (const person of people) {
    const own = current.filter(({ track_ids }) => track_ids.includes(person.track_id));
    if (own.length === 0 && !alarms.includes(person)) continue;
    markers.push({
      box: boxes.get(person),
      // Only whoever is over the threshold now is named, and by their own kind.
      text: alarms.includes(person) && describe(person),
      // Those of a current event keep a pale box while their score dips.
      color: alarms.includes(person) ? KINDS[person.kind].colour : UNSCORED,
      lineWidth: prominent.includes(person) ? 2 : 1,
    });
  }
  for (const marker of markers.toReversed()) drawBox(context, marker);
  const taken = [...boxes.values()];
  const named = markers.filter(({ text }) => text);
  for (const [rank, marker] of named.entries()) drawLabel(context, marker, view, taken, rank === 0);
}

function describe({ track_id, kind, score }) {
  return format.dotted(KINDS[kind].title, `#${track_id}`, format.score(score));
}

function withinPicture({ clientWidth, clientHeight }, view, box) {
  return [box, box.slice(2)].flatMap((corner) => {
    const [x, y] = project(corner, view);
    return [
      format.clamp(x, view.left + 1, clientWidth - view.left - 1),
      format.clamp(y, view.top + 1, clientHeight - view.top - 1),
    ];
  });
}

function drawBox(context, { box: [left, top, right, bottom], color, lineWidth = 2, dash = [] }) {
  Object.assign(context, { strokeStyle: color, lineWidth }).setLineDash(dash);
  context.beginPath();
  context.roundRect(left, top, right - left, bottom - top, 4);
  context.stroke();
}

/** Above the box or below it, wherever it covers nothing in `taken`. Else only the first label is drawn. */
function drawLabel(context, { box: [left, top, right, bottom], text, color }, view, taken, isFirst) {
  const { clientWidth, clientHeight } = context.canvas;
  context.font = canvasFont(12, 650);
  const width = context.measureText(text).width + 12;
  const x = format.clamp(left - 1, view.left, clientWidth - view.left - width);
  const places = [top - LABEL_HEIGHT - POINTER, bottom + POINTER]
    .map((y) => format.clamp(y, view.top, clientHeight - view.top - LABEL_HEIGHT))
    .map((y) => [x, y, x + width, y + LABEL_HEIGHT]);
  const covered = (place) => taken.reduce((sum, other) => sum + overlap(place, other), 0);
  const [place] = places.sort((a, b) => covered(a) - covered(b));
  if (!isFirst && covered(place) > 0) return;
  taken.push(place);
  Object.assign(context, { fillStyle: color }).beginPath();
  context.roundRect(x, place[1], width, LABEL_HEIGHT, 4);
  context.fill();
  // A label is wider than a distant person, so it points at its own.
  const tip = left + Math.min(right - left, width) / 2;
  const [base, edge] = place[1] < top ? [place[3], top] : [place[1], bottom];
  context.beginPath();
  for (const corner of [
    [tip - POINTER, base],
    [tip, format.clamp(edge, base - POINTER, base + POINTER)],
    [tip + POINTER, base],
  ])
    context.lineTo(...corner);
  context.fill();
  Object.assign(context, { fillStyle: "#000", textBaseline: "middle" });
  context.fillText(text, x + 6, place[1] + LABEL_HEIGHT / 2 + 1);
}

function overlap(a, b) {
  const along = (axis) => Math.max(0, Math.min(a[axis + 2], b[axis + 2]) - Math.max(a[axis], b[axis]));
  return along(0) * along(1);
}
