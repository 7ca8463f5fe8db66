// The upload queue. It outlives the views, so that clips can be reviewed meanwhile, and pauses when its owner's
// sign-in ends.

import { RETRY_MS, address, isTemporary, persistently, request, sleep, upload } from "../api.js";
import { session } from "../session.js";

const FAILED_KEY = "bipoco.failed-uploads";
const BUSY_WAIT_MS = 5000;

/** A file that keeps failing while the service is up is itself the trouble, and mustn't hold up the rest. */
const MAX_FAULTS = 3;

/** Announces "change" as uploads progress, and "accepted" when one has become a job. */
class Uploads extends EventTarget {
  /** Each has a file, name, size, options, state ("waiting", "sending" or "failed"), fraction, secondsLeft and
   * error. After a reload, only the failed ones are left, without their files. */
  items = [];
  #isSending = false;
  /** The `owner` and `items` of a sign-in that ended while some were still to be sent. */
  #stopped = { items: [] };
  #owner;

  get waiting() {
    return this.items.filter(({ state }) => state !== "failed").length;
  }

  get stopped() {
    return this.#stopped.items.length;
  }

  resume() {
    this.#owner = session.access.owner;
    const failed = JSON.parse(sessionStorage.getItem(FAILED_KEY)) ?? {};
    const own = [failed, this.#stopped]
      .filter(({ owner }) => owner === this.#owner)
      .flatMap(({ items }) => items);
    this.items = own.map((item) => ({ ...item, lifetime: new AbortController() }));
    this.#stopped = { items: [] };
    this.#sendAll();
  }

  stop() {
    const items = this.items
      .filter(({ state }) => state !== "failed")
      .map((item) => ({ ...item, state: "waiting" }));
    this.#stopped = { owner: this.#owner, items };
    this.remove(...this.items);
  }

  /** `files` are { file, name }. */
  add(files, options) {
    for (const { file, name } of files) {
      // With the same key, trying again after a lost answer can't make a second job.
      const key = crypto.getRandomValues(new Uint32Array(4)).join("-");
      const lifetime = new AbortController();
      this.items.push({ file, name, size: file.size, options, key, lifetime, state: "waiting", faults: 0 });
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
    this.#remember();
    this.#announce("change");
  }

  #remember() {
    const items = this.items
      .filter(({ state }) => state === "failed")
      .map(({ name, size, options, state, error }) => ({
        name,
        size,
        options,
        state,
        error: { message: error.message },
      }));
    if (items.length > 0) sessionStorage.setItem(FAILED_KEY, JSON.stringify({ owner: this.#owner, items }));
    else sessionStorage.removeItem(FAILED_KEY);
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
      this.#remember();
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

session.addEventListener("started", () => uploads.resume());
session.addEventListener("ended", () => uploads.stop());

addEventListener("beforeunload", (event) => {
  if (uploads.waiting + uploads.stopped > 0) event.preventDefault();
});
