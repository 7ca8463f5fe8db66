// Deleting jobs and scoring them again, one or many at a time.

import { hasScoredPeople, jobAddress, remove, request } from "../api.js";
import { profileOptions } from "../baselines/labels.js";
import * as format from "../format.js";
import { confirmDeletion, openForm } from "../ui/dialogs.js";
import { el } from "../ui/dom.js";
import { choice, field, notice, progressBar, toast } from "../ui/widgets.js";

const AS_BEFORE = "as before";

/** `onGone(job)` hears of each deletion, and `onEnd()` of the last, or of a failure. */
export function confirmJobDeletion(jobs, onGone, onEnd) {
  const results = jobs.some(({ kind }) => kind === "learn")
    ? "results, learned prototypes included,"
    : "results";
  const consequence = `This erases the footage and ${results} of ${nameJobs(jobs)}. This can’t be undone.`;
  const { bar, run } = batch(jobs, "Deleting", async (job, signal) => {
    await remove(jobAddress(job.id), signal);
    onGone(job);
  });
  confirmDeletion("Delete for good?", consequence, (signal) => run(signal).finally(onEnd), bar.element);
}

/** `onQueued` gets the new jobs. */
export function openRescoreForm(selected, profiles, onQueued) {
  const jobs = selected.filter(hasScoredPeople);
  if (jobs.length === 0) return toast("Only finished clips of people can be scored again.");
  const profile = choice([[AS_BEFORE, "The same as before"], ...profileOptions(profiles)], AS_BEFORE);
  const queued = [];
  const { bar, run } = batch(jobs, "Queueing", async ({ id }) => {
    const json = profile.value === AS_BEFORE ? {} : { profile: profile.value || null };
    queued.push(await request(jobAddress(id, "/rescore"), { method: "POST", json }));
  });
  const leftOut = selected.length - jobs.length;
  openForm({
    title: "Score again",
    content: [
      el("p.muted", {}, `Scores ${nameJobs(jobs)} with today’s model, as a new job. The old result stays.`),
      leftOut > 0 && notice(`Leaving out ${leftOut} that didn’t finish or used a prototype.`),
      field("Compare with", profile),
      bar.element,
    ],
    action: "Score again",
    submit: (signal) => run(signal).then(() => onQueued(queued)),
  });
}

function nameJobs(jobs) {
  return jobs.length === 1 ? `“${jobs[0].name}”` : format.counted(jobs.length, "job");
}

/** After a failure, `run` goes on with the job that failed. */
function batch(jobs, activity, work) {
  const bar = progressBar();
  let done = 0;
  async function run(signal) {
    for (; done < jobs.length; done++) {
      signal.throwIfAborted();
      if (jobs.length > 1) bar.update(done / jobs.length, `${activity} ${done + 1} of ${jobs.length}`);
      await work(jobs[done], signal);
    }
  }
  return { bar, run };
}
