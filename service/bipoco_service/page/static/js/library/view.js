// The first view: upload, and the jobs so far.

import { isTemporary, sleep } from "../api.js";
import { el, fill } from "../ui/dom.js";
import { dropZone } from "./drop-zone.js";
import { JobList } from "./job-list.js";
import { uploadList } from "./upload-list.js";
import { uploads } from "./uploads.js";

const TICK_MS = 1000;
const TICKS_WHEN_IDLE = 5;

export async function showLibrary(view, signal) {
  const zone = dropZone(signal);
  const jobs = new JobList(zone.setBaselines, signal);
  await jobs.refresh();
  const title = el("h1.visually-hidden", {}, "Clips");
  fill(view, el("div.page.stack", {}, title, zone.element, uploadList(signal), jobs.element));
  uploads.addEventListener("accepted", () => jobs.refresh(), { signal });

  // One poll serves the whole list; a progress stream for each job would use up the browser's six connections.
  for (let tick = 1; ; tick++) {
    await sleep(TICK_MS, signal);
    if (document.hidden || (!jobs.hasActiveJobs && tick % TICKS_WHEN_IDLE)) continue;
    await jobs.refresh().catch((error) => {
      if (!isTemporary(error)) throw error;
    });
  }
}
