// One job in the list.

import { isActive, jobAddress } from "../api.js";
import * as format from "../format.js";
import { describeBaseline, describeProgress } from "../job-text.js";
import { el, fill } from "../ui/dom.js";
import { iconButton, meter, progressBar, thumbnail } from "../ui/widgets.js";

export class JobRow {
  element = el("li.job");
  checkbox = el("input", { type: "checkbox" });
  #bar = progressBar();
  #actions;

  /** `actions` holds the list's cancel(job) and remove(jobs). */
  constructor(actions) {
    this.#actions = actions;
  }

  update(job, baselines) {
    const hasChanged = job.status !== this.job?.status;
    this.job = job;
    if (isActive(job)) this.#bar.update(job.progress, describeProgress(job));
    if (hasChanged) this.#render(job, baselines);
  }

  #render(job, baselines) {
    const { result } = job;
    const isLearning = job.kind === "learn";
    const hasPicture = result && job.playback !== "none";
    const details = format.dotted(
      isLearning && "Motion prototype",
      result ? format.duration(result.video.duration_s) : format.bytes(job.size_bytes),
      describeBaseline(job, baselines),
      format.moment(job.created_at),
    );
    const href = isLearning && job.status === "succeeded" ? "#/baselines" : `#/jobs/${job.id}`;
    const action = isActive(job)
      ? iconButton("close", `Cancel ${job.name}`, () => this.#actions.cancel(job))
      : iconButton("trash", `Delete ${job.name}`, () => this.#actions.remove([job]));
    this.checkbox.ariaLabel = `Select ${job.name}`;
    fill(
      this.element,
      el("label.job-select", {}, this.checkbox),
      thumbnail(
        hasPicture && jobAddress(job.id, "/thumbnail"),
        isLearning || job.prototype ? "wave" : "film",
      ),
      el(
        "div.job-title",
        {},
        el("h3.truncate", {}, el("a", { href, title: job.name }, job.name)),
        el("p.muted.small.truncate", {}, details),
        job.error && el("p.error-text.small", {}, job.error),
      ),
      el("div.job-state", {}, isActive(job) ? this.#bar.element : outcome(job)),
      el("div.job-actions", {}, action),
    );
  }
}

function outcome({ status, kind, result }) {
  if (status === "failed") return el("span.badge.warning", {}, "Failed");
  if (status === "canceled") return el("span.badge", {}, "Cancelled");
  if (kind === "learn") return el("span.badge.good", {}, "Learned");
  const warnings = result.warnings.length;
  const caveat =
    warnings > 0 &&
    el("span.badge.warning", { title: result.warnings.join("\n") }, format.counted(warnings, "warning"));
  if (result.peak_score === null) return [el("span.badge", {}, "Nothing to score"), caveat];
  const hasEvents = result.event_count > 0;
  return [
    hasEvents
      ? el("span.badge.alarm", {}, format.counted(result.event_count, "event"))
      : el("span.badge.good", {}, "No events"),
    caveat,
    el(
      "div.peak.number",
      { title: "Peak score" },
      meter(result.peak_score, hasEvents),
      el("strong", {}, format.score(result.peak_score)),
    ),
  ];
}
