// The events that a filter lets through, newest first: pages from the service, kept current by the feed.

import { address, listPages, persistently, request } from "../api.js";
import { feed } from "./feed.js";
import { apiQuery } from "./filter.js";

const PAGE_SIZE = 48;

/** Announces "change". */
export class EventLog extends EventTarget {
  items = [];
  filter;

  #next = null;
  /** The request in flight: its `lifetime`, and the feed's `changes` that its answer may not show yet. */
  #loading = null;
  #signal;
  /** Whether the stream's `matches` are for this filter. */
  #isFollowed = false;

  constructor(filter, signal) {
    super();
    this.filter = filter;
    this.#signal = signal;
    feed.addEventListener("change", ({ detail }) => this.#hear(detail.id, detail), { signal });
    feed.addEventListener("deleted", ({ detail }) => this.#hear(detail.id, null), { signal });
    signal.addEventListener("abort", () => feed.filterBy(() => ({})));
  }

  get hasMore() {
    return this.#next !== null;
  }

  setFilter(changes) {
    this.filter = { ...this.filter, ...changes };
    [this.items, this.#next] = [[], null];
    this.#isFollowed = false;
    return this.reload();
  }

  /** Drop what a span that ends now has left behind. */
  age() {
    const since = this.filter.last && Date.parse(apiQuery(this.filter).since);
    const items = this.items.filter(({ started_at }) => !(Date.parse(started_at) < since));
    if (items.length < this.items.length) [this.items, this.#next] = [items, null];
    this.dispatchEvent(new Event("change"));
  }

  reload() {
    const count = Math.max(this.items.length, PAGE_SIZE);
    return this.#load((signal) => listPages("events", apiQuery(this.filter), count, signal));
  }

  async loadMore() {
    if (this.#loading || !this.hasMore) return;
    const url = address("events", { ...apiQuery(this.filter), limit: PAGE_SIZE, cursor: this.#next });
    await this.#load(async (signal) => {
      const { events, next } = await request(url, { signal });
      const known = new Set(this.items.map(({ id }) => id));
      return { items: [...this.items, ...events.filter(({ id }) => !known.has(id))], next };
    });
  }

  async #load(fetchItems) {
    this.#loading?.lifetime.abort();
    const loading = (this.#loading = { lifetime: new AbortController(), changes: new Map() });
    const signal = AbortSignal.any([loading.lifetime.signal, this.#signal]);
    try {
      const { items, next } = await persistently(() => fetchItems(signal), signal);
      signal.throwIfAborted();
      [this.items, this.#next] = [items, next];
      for (const [id, event] of loading.changes) this.#apply(id, event);
    } finally {
      if (this.#loading === loading) this.#loading = null;
    }
    // Only once the service has taken the filter: the stream would try a refused one for ever.
    if (!this.#isFollowed) feed.filterBy(() => apiQuery(this.filter));
    this.#isFollowed = true;
    this.dispatchEvent(new Event("change"));
  }

  #hear(id, event) {
    if (!this.#isFollowed) return;
    this.#loading?.changes.set(id, event);
    if (this.#apply(id, event)) this.dispatchEvent(new Event("change"));
  }

  /** Whether the list has changed. */
  #apply(id, event) {
    const at = this.items.findIndex((item) => item.id === id);
    // The answer to a verdict has no `matches`. The stream follows with it.
    const isWanted = event && (event.matches ?? at >= 0);
    if (at >= 0) this.items = isWanted ? this.items.with(at, event) : this.items.toSpliced(at, 1);
    if (at >= 0 || !isWanted) return at >= 0;
    const older = this.items.findIndex((item) => Date.parse(item.started_at) <= Date.parse(event.started_at));
    // Past the last page that is loaded, its place isn't known.
    if (older < 0 && this.hasMore && this.items.length > 0) return false;
    this.items = this.items.toSpliced(older < 0 ? this.items.length : older, 0, event);
    return true;
  }
}
