// The upload queue. It outlives the views, so that clips can be reviewed meanwhile, but not its owner's session.

import { RETRY_MS, address, isTemporary, persistently, request, sleep, upload } from "../api.js";
import { session } from "../session.js";

const BUSY_WAIT_MS = 5000;

/** A file that keeps failing while the service is up is itself the trouble, and mustn't hold up the rest. */
const MAX_FAULTS = 3;

/** Announces "change" as uploads progress, and "accepted" when one has become a job. */
class Uploads extends EventTarget {
  /** Each has a file, name, options, state ("waiting", "sending" or "failed"), fraction, secondsLeft and error. */
  items = [];
  #isSending = false;

  /** `files` are { file, name }. */
  add(files, options) {
    for (const { file, name } of files) {
      // With the same key, trying again after a lost answer can't make a second job.
      const key = crypto.getRandomValues(new Uint32Array(4)).join("-");
      const lifetime = new AbortController();
      this.items.push({ file, name, options, key, lifetime, state: "waiting", faults: 0 });
    }
    this.#sendAll();
  }

  retry(item) {
    Object.assign(item, { state: "waiting", error: null, faults: 0 });
    this.#sendAll();
  }

  remove(...items) {
    for (const { lifetime } of items) lifetime.abort();
    this.items = this.items.filter(({ lifetime }) => !lifetime.signal.aborted);
    this.#announce("change");
  }

  /** One at a time: the first clip's analysis starts sooner, and connections stay free for playback. */
  async #sendAll() {
    this.#announce("change");
    if (this.#isSending) return;
    this.#isSending = true;
    for (let item; (item = this.items.find(({ state }) => state === "waiting"));) {
      await this.#send(item)
        .catch((error) => this.#recover(item, error))
        .catch((error) => this.#update(item, { state: "failed", error }));
    }
    this.#isSending = false;
  }

  async #send(item) {
    const startedAt = performance.now();
    const onProgress = (fraction) => {
      const elapsed = (performance.now() - startedAt) / 1000;
      this.#update(item, {
        fraction,
        secondsLeft: elapsed > 0.5 ? (elapsed * (1 - fraction)) / fraction : null,
      });
    };
    this.#update(item, { state: "sending", fraction: 0, secondsLeft: null, error: null });
    // The file's own type would be sent as the body's, and a guess from a suffix means nothing.
    const body = new Blob([item.file], { type: "application/octet-stream" });
    const url = address("jobs", { ...item.options, name: item.name });
    await upload(url, body, {
      headers: { "Idempotency-Key": item.key },
      signal: item.lifetime.signal,
      onProgress,
    });
    this.remove(item);
    this.#announce("accepted");
  }

  /** Wait until another try makes sense, or throw if none does. */
  async #recover(item, error) {
    if (!isTemporary(error)) throw error;
    const { signal } = item.lifetime;
    this.#update(item, { state: "waiting", error });
    if ([429, 503, 507].includes(error.status)) return sleep(BUSY_WAIT_MS, signal);
    let wasAway = false;
    await persistently(
      () => request(address("session"), { signal }),
      signal,
      () => (wasAway = true),
    );
    if (wasAway) return;
    if (++item.faults === MAX_FAULTS) throw error;
    await sleep(RETRY_MS * item.faults, signal);
  }

  #update(item, changes) {
    Object.assign(item, changes);
    this.#announce("change");
  }

  #announce(type) {
    this.dispatchEvent(new Event(type));
  }
}

export const uploads = new Uploads();

session.addEventListener("ended", () => uploads.remove(...uploads.items));

addEventListener("beforeunload", (event) => {
  if (uploads.items.some(({ state }) => state !== "failed")) event.preventDefault();
});
