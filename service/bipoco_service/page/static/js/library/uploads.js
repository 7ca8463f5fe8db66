// The upload queue. It outlives the views, so a clip can be reviewed while others are still being sent.

import { address, sleep, upload } from "../api.js";

const QUEUE_FULL_WAIT_MS = 10_000;

/** Announces "change" as uploads progress, and "accepted" when one has become a job. */
class Uploads extends EventTarget {
  /** Each has a name, size, state ("waiting", "sending" or "failed"), fraction, secondsLeft and error. */
  items = [];
  #isSending = false;

  addClips(files, options) {
    for (const file of files) {
      const url = address("jobs", { ...options, name: file.name });
      // The file's own type would be sent as the body's, and a guess from a suffix means nothing.
      this.#add(file.name, file.size, url, new Blob([file], { type: "application/octet-stream" }));
    }
  }

  addPrototype(name, files, options) {
    const form = new FormData();
    for (const file of files) form.append("file", file);
    const size = files.reduce((sum, file) => sum + file.size, 0);
    this.#add(name, size, address("prototypes", { ...options, name }), form);
  }

  retry(item) {
    Object.assign(item, { state: "waiting", error: null });
    this.#sendAll();
  }

  remove(item) {
    item.lifetime.abort();
    this.items = this.items.filter((other) => other !== item);
    this.#announce("change");
  }

  #add(name, size, url, body) {
    // With the same key, trying again after a lost answer can't make a second job.
    const key = crypto.getRandomValues(new Uint32Array(4)).join("-");
    this.items.push({ name, size, url, body, key, state: "waiting", lifetime: new AbortController() });
    this.#sendAll();
  }

  /** One at a time: the first clip's analysis starts sooner, and connections stay free for playback. */
  async #sendAll() {
    this.#announce("change");
    if (this.#isSending) return;
    this.#isSending = true;
    for (let item; (item = this.items.find(({ state }) => state === "waiting"));) await this.#send(item);
    this.#isSending = false;
  }

  async #send(item) {
    const update = (changes) => {
      Object.assign(item, changes);
      this.#announce("change");
    };
    const startedAt = performance.now();
    const onProgress = (fraction) => {
      const elapsed = (performance.now() - startedAt) / 1000;
      update({ fraction, secondsLeft: elapsed > 0.5 ? (elapsed * (1 - fraction)) / fraction : null });
    };
    update({ state: "sending", fraction: 0, secondsLeft: null, error: null });
    try {
      const headers = { "Idempotency-Key": item.key };
      await upload(item.url, item.body, { headers, signal: item.lifetime.signal, onProgress });
      this.remove(item);
      this.#announce("accepted");
    } catch (error) {
      const isQueueFull = error.status === 429;
      update({ state: isQueueFull ? "waiting" : "failed", error });
      if (isQueueFull) await sleep(QUEUE_FULL_WAIT_MS);
    }
  }

  #announce(type) {
    this.dispatchEvent(new Event(type));
  }
}

export const uploads = new Uploads();

addEventListener("beforeunload", (event) => {
  if (uploads.items.some(({ state }) => state !== "failed")) event.preventDefault();
});
