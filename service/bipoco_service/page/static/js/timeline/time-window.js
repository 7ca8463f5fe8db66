// The stretch of the clip that the timeline shows.

import { clamp } from "../format.js";

const FEWEST_FRAMES = 20;

/** Announces "change". Times are in seconds. */
export class TimeWindow extends EventTarget {
  start;
  span;

  #frames;
  #shortestSpan;

  constructor(frames) {
    super();
    this.#frames = frames;
    this.start = frames.start;
    this.span = frames.duration;
    this.#shortestSpan = Math.min(FEWEST_FRAMES / frames.fps, frames.duration);
  }

  get isWhole() {
    return this.span === this.#frames.duration;
  }

  get isClosest() {
    return this.span === this.#shortestSpan;
  }

  /** 0 at the left edge and 1 at the right. */
  shareOf(time) {
    return (time - this.start) / this.span;
  }

  timeAt(share) {
    return this.start + share * this.span;
  }

  contains(time) {
    return this.start <= time && time <= this.start + this.span;
  }

  /** `anchor` keeps its place on screen; one that is out of sight yields to the middle. */
  zoom(factor, anchor) {
    const share = this.contains(anchor) ? this.shareOf(anchor) : 0.5;
    const fixed = this.timeAt(share);
    this.span = clamp(this.span / factor, this.#shortestSpan, this.#frames.duration);
    this.moveTo(fixed - share * this.span);
  }

  fit() {
    this.span = this.#frames.duration;
    this.moveTo(this.#frames.start);
  }

  moveTo(start) {
    this.start = clamp(start, this.#frames.start, this.#frames.end - this.span);
    this.dispatchEvent(new Event("change"));
  }
}
