// The events at the chosen threshold. The service merges them, so they are the ones that it exports.

import { jobAddress, request } from "../api.js";

/** Announces "threshold" at once when it is set, and "list" when its events have arrived. */
export class Events extends EventTarget {
  list = [];
  threshold;
  /** The threshold that `list` belongs to. */
  listedThreshold = null;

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
    try {
      while (this.listedThreshold !== this.threshold) {
        const asked = this.threshold;
        const url = jobAddress(this.#job.id, "/events", { threshold: asked });
        this.list = (await request(url, { signal: this.#signal })).events;
        this.listedThreshold = asked;
        this.dispatchEvent(new Event("list"));
      }
    } finally {
      this.#isLoading = false;
    }
  }

  at(frame) {
    return this.list.find((event) => event.start_frame <= frame && frame <= event.end_frame);
  }

  after(frame) {
    return this.list.find((event) => event.start_frame > frame);
  }

  before(frame) {
    return this.list.findLast((event) => event.end_frame < frame);
  }

  /** Names an event by its peak, which stays put when the threshold moves its ends. */
  link(event) {
    const query = new URLSearchParams(event && { event: event.peak_frame });
    if (this.threshold !== this.#job.result.threshold) query.set("threshold", this.threshold);
    return `#/jobs/${this.#job.id}${query.size ? `?${query}` : ""}`;
  }
}
