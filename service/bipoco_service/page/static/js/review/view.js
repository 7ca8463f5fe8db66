// One job: its progress while it runs, then the review.

import { hasScoredPeople, isActive, jobAddress, listAll, request, watchJob } from "../api.js";
import * as format from "../format.js";
import { describeOptions, describeProgress } from "../job-text.js";
import { openRescoreForm } from "../library/job-actions.js";
import { link, wayBack } from "../navigation.js";
import { session } from "../session.js";
import { TimeWindow } from "../timeline/time-window.js";
import { timeline } from "../timeline/timeline.js";
import { el, fill } from "../ui/dom.js";
import { listenForKeys } from "../ui/keys.js";
import { compactButton, emptyState, iconButton, notice, progressBar, viewHeader } from "../ui/widgets.js";
import { closeUp } from "./close-up.js";
import { inPageWords } from "../wording.js";
import { reviewCommands } from "./commands.js";
import { eventList } from "./event-list.js";
import { Events } from "./events.js";
import { openExports } from "./exports.js";
import { Frames } from "./frames.js";
import { Player } from "./player.js";
import { stage } from "./stage.js";
import { TrackCache } from "./track-cache.js";
import { overlayLegend, transport } from "./transport.js";

export async function showJob(view, { id, query }, signal) {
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
        session.canChange && el("button.button", { onclick: cancel }, "Cancel"),
      ),
    );
    for await (job of watchJob(id, signal)) {
      if (!isActive(job)) break;
      bar.update(job.progress, describeProgress(job));
    }
  }
  if (job.status === "failed")
    return showState(emptyState("warning", "This job failed", inPageWords(job.error)));
  if (job.status === "canceled")
    return showState(emptyState("close", "Cancelled", "Upload it again to start over."));
  if (job.kind !== "score") return location.replace(link("baselines"));

  const onProgress = (fraction) => {
    if (fraction < 1 && !bar.element.isConnected) showState(emptyState("film", "Opening", null, bar.element));
    bar.update(fraction, `Loading scores ${format.progress(fraction)}`);
  };
  const [frames, baselines] = await Promise.all([
    Frames.load(job, onProgress, signal),
    listAll(["profiles", "prototypes"], signal),
  ]);
  showReview(view, job, frames, baselines, query, signal);
}

function showReview(view, job, frames, baselines, query, signal) {
  const [player, events] = [new Player(frames, signal), new Events(job, signal)];
  const [tracks, timeWindow] = [new TrackCache(job, frames, signal), new TimeWindow(frames)];
  const review = { job, frames, player, events, tracks, timeWindow, signal };
  const screen = el("section.card.screen", { "aria-label": "Player" });
  const { commands, openEvent } = reviewCommands(review, screen);
  const help = listenForKeys(commands, signal);
  const openNewJob = ([{ id }]) => (location.hash = link("jobs", id));
  const rescore =
    session.canChange &&
    hasScoredPeople(job) &&
    iconButton("again", "Score again", () => openRescoreForm([job], baselines.profiles, openNewJob));
  const exports = compactButton("download", "Export", () => openExports(review));
  fill(screen, stage(review), overlayLegend(job), transport(review, commands));
  const page = el(
    "div.review.stack",
    {},
    header(job, describeResult(job, baselines), help, rescore, exports),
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
  events.setThreshold(threshold > 0 && threshold < 1 ? threshold : job.result.threshold);
  fill(view, page);
  player.seek(parseInt(query.get("event")) || 0);
}

function header(job, ...rest) {
  return viewHeader(wayBack(), job.name, ...rest);
}

function describeResult(job, baselines) {
  const { video, model, recording_score } = job.result;
  return format.dotted(
    format.duration(video.duration_s),
    job.playback !== "none" && `${video.width} × ${video.height}`,
    `${Number(video.fps.toFixed(2))} fps`,
    describeOptions(job, baselines),
    recording_score !== null && `Whole recording: ${format.score(recording_score)}`,
    `Scored on the ${model.device === "cuda" ? "GPU" : "CPU"}`,
  );
}
