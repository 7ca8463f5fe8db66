// A clip's per-frame scores, as columns: 13 bytes a frame instead of an object each.

import { jobAddress, request } from "../api.js";

const PAGE_SIZE = 10_000;
const PAGES_AT_ONCE = 3;

export class Frames {
  /** `score` is NaN where nobody was scored. */
  constructor({ frames, fps }) {
    this.count = frames;
    this.fps = fps;
    this.time = new Float64Array(frames);
    this.score = new Float32Array(frames);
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
        for (const { index, time_s, score, people } of page.frames) {
          frames.time[index] = time_s;
          frames.score[index] = score ?? NaN;
          frames.people[index] = people;
        }
        loaded += page.frames.length;
        onProgress(loaded / frames.count);
      }
    }
    await Promise.all(Array.from({ length: PAGES_AT_ONCE }, loadPages));
    return frames;
  }

  /** 0 for video; a trajectory file keeps its own clock. */
  get start() {
    return this.time[0];
  }

  get end() {
    return this.time.at(-1) + 1 / this.fps;
  }

  get duration() {
    return this.end - this.start;
  }

  /** The frame on screen at a time. Browsers round timestamps, hence the slack. */
  at(seconds) {
    let [low, high] = [0, this.count - 1];
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if (this.time[middle] <= seconds + Math.min(0.001, 0.25 / this.fps)) low = middle;
      else high = middle - 1;
    }
    return low;
  }

  endOf(frame) {
    return frame + 1 < this.count ? this.time[frame + 1] : this.end;
  }
}
