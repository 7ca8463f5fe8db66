// Playback in frames: of a video when there is one, and of a bare clock when there isn't.

import { clamp } from "../format.js";

/** Announces "frame" when `frame` moves, "picture" when `shownFrame` does, and "playing" on play and pause. */
export class Player extends EventTarget {
  /** Where the user is. A seek moves it at once. */
  frame = 0;
  /** What is on screen, which lags during a seek. Overlays follow this one. */
  shownFrame = 0;
  isPlaying = false;
  video = null;

  #frames;
  #rate = 1;
  #clockTime = 0;
  #clockRequest = null;

  constructor(frames, signal) {
    super();
    this.#frames = frames;
    signal.addEventListener("abort", () => this.pause());
  }

  /** Follow a loaded video element from the current frame on, or the clock when given null. */
  setVideo(video) {
    const wasPlaying = this.isPlaying;
    this.pause();
    this.video = video;
    if (video) this.#follow(video);
    this.seek(this.frame);
    if (wasPlaying) this.play();
  }

  set rate(rate) {
    this.#rate = rate;
    if (this.video) this.video.playbackRate = rate;
  }

  seek(frame) {
    this.#moveTo(clamp(frame, 0, this.#frames.count - 1));
    // A little way into the frame, so that rounding can't land on the one before.
    const start = this.#frames.time[this.frame];
    const time = start + Math.min(this.#frames.endOf(this.frame) - start, 1 / this.#frames.fps) / 2;
    this.#clockTime = time;
    if (this.video) this.video.currentTime = time;
    else this.#show(this.frame);
  }

  step(frameCount) {
    this.pause();
    this.seek(this.frame + frameCount);
  }

  skip(seconds) {
    this.seek(this.#frames.after(this.frame, seconds));
  }

  toggle() {
    if (this.isPlaying) this.pause();
    else this.play();
  }

  play() {
    if (this.isPlaying) return;
    if (this.frame === this.#frames.count - 1) this.seek(0);
    this.#setPlaying(true);
    this.#crossPause(this.frame);
    // A video that can't be played says so in its own error event.
    if (this.video) this.video.play().catch(() => {});
    else this.#tick(performance.now());
  }

  pause() {
    if (!this.isPlaying) return;
    this.#setPlaying(false);
    cancelAnimationFrame(this.#clockRequest);
    this.video?.pause();
    this.seek(this.frame);
  }

  #follow(video) {
    video.playbackRate = this.#rate;
    const onPicture = (_, { mediaTime }) => {
      if (video !== this.video) return;
      this.#show(this.#frames.at(mediaTime));
      if (this.isPlaying && !video.seeking) this.#moveTo(this.shownFrame);
      if (!video.seeking) this.#crossPause(this.shownFrame);
      video.requestVideoFrameCallback(onPicture);
    };
    video.requestVideoFrameCallback(onPicture);
    // At high speed the picture before a pause may be dropped.
    video.ontimeupdate = () => video.seeking || this.#crossPause(this.#frames.at(video.currentTime));
    video.onseeked = () => this.#show(this.#frames.at(video.currentTime));
    // The browser also pauses and plays by itself: at the end, and for media keys.
    video.onplay = () => video.paused || this.play();
    video.onpause = () => {
      if (video.ended) this.#moveTo(this.#frames.count - 1);
      if (video.paused) this.pause();
    };
  }

  #crossPause(frame) {
    if (this.isPlaying && this.#frames.pausesAfter(frame)) this.seek(frame + 1);
  }

  #tick(before) {
    this.#clockRequest = requestAnimationFrame((now) => {
      this.#clockTime += (Math.max(0, now - before) / 1000) * this.#rate;
      this.#moveTo(this.#frames.at(this.#clockTime));
      this.#show(this.frame);
      this.#crossPause(this.frame);
      if (this.#clockTime < this.#frames.end) this.#tick(now);
      else this.pause();
    });
  }

  #moveTo(frame) {
    this.frame = frame;
    this.dispatchEvent(new Event("frame"));
  }

  #show(frame) {
    this.shownFrame = frame;
    this.dispatchEvent(new Event("picture"));
  }

  #setPlaying(isPlaying) {
    this.isPlaying = isPlaying;
    this.dispatchEvent(new Event("playing"));
  }
}
