// How a job is described, in the list and on its own page.

import * as format from "./format.js";

const ACTIVITIES = { score: "Analysing", learn: "Learning", clip: "Drawing" };

export function describeProgress(job) {
  if (job.status === "queued") return "Queued";
  return `${ACTIVITIES[job.kind]} ${format.progress(job.progress, job.eta_s)}`;
}

export function describeBaseline(job, { profiles, prototypes }) {
  const nameOf = (id, items) => items.find((item) => item.id === id)?.name ?? "since deleted";
  if (job.profile) return `Profile: ${nameOf(job.profile, profiles)}`;
  return job.prototype && `Prototype: ${nameOf(job.prototype, prototypes)}`;
}
