// Events as they happen. A browser has six connections to a host for all its tabs, so the stream is
// shared within a tab, and open only while something there needs it.

import { RETRY_MS, address, eventAddress, request } from "../api.js";

/**
 * Announces "change" and "deleted" with the event as `detail`, "erased" with the camera, job or event whose
 * pictures have gone, "lost" when the stream breaks, "paused" when nothing needs it, and
 * "gap" when it runs and changes may have been missed. An event from the stream says in `matches` whether the filter lets it through.
 */
class Feed extends EventTarget {
  #needs = new Set();
  #source = null;
  #query = () => ({});

  constructor() {
    super();
    document.addEventListener("visibilitychange", () => this.#adjust());
  }

  get isLive() {
    return this.#source?.readyState === EventSource.OPEN;
  }

  hold(signal, { whileHidden = false } = {}) {
    const need = { whileHidden };
    this.#needs.add(need);
    signal.addEventListener("abort", () => {
      this.#needs.delete(need);
      this.#adjust();
    });
    this.#adjust();
  }

  /** `query()` gives the API's filters. A "gap" follows. */
  filterBy(query) {
    this.#query = query;
    this.#close();
    this.#adjust();
  }

  announce(type, detail) {
    this.dispatchEvent(new CustomEvent(type, { detail }));
  }

  #adjust() {
    const isNeeded = [...this.#needs].some(({ whileHidden }) => whileHidden || !document.hidden);
    if (isNeeded) this.#source ??= this.#open();
    else {
      this.#close();
      this.announce("paused");
    }
  }

  #open() {
    const source = new EventSource(address("events/stream", this.#query()));
    const pass = (name, type) =>
      source.addEventListener(name, ({ data }) => this.announce(type, data && JSON.parse(data)));
    for (const name of ["event.started", "event.updated", "event.ended"]) pass(name, "change");
    pass("event.deleted", "deleted");
    pass("pictures.erased", "erased");
    pass("reset", "paused");
    for (const name of ["open", "reset"]) pass(name, "gap");
    // By itself, EventSource gives up for good on any answer but 200.
    source.onerror = () => {
      this.#close();
      this.announce("lost");
      setTimeout(() => this.#adjust(), RETRY_MS);
    };
    return source;
  }

  #close() {
    this.#source?.close();
    this.#source = null;
  }
}

export const feed = new Feed();

export async function acknowledge(id) {
  feed.announce("change", await request(eventAddress(id, "/acknowledge"), { method: "POST" }));
}

export function isErased(event, erased) {
  return ["camera", "job", "event"].some(
    (name) => erased[name] && erased[name] === event[name === "event" ? "id" : name],
  );
}
