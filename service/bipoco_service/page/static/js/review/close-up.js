// Who and why: the frame's most unusual person, enlarged, with the joints furthest from the prediction.

import * as format from "../format.js";
import { bounds, drawPose, worstJoints } from "../overlay/skeletons.js";
import { el, fill, freshCanvas, onResize } from "../ui/dom.js";
import { meter } from "../ui/widgets.js";

/** The error, in body heights, that fills a joint's bar. */
const FULL_BAR_ERROR = 0.5;

/** Screen pixels for each of the picture's. More only shows a blur. */
const MAX_ENLARGEMENT = 3;

export function closeUp({ job, player, tracks, events, signal }) {
  const canvas = el("canvas", { role: "img", "aria-label": "Close-up" });
  const text = el("div.stack.tight");

  function render() {
    const people = tracks.at(player.shownFrame);
    const [person] = (people ?? []).filter(({ score }) => score !== null).sort((a, b) => b.score - a.score);
    const isAlarm = person?.score > events.threshold;
    const surface = freshCanvas(canvas);
    if (!person) return fill(text, people && describeNobody(people));
    const view = frameAround(person, surface, job.result.video);
    const { width, height } = job.result.video;
    if (player.video)
      surface.context.drawImage(player.video, view.left, view.top, width * view.scale, height * view.scale);
    drawPose(surface.context, person, tracks, view, isAlarm);
    fill(text, describePerson(person, worstJoints(person, tracks.joints), isAlarm));
  }

  player.addEventListener("picture", render);
  tracks.addEventListener("loaded", render);
  events.addEventListener("threshold", render);
  onResize(canvas, render, signal);
  return el(
    "section.card.close-up",
    { "aria-label": "Most unusual person in this frame" },
    el("div.padded", {}, canvas, text),
  );
}

function frameAround(person, { width, height }, picture) {
  const [left, top, right, bottom] = bounds(person);
  // A few joints span less than the person does, and a zoom that follows the pose pumps with each stride.
  const bodyScale = Math.max(width, height) / (person.height_px * 1.25);
  const scale = Math.min(height / (bottom - top), width / (right - left), bodyScale, MAX_ENLARGEMENT);
  const offset = (room, middle, extent) => {
    const slack = room - extent * scale;
    return slack > 0 ? slack / 2 : format.clamp(room / 2 - middle * scale, slack, 0);
  };
  return {
    scale,
    left: offset(width, (left + right) / 2, picture.width),
    top: offset(height, (top + bottom) / 2, picture.height),
  };
}

function describeNobody(people) {
  const [title, detail] = people.length
    ? [`${format.counted(people.length, "person", "people")} in view`, "Seen too briefly to be scored."]
    : ["Nobody in view", "The most unusual person in each frame appears here."];
  return [el("h2", {}, title), el("p.muted.small", {}, detail)];
}

function describePerson(person, joints, isAlarm) {
  const badge = el(
    isAlarm ? "span.badge.alarm.number" : "span.badge.good.number",
    {},
    format.score(person.score),
  );
  const jointRow = ({ name, error }) =>
    el(
      "li.small",
      {},
      el("span.joint-name", {}, name === "nose" ? "head" : name.replace("_", " ")),
      el("span.muted.number", {}, `${Math.round(error * 100)}%`),
      meter(Math.min(error / FULL_BAR_ERROR, 1)),
    );
  return [
    el("div.row", {}, el("h2.grow", {}, `Person ${person.track_id}`), badge),
    el("p.muted.small", {}, joints.length ? "Error, in % of height" : "No pose is predicted for this frame."),
    el(isAlarm ? "ul.joints.alarm" : "ul.joints", {}, joints.map(jointRow)),
  ];
}
