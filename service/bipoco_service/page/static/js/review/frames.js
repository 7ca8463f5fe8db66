// A clip's per-frame scores, as columns: 17 bytes a frame instead of an object each.

import { jobAddress, request } from "../api.js";
import { Tape, lastAtMost } from "./tape.js";

const PAGE_SIZE = 10_000;
const PAGES_AT_ONCE = 3;

/** A step between frames is a pause when it is longer than both of these. */
const [PAUSE_S, PAUSE_FRAMES] = [2, 10];

export class Frames {
  /** `score` is NaN where nobody was scored, and `predictionError` where nobody could be predicted. */
  constructor({ frames, fps }) {
    this.count = frames;
    this.fps = fps;
    this.time = new Float64Array(frames);
    this.score = new Float32Array(frames);
    this.predictionError = new Float32Array(frames);
    this.people = new Uint8ClampedArray(frames);
  }

  static async load(job, onProgress, signal) {
    const frames = new Frames(job.result.video);
    let [next, loaded] = [0, 0];
    async function loadPages() {
      while (next < frames.count) {
        const url = jobAddress(job.id, "/scores", { start: next, limit: PAGE_SIZE });
        next += PAGE_SIZE;
        const page = await request(url, { signal });
        for (const { index, time_s, score, people, prediction_error } of page.frames) {
          frames.time[index] = time_s;
          frames.score[index] = score ?? NaN;
          frames.predictionError[index] = prediction_error ?? NaN;
          frames.people[index] = people;
        }
        loaded += page.frames.length;
        onProgress(loaded / frames.count);
      }
    }
    await Promise.all(Array.from({ length: PAGES_AT_ONCE }, loadPages));
    frames.tape = new Tape(frames.time[0], frames.end, frames.#pauses());
    return frames;
  }

  get end() {
    return this.time.at(-1) + 1 / this.fps;
  }

  /** The frame on screen at a time. Browsers round timestamps, hence the slack. */
  at(seconds) {
    return lastAtMost(this.time, seconds + Math.min(0.001, 0.25 / this.fps));
  }

  /** The frame so many seconds on, or back, along the tape. It is never the same one unless the tape ends. */
  after(frame, seconds) {
    const reached = this.at(this.tape.timeAt(this.placeOf(frame) + seconds));
    return seconds > 0 ? Math.min(Math.max(reached, frame + 1), this.count - 1) : reached;
  }

  placeOf(frame) {
    return this.tape.placeOf(this.time[frame]);
  }

  pausesAfter(frame) {
    return this.time[frame + 1] - this.time[frame] > Math.max(PAUSE_S, PAUSE_FRAMES / this.fps);
  }

  endOf(frame) {
    const isLast = frame + 1 === this.count || this.pausesAfter(frame);
    return isLast ? this.time[frame] + 1 / this.fps : this.time[frame + 1];
  }

  #pauses() {
    const pauses = [];
    for (let frame = 0; frame < this.count; frame++)
      if (this.pausesAfter(frame)) pauses.push({ start: this.endOf(frame), end: this.time[frame + 1] });
    return pauses;
  }
}
