// Downloads: tables and the timeline at the chosen threshold, and annotated video made by a worker.

import { isActive, jobAddress, request, watchJob } from "../api.js";
import * as format from "../format.js";
import { describeProgress } from "../job-text.js";
import { openDialog } from "../ui/dialogs.js";
import { el } from "../ui/dom.js";
import { downloadLink, oneAtATime } from "../ui/sharing.js";
import { exportRow, progressBar, toast } from "../ui/widgets.js";

/** An event's clip shows what led up to it and what followed. */
const CONTEXT_S = 1;

export function openExports(review) {
  const { job, events } = review;
  const link = (label, name) => {
    const href = jobAddress(job.id, `/exports/${name}`, { threshold: events.threshold });
    return downloadLink("a.button", { href, "aria-label": `Download ${name}` }, label);
  };
  const wholeClip = oneAtATime(() => {
    dialog.close();
    return downloadClip(review, {});
  });
  const threshold = `At threshold ${format.score(events.threshold)}`;
  const dialog = openDialog(
    "Export",
    el(
      "ul.stack",
      {},
      exportRow("Events", threshold, link("CSV", "events.csv"), link("JSON", "events.json")),
      exportRow("Scores", "One for each frame", link("CSV", "scores.csv"), link("JSON", "scores.json")),
      exportRow("Timeline", "A picture for a report", link("PNG", "timeline.png")),
      canAnnotate(job) &&
        exportRow(
          "Annotated video",
          "The whole clip. For one event, use its card.",
          el("button.button", { onclick: wholeClip }, "MP4"),
        ),
    ),
  );
}

export function canAnnotate(job) {
  return job.playback !== "expired";
}

export function downloadEventClip(review, event) {
  const { frames } = review;
  const earlier = frames.at(event.start_s - CONTEXT_S);
  const isAcrossPause = earlier < event.start_frame && frames.pausesAfter(earlier);
  const range = {
    start_frame: earlier + Number(isAcrossPause),
    end_frame: frames.at(event.end_s + CONTEXT_S),
  };
  return downloadClip(review, range);
}

/** Goes on after the dialog is closed or the view is left, since a long clip takes minutes. */
async function downloadClip({ job, events }, range) {
  const url = jobAddress(job.id, "/clips", { ...range, threshold: events.threshold });
  let clip = await request(url, { method: "POST" });
  const bar = progressBar();
  const cancel = () => request(jobAddress(clip.id, "/cancel"), { method: "POST" });
  const dialog = openDialog(
    "Making the annotated video",
    bar.element,
    el("p.muted", {}, "The download starts when it is ready. You can close this and keep reviewing."),
    el("footer.row", {}, el("button.button", { onclick: cancel }, "Cancel the video")),
  );
  try {
    for await (clip of watchJob(clip.id)) {
      if (!isActive(clip)) break;
      bar.update(clip.progress, describeProgress(clip));
    }
  } finally {
    dialog.close();
  }
  if (clip.status === "succeeded") el("a", { href: jobAddress(clip.id, "/video"), download: true }).click();
  else if (clip.status === "failed") toast(`The video couldn’t be made. ${clip.error}`);
}
