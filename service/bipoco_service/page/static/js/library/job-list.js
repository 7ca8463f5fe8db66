// The list of jobs: paging, selection and what can be done with a selection.

import { isActive, jobAddress, listAll, listPages, request } from "../api.js";
import { openProfileForm } from "../baselines/profile-form.js";
import * as format from "../format.js";
import { rememberReturn } from "../navigation.js";
import { session } from "../session.js";
import { arrange, el } from "../ui/dom.js";
import { compactButton, emptyState, iconButton } from "../ui/widgets.js";
import { confirmJobDeletion, openRescoreForm } from "./job-actions.js";
import { jobFilters } from "./job-filters.js";
import { JobRow } from "./job-row.js";

const PAGE_SIZE = 50;

export class JobList {
  #rows = new Map();
  /** Jobs by id. They stay selected when they aren't among the rows. */
  #selected = new Map();
  #wanted = PAGE_SIZE;
  #total = 0;
  #latestRefresh = 0;
  #latestSelection = 0;
  #choices;
  #filters;
  #onChoices;
  #signal;

  #list = el("ul.rows", { "aria-label": "Clips" });
  #selectAll = el("input", {
    type: "checkbox",
    "aria-label": "Select all",
    onchange: () => this.#toggleAll(),
  });
  #heading = el("h2.grow");
  #selectionActions = el(
    "div.row",
    {},
    compactButton("camera", "Make camera profile", () =>
      openProfileForm(this.#selectedJobs, () => this.#afterAction()),
    ),
    iconButton("again", "Score the selection again", () =>
      openRescoreForm(this.#selectedJobs, this.#choices.profiles, () => this.#afterAction()),
    ),
    iconButton("trash", "Delete the selection", () => this.#remove(this.#selectedJobs)),
  );
  #header = el(
    "header.list-header",
    {},
    el("label.job-select", {}, session.canChange && this.#selectAll),
    this.#heading,
    this.#selectionActions,
  );
  #empty = emptyState(
    "film",
    "No clips yet",
    "Each frame of an uploaded clip gets a score for how unusual its motion is, and the odd moments, " +
      "such as a run, a fall or a bicycle, become events that you can jump to.",
  );
  #noMatch = emptyState("film", "No clips match", "Try another name, status or camera.");
  #more = el("footer.list-footer", {}, el("button.button", { onclick: () => this.#showMore() }, "Show more"));
  #rowActions = {
    open: ({ id }, row) =>
      rememberReturn({ id, top: row.getBoundingClientRect().top, count: [...this.#rows.keys()].indexOf(id) }),
    select: (job, isSelected) => this.#select(job, isSelected),
    cancel: (job) => request(jobAddress(job.id, "/cancel"), { method: "POST" }).then(() => this.refresh()),
    remove: (job) => this.#remove([job]),
  };

  /** `onChoices` hears of the cameras, profiles and prototypes whenever they may have changed. */
  constructor(query, onChoices, signal) {
    this.#onChoices = onChoices;
    this.#signal = signal;
    this.#filters = jobFilters(query, (isSameJobs) => this.#onFilter(isSameJobs), signal);
    const parts = [this.#filters.element, this.#header, this.#list, this.#empty, this.#noMatch, this.#more];
    this.element = el("section.card.job-list", {}, parts);
    this.element.classList.toggle("read-only", !session.canChange);
  }

  get hasActiveJobs() {
    return [...this.#rows.values()].some(({ job }) => isActive(job));
  }

  async refreshChoices() {
    this.#choices = await listAll(["cameras", "profiles", "prototypes"], this.#signal);
    this.#filters.setCameras(this.#choices.cameras);
    this.#onChoices(this.#choices);
  }

  async refresh() {
    const refresh = ++this.#latestRefresh;
    const { items, next, total } = await listPages("jobs", this.#filters.read(), this.#wanted, this.#signal);
    if (refresh !== this.#latestRefresh) return;
    this.#total = total;
    this.#rows = new Map(items.map(({ id }) => [id, this.#rows.get(id) ?? new JobRow(this.#rowActions)]));
    for (const job of items) {
      this.#rows.get(job.id).update(job, this.#choices);
      if (this.#selected.has(job.id)) this.#selected.set(job.id, job);
    }
    if (next === null)
      for (const id of this.#selected.keys()) if (!this.#rows.has(id)) this.#selected.delete(id);
    arrange(
      this.#list,
      items.map(({ id }) => this.#rows.get(id).element),
    );
    const isNarrowed = this.#filters.isNarrowed();
    this.#header.hidden = items.length === 0;
    this.#empty.hidden = items.length > 0 || isNarrowed;
    this.#noMatch.hidden = items.length > 0 || !isNarrowed;
    this.#filters.element.hidden = !this.#empty.hidden;
    this.#more.hidden = next === null;
    this.#showSelection();
  }

  /** Load the rows up to one that was opened, and a page more, for jobs that have come since. */
  extendTo(count) {
    this.#wanted = count + PAGE_SIZE;
  }

  /** Put a row at `top` in the window, with the focus. */
  reveal({ id, top }) {
    const row = this.#rows.get(id)?.element;
    if (!row) return;
    scrollBy(0, row.getBoundingClientRect().top - top);
    row.querySelector("a").focus({ preventScroll: true });
  }

  get #selectedJobs() {
    return [...this.#selected.values()];
  }

  #select(job, isSelected) {
    if (isSelected) this.#selected.set(job.id, job);
    else this.#selected.delete(job.id);
    this.#showSelection();
  }

  #setSelection(jobs) {
    this.#latestSelection++;
    this.#selected = new Map(jobs.map((job) => [job.id, job]));
    this.#showSelection();
  }

  #showSelection() {
    const count = this.#selected.size;
    for (const [id, { checkbox }] of this.#rows) checkbox.checked = this.#selected.has(id);
    this.#heading.textContent = count
      ? `${count.toLocaleString()} selected`
      : format.counted(this.#total, "clip");
    this.#selectAll.checked = count > 0 && count >= this.#total;
    this.#selectAll.indeterminate = count > 0 && count < this.#total;
    this.#selectionActions.hidden = count === 0;
  }

  async #toggleAll() {
    if (!this.#selectAll.checked) return this.#setSelection([]);
    const selection = ++this.#latestSelection;
    const { items } = await listPages("jobs", this.#filters.read(), Infinity, this.#signal);
    if (selection === this.#latestSelection) this.#setSelection(items);
  }

  #onFilter(isSameJobs) {
    this.#wanted = PAGE_SIZE;
    if (!isSameJobs) this.#setSelection([]);
    return this.refresh();
  }

  #showMore() {
    this.#wanted += PAGE_SIZE;
    return this.refresh();
  }

  #afterAction() {
    this.#setSelection([]);
    return this.refreshChoices().then(() => this.refresh());
  }

  #remove(jobs) {
    confirmJobDeletion(
      jobs,
      (job) => this.#select(job, false),
      () => this.refresh(),
    );
  }
}
