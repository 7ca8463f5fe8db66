// How an event of the desk is described.

import * as format from "../format.js";
import { el } from "../ui/dom.js";

export function isOpen(event) {
  return event.ended_at === null;
}

export function placeOf(event) {
  return event.camera ?? event.job_name;
}

/** An upload that didn't say when it was recorded has no clock time. */
export function clockTime(event) {
  if (event.clock !== "upload") return format.timeOfDay(event.started_at);
  return `${format.clock(event.start_s)} into the clip`;
}

/** So far, if it still lasts. */
export function secondsOf({ started_at, ended_at }) {
  return Math.max(
    1,
    Math.round(((ended_at ? Date.parse(ended_at) : Date.now()) - Date.parse(started_at)) / 1000),
  );
}

export function lengthOf(event) {
  return format.duration(secondsOf(event));
}

export function stateBadge(event) {
  if (event.unanswered) return el("span.badge.alarm", {}, "Unanswered");
  if (event.verdict === "real") return el("span.badge.good", {}, "Real");
  if (event.verdict === "false") return el("span.badge", {}, "False");
  return event.muted && el("span.badge", {}, "Muted");
}

export function describeOngoing({ kind }) {
  return kind === "fall" ? "Still down" : "Going on";
}
