// Poses around the playhead, fetched a little ahead of it and forgotten behind it.

import { ApiError, RETRY_MS, jobAddress, request, sleep } from "../api.js";

const AHEAD_S = 4;
const FETCH_S = 4;
const KEEP_S = 20;

/** How far back a point's trail reaches. */
export const TRAIL_S = 0.5;

/** Announces "loaded" when more frames are there, and "failed" before each new try. */
export class TrackCache extends EventTarget {
  joints = [];
  limbs = [];

  #rows = new Map();
  #wanted = 0;
  #isLoading = false;
  #job;
  #frames;
  #signal;

  constructor(job, frames, signal) {
    super();
    this.#job = job;
    this.#frames = frames;
    this.#signal = signal;
  }

  /** Everyone in a frame, or undefined while it hasn't arrived. */
  at(frame) {
    return this.#rows.get(frame);
  }

  async want(frame) {
    this.#wanted = frame;
    if (this.#isLoading) return;
    this.#isLoading = true;
    for (let start; (start = this.#firstMissing()) !== undefined;) {
      try {
        await this.#load(start);
      } catch (error) {
        if (!(error instanceof ApiError)) throw error;
        this.dispatchEvent(new Event("failed"));
        await sleep(RETRY_MS, this.#signal);
      }
    }
    this.#isLoading = false;
  }

  #firstMissing() {
    const trail = this.#job.prototype ? TRAIL_S : 0;
    const last = this.#frames.after(this.#wanted, AHEAD_S);
    for (let frame = this.#frames.after(this.#wanted, -trail); frame <= last; frame++) {
      if (!this.#rows.has(frame)) return frame;
    }
  }

  async #load(start) {
    const end = this.#frames.after(start, FETCH_S);
    const page = await request(jobAddress(this.#job.id, "/tracks", { start, end }), { signal: this.#signal });
    const placed = page.tracks.filter((row) => row.box || row.observed.some(Boolean));
    const byFrame = Map.groupBy(placed, (row) => row.frame);
    for (let frame = start; frame < (page.next ?? end + 1); frame++)
      this.#rows.set(frame, byFrame.get(frame) ?? []);
    const [first, last] = [-KEEP_S, KEEP_S].map((seconds) => this.#frames.after(this.#wanted, seconds));
    for (const frame of this.#rows.keys()) if (frame < first || frame > last) this.#rows.delete(frame);
    this.joints = page.joints;
    this.limbs = page.limbs;
    this.dispatchEvent(new Event("loaded"));
  }
}
