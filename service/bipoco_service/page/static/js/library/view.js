// Clips: upload, and the jobs so far.

import { poll } from "../api.js";
import { takeReturnRow } from "../navigation.js";
import { session } from "../session.js";
import { el, fill } from "../ui/dom.js";
import { dropZone } from "./drop-zone.js";
import { JobList } from "./job-list.js";
import { uploadList } from "./upload-list.js";
import { uploads } from "./uploads.js";

const TICK_MS = 1000;
const TICKS_WHEN_IDLE = 5;

export async function showLibrary(view, { query }, signal) {
  const zone = session.canChange ? dropZone(signal) : null;
  const jobs = new JobList(query, (choices) => zone?.setChoices(choices), signal);
  await jobs.refreshChoices();
  const leftAt = takeReturnRow();
  if (leftAt) jobs.extendTo(leftAt.count);
  await jobs.refresh();
  document.title = "Clips · BiPOCO";
  const title = el("h1.visually-hidden", {}, "Clips");
  fill(view, el("div.page.stack", {}, title, zone?.element, uploadList(signal), jobs.element));
  if (leftAt) jobs.reveal(leftAt);
  uploads.addEventListener("accepted", () => jobs.refresh(), { signal });

  // One poll serves the whole list; a progress stream for each job would use up the browser's six connections.
  let ticks = 0;
  async function tick() {
    const isDue = ++ticks % TICKS_WHEN_IDLE === 0;
    if (isDue) await jobs.refreshChoices();
    if (isDue || jobs.hasActiveJobs) await jobs.refresh();
  }
  await poll(TICK_MS, tick, signal);
}
