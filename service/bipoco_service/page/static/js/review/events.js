// The events at the chosen threshold. The service merges them, so they are the ones that it exports.

import { ApiError, RETRY_MS, jobAddress, request, sleep } from "../api.js";
import { link } from "../navigation.js";

/** Announces "threshold" at once when it is set, and "list" when its events have arrived or failed to. */
export class Events extends EventTarget {
  /** In order of their start. Events of different kinds, and falls of different people, may overlap. */
  list = [];
  threshold;
  /** Why the list is empty although there may be events, or null. */
  problem = null;

  #listedThreshold = null;
  #opened = null;
  #job;
  #signal;
  #isLoading = false;

  constructor(job, signal) {
    super();
    this.#job = job;
    this.#signal = signal;
  }

  /** While a slider is dragged, one request is out at a time and the values in between are skipped. */
  async setThreshold(threshold) {
    this.threshold = threshold;
    this.dispatchEvent(new Event("threshold"));
    if (this.#isLoading) return;
    this.#isLoading = true;
    while (this.#listedThreshold !== this.threshold) {
      const asked = this.threshold;
      try {
        const url = jobAddress(this.#job.id, "/events", { threshold: asked });
        this.#setList((await request(url, { signal: this.#signal })).events, asked, null);
      } catch (error) {
        if (!(error instanceof ApiError)) throw error;
        this.#setList([], null, error.message);
        await sleep(RETRY_MS, this.#signal);
      }
    }
    this.#isLoading = false;
  }

  /** Among overlapping events, this one now counts as the current. */
  open(event) {
    this.#opened = event;
  }

  allAt(frame) {
    return this.list.filter((event) => event.start_frame <= frame && frame <= event.end_frame);
  }

  at(frame) {
    const all = this.allAt(frame);
    return (
      all.find((event) => event === this.#opened) ??
      all.find((event) => event.peak_frame === frame) ??
      all.at(-1)
    );
  }

  after(frame) {
    if (this.#isOpenAt(frame)) return this.list[this.list.indexOf(this.#opened) + 1];
    // An event on the very first frame is still ahead of someone who has only just arrived.
    return this.list.find((event) => event.start_frame > frame || frame === 0);
  }

  before(frame) {
    const current = this.at(frame);
    if (current) return this.list[this.list.indexOf(current) - 1] ?? current;
    return this.list.findLast((event) => event.end_frame < frame);
  }

  /** Names an event by its peak, which stays put when the threshold moves its ends. */
  link(event) {
    const threshold = this.threshold === this.#job.result.threshold ? null : this.threshold;
    return link("jobs", this.#job.id, { event: event?.peak_frame, threshold });
  }

  #isOpenAt(frame) {
    return this.allAt(frame).includes(this.#opened);
  }

  #setList(list, threshold, problem) {
    [this.list, this.#listedThreshold, this.problem] = [list, threshold, problem];
    this.dispatchEvent(new Event("list"));
  }
}
