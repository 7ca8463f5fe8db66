// Verdicts, sent in the order in which they were given, and taken back in the opposite one.

import { ApiError, eventAddress, request } from "../api.js";
import { toast } from "../ui/widgets.js";
import { feed } from "./feed.js";

/** Announces "change" when `latest` has changed. */
export class Verdicts extends EventTarget {
  /** Each is the `event` as it was before, and the `verdict` that it got. */
  #given = [];
  #sent = Promise.resolve();

  get latest() {
    return this.#given.at(-1);
  }

  async give(event, verdict) {
    const step = { event, verdict };
    this.#setGiven([...this.#given, step]);
    if (!(await this.#send(event, verdict))) this.#setGiven(this.#given.filter((other) => other !== step));
  }

  /** Gives the event as it now is, unless there was nothing to undo or it failed. */
  async undo() {
    const step = this.latest;
    if (!step) return;
    this.#setGiven(this.#given.slice(0, -1));
    const restored = await this.#send(step.event, step.event.verdict);
    if (!restored) this.#setGiven([...this.#given, step]);
    return restored;
  }

  #send({ id }, verdict) {
    const patch = async () => {
      try {
        const event = await request(eventAddress(id), { method: "PATCH", json: { verdict } });
        feed.announce("change", event);
        return event;
      } catch (error) {
        if (!(error instanceof ApiError)) throw error;
        toast(`The verdict wasn’t saved. ${error.message}`);
      }
    };
    return (this.#sent = this.#sent.then(patch));
  }

  #setGiven(given) {
    this.#given = given;
    this.dispatchEvent(new Event("change"));
  }
}
