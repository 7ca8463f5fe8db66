// How a job is described, in the list and on its own page.

import { baselineLabel } from "./baselines/labels.js";
import * as format from "./format.js";

const ACTIVITIES = { score: "Analysing", learn: "Learning", clip: "Drawing" };

export function describeProgress(job) {
  if (job.status === "queued") return "Queued";
  return `${ACTIVITIES[job.kind]} ${format.progress(job.progress, job.eta_s)}`;
}

/** Where the footage is from, and how it was scored. */
export function describeOptions(job, { profiles, prototypes }) {
  const nameOf = (id, name, items) => (name ? baselineLabel({ id, name }, items) : "since deleted");
  return format.dotted(
    job.camera && `Camera: ${job.camera}`,
    job.profile && `Profile: ${nameOf(job.profile, job.profile_name, profiles)}`,
    job.prototype && `Prototype: ${nameOf(job.prototype, job.prototype_name, prototypes)}`,
    describePicture(job),
    job.rescored_from && "Scored again",
  );
}

export function describePicture({ aspect, rotate }) {
  return format.dotted(aspect && `Aspect ${aspect}`, rotate && `Rotated ${rotate}°`);
}
