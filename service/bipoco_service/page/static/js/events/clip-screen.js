// Loop an event's clip, with its snapshot until the clip is there.

import { ApiError, RETRY_MS, eventAddress, exchange, isTemporary, sleep } from "../api.js";
import { el, releaseVideo, whenChanged } from "../ui/dom.js";
import { fetchPicture } from "../ui/pictures.js";

/** The service may have to make a clip, so none is asked for while someone only passes over its event. */
const DWELL_MS = 300;

export function clipScreen(viewSignal) {
  const video = el("video", { playsinline: true, controls: true, autoplay: true, "aria-label": "Clip" });
  const message = el("p.stage-message", { role: "status", hidden: true });
  // A clip that can't be played says so in its own error event.
  const play = () => video.play().catch(() => {});
  const explain = (text) => Object.assign(message, { textContent: text, hidden: !text });
  let showing = new AbortController();
  let objectUrl;
  video.muted = true;
  video.onerror = () => explain("This browser couldn’t play the clip.");

  function clear() {
    releaseVideo(video);
    URL.revokeObjectURL(objectUrl);
    explain("");
  }

  /** Fetched whole, since a video element hides why it was refused, and can't follow a clip that grows. */
  async function load(id, isOpen, signal) {
    for (let waitMs = DWELL_MS; ; waitMs = RETRY_MS) {
      await sleep(waitMs, signal);
      try {
        const { body } = await exchange(eventAddress(id, "/clip"), { signal });
        clear();
        video.src = objectUrl = URL.createObjectURL(body);
        return;
      } catch (error) {
        if (!(error instanceof ApiError)) throw error;
        explain(error.message);
        if (!isOpen && !isTemporary(error)) return;
      }
    }
  }

  let shown = [];
  function start(id, isOpen) {
    shown = [id, isOpen];
    showing.abort();
    const { signal } = (showing = new AbortController());
    video.removeAttribute("poster");
    clear();
    if (!id) return;
    explain("Loading the clip…");
    fetchPicture(eventAddress(id, "/snapshot"), signal).then((url) => url && (video.poster = url));
    video.loop = !isOpen;
    video.onended = () => load(id, isOpen, signal);
    load(id, isOpen, signal);
  }
  const show = whenChanged(start);
  viewSignal.addEventListener("abort", () => show(null));
  return {
    element: el("div.clip-screen", {}, video, message),
    show,
    renew: () => start(...shown),
    togglePlaying: () => (video.paused ? play() : video.pause()),
  };
}
