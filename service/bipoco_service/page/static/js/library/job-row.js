// One job in the list.

import { hasPictures, isActive, jobAddress } from "../api.js";
import * as format from "../format.js";
import { describeOptions, describeProgress } from "../job-text.js";
import { link } from "../navigation.js";
import { session } from "../session.js";
import { el, fill, whenChanged } from "../ui/dom.js";
import { thumbnail } from "../ui/pictures.js";
import { iconButton, meter, notice, progressBar } from "../ui/widgets.js";
import { inPageWords } from "../wording.js";

export class JobRow {
  element = el("li.job");
  checkbox = el("input", {
    type: "checkbox",
    onchange: () => this.#actions.select(this.job, this.checkbox.checked),
  });
  #bar = progressBar();
  #actions;
  #show = whenChanged((status, options) => this.#render(this.job, options));

  /** `actions` holds the list's open(job, element), select(job, isSelected), cancel(job) and remove(job). */
  constructor(actions) {
    this.#actions = actions;
  }

  update(job, baselines) {
    this.job = job;
    if (isActive(job)) this.#bar.update(job.progress, describeProgress(job));
    this.#show(job.status, describeOptions(job, baselines), hasPictures(job));
  }

  #render(job, options) {
    const { result } = job;
    const isLearning = job.kind === "learn";
    const hasPicture = result && hasPictures(job);
    const details = format.dotted(
      isLearning && "Motion prototype",
      result ? format.duration(result.video.duration_s) : format.bytes(job.size_bytes),
      options,
      format.moment(job.created_at),
    );
    const href = isLearning && job.status === "succeeded" ? link("baselines") : link("jobs", job.id);
    const onclick = () => this.#actions.open(job, this.element);
    const action = isActive(job)
      ? iconButton("close", `Cancel ${job.name}`, () => this.#actions.cancel(job))
      : iconButton("trash", `Delete ${job.name}`, () => this.#actions.remove(job));
    const warnings = result?.warnings.length > 0 && foldedWarnings(result.warnings);
    this.checkbox.ariaLabel = `Select ${job.name}`;
    fill(
      this.element,
      session.canChange && el("label.job-select", {}, this.checkbox),
      thumbnail(
        hasPicture && jobAddress(job.id, "/thumbnail"),
        isLearning || job.prototype ? "wave" : "film",
      ),
      el(
        "div.job-title",
        {},
        el("h3", {}, el("a", { href, onclick }, job.name)),
        el("p.muted.small", {}, details),
        job.error && el("p.error-text.small", {}, inPageWords(job.error)),
      ),
      el("div.job-state", {}, isActive(job) ? this.#bar.element : outcome(job, warnings.toggle)),
      session.canChange && el("div.job-actions", {}, action),
      warnings.list,
    );
  }
}

function foldedWarnings(warnings) {
  const list = el("div.job-warnings.stack.tight.small", { hidden: true }, warnings.map(notice));
  const onclick = () => {
    toggle.ariaExpanded = list.hidden;
    list.hidden = !list.hidden;
  };
  const label = format.counted(warnings.length, "warning");
  const toggle = el("button.badge.warning", { "aria-expanded": "false", onclick }, label);
  return { toggle, list };
}

function outcome({ status, kind, result }, caveat) {
  if (status === "failed") return el("span.badge.warning", {}, "Failed");
  if (status === "canceled") return el("span.badge", {}, "Cancelled");
  if (kind === "learn") return el("span.badge.good", {}, "Learned");
  if (result.peak_score === null) return [el("span.badge", {}, "Nothing to score"), caveat];
  const hasEvents = result.event_count > 0;
  // Green says that all is well, which nobody knows of a clip that couldn't be read as it should.
  const tone = hasEvents ? "alarm" : caveat || result.gaps.length > 0 ? "unsure" : "good";
  return [
    el(`span.badge.${tone}`, {}, hasEvents ? format.counted(result.event_count, "event") : "No events"),
    caveat,
    el(
      `div.peak.number.${tone}`,
      { title: "Peak score" },
      meter(result.peak_score),
      el("strong", {}, format.score(result.peak_score)),
    ),
  ];
}
