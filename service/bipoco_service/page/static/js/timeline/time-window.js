// The stretch of the clip that the timeline shows.

import { clamp } from "../format.js";

const FEWEST_FRAMES = 20;

/** Announces "change". It deals in places on the tape. */
export class TimeWindow extends EventTarget {
  start;
  span;

  #tape;
  #shortestSpan;

  constructor({ tape, fps }) {
    super();
    this.#tape = tape;
    this.start = tape.start;
    this.span = tape.length;
    this.#shortestSpan = Math.min(FEWEST_FRAMES / fps, tape.length);
  }

  get isWhole() {
    return this.span === this.#tape.length;
  }

  get isClosest() {
    return this.span === this.#shortestSpan;
  }

  /** 0 at the left edge and 1 at the right. */
  shareOf(place) {
    return (place - this.start) / this.span;
  }

  placeAt(share) {
    return this.start + share * this.span;
  }

  contains(place) {
    return this.start <= place && place <= this.start + this.span;
  }

  /** `anchor` keeps its place on screen; one that is out of sight yields to the middle. */
  zoom(factor, anchor) {
    const share = this.contains(anchor) ? this.shareOf(anchor) : 0.5;
    const fixed = this.placeAt(share);
    this.span = clamp(this.span / factor, this.#shortestSpan, this.#tape.length);
    this.moveTo(fixed - share * this.span);
  }

  fit() {
    this.span = this.#tape.length;
    this.moveTo(this.#tape.start);
  }

  moveTo(start) {
    this.start = clamp(start, this.#tape.start, this.#tape.end - this.span);
    this.dispatchEvent(new Event("change"));
  }
}
