// The picture: the video once it can be played, and the overlay on top of it.

import { jobAddress, watchJob } from "../api.js";
import { drawMarker, drawPose } from "../overlay/skeletons.js";
import { drawTrajectories } from "../overlay/trajectories.js";
import { el, freshCanvas, onResize } from "../ui/dom.js";

const WITHOUT_VIDEO = {
  preparing: "Preparing a video that browsers can play. It will appear here.",
  failed: "No playable video could be made. The motion still plays.",
  expired: "The video has passed its retention period. The motion still plays.",
  interrupted: "The video stopped loading. Reload the page to try again.",
  unplayable: "The video couldn’t be played in this browser. The motion still plays.",
};

export function stage(review) {
  const { job, player, tracks, events, signal } = review;
  const canvas = el("canvas.overlay", { role: "img", "aria-label": "Tracked motion" });
  const message = el("p.stage-message", { role: "status", hidden: true });
  const element = el("div.stage", { onclick: () => player.toggle() }, canvas, message);
  element.style.aspectRatio = `${job.result.video.width} / ${job.result.video.height}`;

  function explain(playback) {
    message.textContent = WITHOUT_VIDEO[playback] ?? "";
    message.hidden = !message.textContent;
  }

  async function loadVideo() {
    let { playback } = job;
    explain(playback);
    if (playback === "preparing") {
      for await ({ playback } of watchJob(job.id, signal)) if (playback !== "preparing") break;
      explain(playback);
    }
    if (playback !== "ready") return;
    const video = el("video", { playsinline: true, preload: "auto", src: jobAddress(job.id, "/video") });
    video.muted = true;
    video.onloadedmetadata = () => player.setVideo(video);
    video.onerror = () => {
      player.setVideo(null);
      video.remove();
      explain(video.error.code === MediaError.MEDIA_ERR_NETWORK ? "interrupted" : "unplayable");
    };
    element.prepend(video);
    signal.addEventListener("abort", () => {
      // A detached video keeps its connection until it is told to load nothing.
      video.removeAttribute("src");
      video.load();
    });
  }

  const draw = () => drawOverlay(canvas, review);
  player.addEventListener("frame", () => tracks.want(player.frame));
  player.addEventListener("picture", draw);
  tracks.addEventListener("loaded", draw);
  for (const type of ["threshold", "list"]) events.addEventListener(type, draw);
  onResize(canvas, draw, signal);
  loadVideo();
  return element;
}

function drawOverlay(canvas, review) {
  const { job, player, tracks, events } = review;
  const { context, width, height } = freshCanvas(canvas);
  const people = tracks.at(player.shownFrame);
  if (!people) return;
  const picture = job.result.video;
  const scale = Math.min(width / picture.width, height / picture.height);
  const view = {
    scale,
    left: (width - picture.width * scale) / 2,
    top: (height - picture.height * scale) / 2,
  };
  context.rect(view.left, view.top, picture.width * scale, picture.height * scale);
  context.clip();
  if (job.prototype) return drawTrajectories(context, review, player.shownFrame, view);

  const isAlarm = (person) => person.score > events.threshold;
  const involved = events.at(player.shownFrame)?.track_ids ?? [];
  const worstLast = people.toSorted((a, b) => a.score - b.score);
  const bystanderOpacity = people.some(isAlarm) ? 0.55 : 1;
  for (const person of worstLast) {
    context.globalAlpha = isAlarm(person) ? 1 : bystanderOpacity;
    drawPose(context, person, tracks, view, isAlarm(person));
  }
  context.globalAlpha = 1;
  for (const person of worstLast) {
    if (isAlarm(person) || involved.includes(person.track_id))
      drawMarker(context, person, view, isAlarm(person));
  }
}
