// The picture: the video once it can be played, and the overlay on top of it.

import { RETRY_MS, exchange, jobAddress, persistently, sleep, watchJob } from "../api.js";
import { drawPeople } from "../overlay/people.js";
import { drawTrajectories } from "../overlay/trajectories.js";
import { drawZones } from "../overlay/zones.js";
import { el, freshCanvas, onResize, releaseVideo } from "../ui/dom.js";

/** A shorter wait for the video gets no message, which would only flicker. */
const SLOW_MS = 400;

const WITHOUT_VIDEO = {
  loading: "Loading the video…",
  preparing: "Preparing a video that browsers can play. It will appear here.",
  failed: "No playable video could be made. The motion still plays.",
  expired: "The video has passed its retention period. The motion still plays.",
  private: "This camera keeps only skeletons.",
  interrupted: "The video stopped loading. Trying again…",
  unplayable: "The video couldn’t be played in this browser. The motion still plays.",
};

export function stage(review) {
  const { job, player, tracks, events, signal } = review;
  const canvas = el("canvas.overlay", { role: "img", "aria-label": "Tracked motion" });
  const message = el("p.stage-message", { role: "status", hidden: true });
  const element = el("div.stage", { onclick: () => player.toggle() }, canvas, message);
  element.style.aspectRatio = `${job.result.video.width} / ${job.result.video.height}`;

  const problems = { video: "", overlay: "" };
  function explain(part, text = "") {
    problems[part] = text;
    message.textContent = Object.values(problems).join(" ").trim();
    message.hidden = !message.textContent;
  }

  /** Resolves with the video's error, if it ever has one. */
  function playVideo(url) {
    const video = el("video", { playsinline: true, preload: "auto", src: url });
    video.muted = true;
    video.onloadedmetadata = () => player.setVideo(video);
    let slowness;
    video.onloadstart =
      video.onwaiting =
      video.onseeking =
        () => {
          slowness ??= setTimeout(() => explain("video", WITHOUT_VIDEO.loading), SLOW_MS);
        };
    const stopWaiting = () => (slowness = clearTimeout(slowness));
    video.oncanplay =
      video.onplaying =
      video.onseeked =
        () => {
          stopWaiting();
          explain("video");
        };
    element.prepend(video);
    signal.addEventListener("abort", () => releaseVideo(video));
    return new Promise((resolve) => {
      video.onerror = () => {
        stopWaiting();
        player.setVideo(null);
        video.remove();
        resolve(video.error);
      };
    });
  }

  async function loadVideo() {
    let { playback } = job;
    explain("video", WITHOUT_VIDEO[playback]);
    if (playback === "preparing") {
      for await ({ playback } of watchJob(job.id, signal)) if (playback !== "preparing") break;
      explain("video", WITHOUT_VIDEO[playback]);
    }
    if (playback !== "ready") return;
    const url = jobAddress(job.id, "/video");
    const askForOneByte = () => exchange(url, { headers: { Range: "bytes=0-0" }, signal });
    // Browsers report an outage at the start as a format that they can't play, so one failure proves nothing.
    for (let failures = 0; failures < 2;) {
      if ((await playVideo(url)).code !== MediaError.MEDIA_ERR_NETWORK) failures++;
      explain("video", WITHOUT_VIDEO.interrupted);
      await persistently(askForOneByte, signal, () => (failures = 0));
      await sleep(RETRY_MS, signal);
    }
    explain("video", WITHOUT_VIDEO.unplayable);
  }

  const draw = () => drawOverlay(canvas, review);
  player.addEventListener("frame", () => tracks.want(player.frame));
  player.addEventListener("picture", draw);
  tracks.addEventListener("loaded", draw);
  tracks.addEventListener("loaded", () => explain("overlay"));
  tracks.addEventListener("failed", () =>
    explain("overlay", "The overlay couldn’t be loaded. Trying again…"),
  );
  for (const type of ["threshold", "list"]) events.addEventListener(type, draw);
  onResize(canvas, draw, signal);
  loadVideo();
  return element;
}

function drawOverlay(canvas, review) {
  const { job, player, tracks } = review;
  const { context, width, height } = freshCanvas(canvas);
  if (!tracks.at(player.shownFrame)) return;
  const picture = job.result.video;
  const scale = Math.min(width / picture.width, height / picture.height);
  const view = {
    scale,
    left: (width - picture.width * scale) / 2,
    top: (height - picture.height * scale) / 2,
  };
  context.rect(view.left, view.top, picture.width * scale, picture.height * scale);
  context.clip();
  drawZones(context, job, view);
  (job.prototype ? drawTrajectories : drawPeople)(context, review, player.shownFrame, view);
}
