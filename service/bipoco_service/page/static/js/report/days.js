// Days of this browser's calendar, written as 2026-03-14.

import * as format from "../format.js";

export function today() {
  return format.onLocalClock(new Date()).slice(0, 10);
}

export function addDays(day, count) {
  return new Date(Date.parse(day) + count * 86_400_000).toJSON().slice(0, 10);
}

export function startOf(day) {
  return new Date(`${day}T00:00`).toISOString();
}

export function dayName(day, options = { day: "numeric", month: "short" }) {
  return new Date(`${day}T12:00`).toLocaleDateString([], options);
}
