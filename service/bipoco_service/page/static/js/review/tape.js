// A recording with its pauses shortened. Ten idle minutes would otherwise crowd seconds of footage off the timeline.

/** How much of the footage's length one pause is given, and all of them together. */
const [PAUSE_SHARE, ALL_PAUSES_SHARE] = [0.06, 0.2];

/** A "time" is on the recording's clock, and a "place" is in seconds along the tape. */
export class Tape {
  /** Both in order: the `start` and `end` times of each pause, and of each stretch of footage. */
  pauses;
  stretches;

  #times;
  #places;

  constructor(start, end, pauses) {
    this.pauses = pauses;
    this.#times = [start, ...pauses.flatMap((pause) => [pause.start, pause.end]), end];
    this.stretches = [start, ...pauses.map((pause) => pause.end)].map((from, index) => ({
      start: from,
      end: pauses[index]?.start ?? end,
    }));
    const footage = this.stretches.reduce((sum, stretch) => sum + stretch.end - stretch.start, 0);
    const longestPause = footage * Math.min(PAUSE_SHARE, ALL_PAUSES_SHARE / pauses.length);
    this.#places = [start];
    for (let index = 1; index < this.#times.length; index++) {
      const length = this.#times[index] - this.#times[index - 1];
      this.#places.push(this.#places.at(-1) + (index % 2 ? length : Math.min(length, longestPause)));
    }
    this.start = start;
    this.end = this.#places.at(-1);
    this.length = this.end - start;
  }

  placeOf(time) {
    return interpolate(this.#times, this.#places, time);
  }

  timeAt(place) {
    return interpolate(this.#places, this.#times, place);
  }
}

/** The index of the last of the sorted `values` that is at most `value`, or 0. */
export function lastAtMost(values, value, highest = values.length - 1) {
  let [low, high] = [0, highest];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (values[middle] <= value) low = middle;
    else high = middle - 1;
  }
  return low;
}

function interpolate(from, to, value) {
  const index = lastAtMost(from, value, from.length - 2);
  return to[index] + ((value - from[index]) * (to[index + 1] - to[index])) / (from[index + 1] - from[index]);
}
