// Who this tab works for. Everything that belongs to them ends when `signal` is aborted.

/** Tabs share one cookie, so a sign-out in one is a sign-out in all. */
const otherTabs = new BroadcastChannel("bipoco.sign-out");

/** Announces "started" and "ended". */
class Session extends EventTarget {
  /** The gateway's answer to `GET /v1/session`, or null while nobody is signed in. */
  access = null;
  #lifetime = new AbortController();

  get signal() {
    return this.#lifetime.signal;
  }

  /** A viewer key reviews and gives verdicts, and changes nothing else. */
  get canChange() {
    return this.access?.role !== "viewer";
  }

  /** With these the gateway refuses a request whose cookie has passed to another owner. */
  get headers() {
    return this.access?.key_required ? { "BiPOCO-Owner": encodeURIComponent(this.access.owner) } : {};
  }

  start(access) {
    this.access = access;
    this.dispatchEvent(new Event("started"));
  }

  end() {
    if (!this.access) return;
    this.access = null;
    this.#lifetime.abort();
    this.#lifetime = new AbortController();
    sessionStorage.clear();
    this.dispatchEvent(new Event("ended"));
  }

  endInEveryTab() {
    otherTabs.postMessage(null);
    this.end();
  }
}

export const session = new Session();

otherTabs.onmessage = () => session.end();
