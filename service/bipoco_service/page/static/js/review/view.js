// One job: its progress while it runs, then the review.

import { isActive, jobAddress, listBaselines, request, watchJob } from "../api.js";
import * as format from "../format.js";
import { describeBaseline, describeProgress } from "../job-text.js";
import { TimeWindow } from "../timeline/time-window.js";
import { timeline } from "../timeline/timeline.js";
import { el, fill } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { emptyState, iconButton, notice, progressBar } from "../ui/widgets.js";
import { closeUp } from "./close-up.js";
import { listenForKeys, reviewCommands } from "./commands.js";
import { eventList } from "./event-list.js";
import { Events } from "./events.js";
import { openExports } from "./exports.js";
import { Frames } from "./frames.js";
import { Player } from "./player.js";
import { stage } from "./stage.js";
import { TrackCache } from "./track-cache.js";
import { overlayLegend, transport } from "./transport.js";

export async function showJob(view, id, query, signal) {
  let job = await request(jobAddress(id), { signal });
  document.title = `${job.name} · BiPOCO`;
  const showState = (state) => fill(view, el("div.page.stack", {}, header(job), el("div.card", {}, state)));
  const bar = progressBar();

  if (isActive(job)) {
    const cancel = () => request(jobAddress(id, "/cancel"), { method: "POST" });
    const text = "The result appears here. The work goes on if you close this page.";
    showState(
      emptyState(
        "film",
        "In progress",
        text,
        bar.element,
        el("button.button", { onclick: cancel }, "Cancel"),
      ),
    );
    for await (job of watchJob(id, signal)) {
      if (!isActive(job)) break;
      bar.update(job.progress, describeProgress(job));
    }
  }
  if (job.status === "failed") return showState(emptyState("warning", "This job failed", job.error));
  if (job.status === "canceled")
    return showState(emptyState("close", "Cancelled", "Upload it again to start over."));
  if (job.kind !== "score") return location.replace("#/baselines");

  const onProgress = (fraction) => {
    if (fraction < 1 && !bar.element.isConnected) showState(emptyState("film", "Opening", null, bar.element));
    bar.update(fraction, `Loading scores ${format.progress(fraction)}`);
  };
  const [frames, baselines] = await Promise.all([
    Frames.load(job, onProgress, signal),
    listBaselines(signal),
  ]);
  await showReview(view, job, frames, baselines, query, signal);
}

async function showReview(view, job, frames, baselines, query, signal) {
  const [player, events] = [new Player(frames, signal), new Events(job, signal)];
  const [tracks, timeWindow] = [new TrackCache(job, frames, signal), new TimeWindow(frames)];
  const review = { job, frames, player, events, tracks, timeWindow, signal };
  const screen = el("section.card.screen", { "aria-label": "Player" });
  const { commands, openEvent } = reviewCommands(review, screen);
  const help = iconButton("keyboard", commands.help.label, commands.help.run);
  help.classList.add("needs-keyboard");
  const exports = el("button.button", { onclick: () => openExports(review) }, icon("download"), "Export");
  fill(screen, stage(review), overlayLegend(job), transport(review, commands));
  const page = el(
    "div.review.stack",
    {},
    header(job, describeResult(job, baselines), help, exports),
    job.result.warnings.length > 0 && el("div.warnings.stack.tight", {}, job.result.warnings.map(notice)),
    el(
      "div.review-grid",
      {},
      screen,
      timeline(review, commands),
      el("div.side", {}, eventList(review, openEvent), !job.prototype && closeUp(review)),
    ),
  );

  const threshold = Number(query.get("threshold"));
  await events.setThreshold(threshold > 0 && threshold < 1 ? threshold : job.result.threshold);
  fill(view, page);
  player.seek(parseInt(query.get("event")) || 0);
  listenForKeys(commands, signal);
}

function header(job, details, ...actions) {
  return el(
    "header.job-header",
    {},
    el(
      "a.button.quiet.square",
      { href: "#/", "aria-label": "Back to clips", title: "Back to clips" },
      icon("back"),
    ),
    el("h1.truncate", { title: job.name }, job.name),
    el("div.row", {}, actions),
    details && el("p.muted.small", {}, details),
  );
}

function describeResult(job, baselines) {
  const { video, model, recording_score } = job.result;
  return format.dotted(
    format.duration(video.duration_s),
    job.playback !== "none" && `${video.width} × ${video.height}`,
    `${Number(video.fps.toFixed(2))} fps`,
    describeBaseline(job, baselines),
    recording_score !== null && `Whole recording: ${format.score(recording_score)}`,
    `Scored on the ${model.device === "cuda" ? "GPU" : "CPU"}`,
  );
}
