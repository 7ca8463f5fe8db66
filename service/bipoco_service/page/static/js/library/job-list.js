// The list of jobs: sorting, paging, selection and what can be done with a selection.

import { isActive, jobAddress, listBaselines, listJobs, request } from "../api.js";
import { openProfileForm } from "../baselines/forms.js";
import * as format from "../format.js";
import { confirmDeletion } from "../ui/dialogs.js";
import { arrange, el } from "../ui/dom.js";
import { emptyState, iconButton } from "../ui/widgets.js";
import { JobRow } from "./job-row.js";

const PAGE_SIZE = 50;
const ORDERS = { created: "Newest", peak_score: "Peak score" };
const ORDER_KEY = "bipoco.order";

export class JobList {
  #rows = new Map();
  #order = sessionStorage.getItem(ORDER_KEY) ?? "created";
  #wanted = PAGE_SIZE;
  #latestRefresh = 0;
  #baselines = null;
  #onBaselines;
  #signal;

  #list = el("ul.rows", { "aria-label": "Clips", onchange: () => this.#showSelection() });
  #selectAll = el("input", {
    type: "checkbox",
    "aria-label": "Select all",
    onchange: () => this.#toggleAll(),
  });
  #heading = el("h2.grow", {}, "Clips");
  #orders = Object.entries(ORDERS).map(([value, label]) =>
    el("button", { value, onclick: () => this.#sortBy(value) }, label),
  );
  #sorter = el("div.segmented", { role: "group", "aria-label": "Sort by" }, this.#orders);
  #selectionActions = el(
    "div.row",
    {},
    el(
      "button.button",
      { onclick: () => this.#makeProfile() },
      el("span", {}, "Make ", el("span.optional-word", {}, "camera "), "profile"),
    ),
    iconButton("trash", "Delete the selection", () => this.#remove(this.#selectedJobs)),
  );
  #header = el(
    "header.list-header",
    {},
    el("label.job-select", {}, this.#selectAll),
    this.#heading,
    this.#selectionActions,
    this.#sorter,
  );
  #empty = emptyState(
    "film",
    "No clips yet",
    "Add footage above. Each frame gets a score for how unusual its motion is, and the odd moments, " +
      "such as a run, a fall or a bicycle, become events that you can jump to.",
  );
  #more = el("footer.list-footer", {}, el("button.button", { onclick: () => this.#showMore() }, "Show more"));
  element = el("section.card", {}, this.#header, this.#list, this.#empty, this.#more);

  /** `onBaselines` hears of the profiles and prototypes whenever they may have changed. */
  constructor(onBaselines, signal) {
    this.#onBaselines = onBaselines;
    this.#signal = signal;
  }

  get hasActiveJobs() {
    return [...this.#rows.values()].some(({ job }) => isActive(job));
  }

  async refresh() {
    const refresh = ++this.#latestRefresh;
    const { jobs, hasMore } = await listJobs(this.#order, this.#wanted, this.#signal);
    const hasNewPrototype = jobs.some(
      ({ id, kind, status }) => kind === "learn" && status !== this.#rows.get(id)?.job.status,
    );
    if (!this.#baselines || hasNewPrototype) await this.#refreshBaselines();
    if (refresh !== this.#latestRefresh) return;

    const actions = { cancel: (job) => this.#cancel(job), remove: (doomed) => this.#remove(doomed) };
    this.#rows = new Map(jobs.map(({ id }) => [id, this.#rows.get(id) ?? new JobRow(actions)]));
    for (const job of jobs) this.#rows.get(job.id).update(job, this.#baselines);
    arrange(
      this.#list,
      jobs.map(({ id }) => this.#rows.get(id).element),
    );
    for (const button of this.#orders) button.ariaPressed = button.value === this.#order;
    this.#header.hidden = jobs.length === 0;
    this.#empty.hidden = jobs.length > 0;
    this.#more.hidden = !hasMore;
    this.#showSelection();
  }

  get #selectedJobs() {
    return [...this.#rows.values()].filter(({ checkbox }) => checkbox.checked).map(({ job }) => job);
  }

  async #refreshBaselines() {
    this.#baselines = await listBaselines(this.#signal);
    this.#onBaselines(this.#baselines);
  }

  #showSelection() {
    const count = this.#selectedJobs.length;
    this.#heading.textContent = count ? `${count} selected` : "Clips";
    this.#selectAll.checked = count > 0;
    this.#selectAll.indeterminate = count > 0 && count < this.#rows.size;
    this.#selectionActions.hidden = count === 0;
    this.#sorter.hidden = count > 0;
  }

  #toggleAll(checked = this.#selectAll.checked) {
    for (const { checkbox } of this.#rows.values()) checkbox.checked = checked;
    this.#showSelection();
  }

  #sortBy(order) {
    this.#order = order;
    sessionStorage.setItem(ORDER_KEY, order);
    return this.refresh();
  }

  #showMore() {
    this.#wanted += PAGE_SIZE;
    return this.refresh();
  }

  #makeProfile() {
    openProfileForm(this.#selectedJobs, () => {
      this.#toggleAll(false);
      return this.#refreshBaselines();
    });
  }

  async #cancel(job) {
    await request(jobAddress(job.id, "/cancel"), { method: "POST" });
    await this.refresh();
  }

  #remove(jobs) {
    const subject = jobs.length === 1 ? `“${jobs[0].name}”` : format.counted(jobs.length, "job");
    const results = jobs.some(({ kind }) => kind === "learn")
      ? "results, learned prototypes included,"
      : "results";
    const consequence = `This erases the footage and ${results} of ${subject}. This can’t be undone.`;
    confirmDeletion("Delete for good?", consequence, async () => {
      try {
        for (const { id } of jobs.filter(({ id }) => this.#rows.has(id))) {
          await request(jobAddress(id), { method: "DELETE" });
        }
      } finally {
        this.#baselines = null;
        await this.refresh();
      }
    });
  }
}
