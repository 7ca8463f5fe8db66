// Events by day, as stacked bars. Each bar opens its events.

import * as format from "../format.js";
import { KINDS } from "../kinds.js";
import { link } from "../navigation.js";
import { el } from "../ui/dom.js";
import { addDays, dayName, startOf } from "./days.js";
import { countOf } from "./tables.js";

/** A longer period has a bar for each week, or for several. */
const MOST_BARS = 92;
const LABELS = 5;

export function dayChart(days, first, last, { camera }) {
  const dayCount = Math.round((Date.parse(last) - Date.parse(first)) / 86_400_000) + 1;
  const step = dayCount > MOST_BARS ? 7 * Math.ceil(dayCount / 7 / MOST_BARS) : 1;
  const kinds = Object.values(KINDS)
    .filter(({ name }) => days.some((day) => countOf(day, name) > 0))
    .sort((a, b) => b.priority - a.priority);
  const bars = Array.from({ length: Math.ceil(dayCount / step) }, (_, index) => {
    const [start, end] = [index * step, Math.min((index + 1) * step, dayCount)].map((count) =>
      addDays(first, count),
    );
    const own = days.filter(({ day }) => start <= day && day < end);
    const sum = (valueOf) => own.reduce((total, day) => total + valueOf(day), 0);
    const counts = kinds.map(({ name }) => sum((day) => countOf(day, name)));
    return {
      start,
      end,
      counts,
      total: sum(({ events }) => events),
      unwatched: sum(({ unwatched_s }) => unwatched_s),
    };
  });
  const top = roundedUp(Math.max(...bars.map(({ total }) => total)));
  const labelEvery = Math.ceil(bars.length / LABELS);

  function bar({ start, end, counts, unwatched }, index) {
    const parts = kinds.flatMap(({ title }, at) => (counts[at] ? `${title} ${counts[at]}` : []));
    const when = `${step > 1 ? `${step} days from ` : ""}${dayName(start, { dateStyle: "medium" })}`;
    const title = `${when}: ${parts.join(", ") || "no events"}${unwatched ? `; unwatched for ${format.duration(unwatched)}` : ""}`;
    const href = link("events", null, { camera, since: startOf(start), until: startOf(end) });
    const pieces = kinds.map(({ name }, at) => {
      const piece = counts[at] > 0 && el("span", { "data-kind": name });
      if (piece) piece.style.height = `${(100 * counts[at]) / top}%`;
      return piece;
    });
    const label =
      index % labelEvery === 0 &&
      index + labelEvery / 2 <= bars.length &&
      el("small.muted", {}, dayName(start));
    return el(unwatched ? "a.had-gap" : "a", { href, title, "aria-label": title }, pieces, label);
  }

  const legend = el(
    "ul.legend",
    {},
    kinds.map(({ name, title }) => el("li", { "data-kind": name }, title)),
    bars.some(({ unwatched }) => unwatched) && el("li.had-gap", {}, "Some time unwatched"),
  );
  const scale = el(
    "div.bar-scale.muted.number",
    { "aria-hidden": "true" },
    [top, top / 2, 0].map((count) => el("span", {}, count.toLocaleString())),
  );
  const title = step > 1 ? `Events every ${step} days` : "Events by day";
  return el(
    "section.card.padded.stack.day-chart",
    { "aria-label": title },
    el("header.row.wrap", {}, el("h2.grow", {}, title), legend),
    el("div.bars-and-scale", {}, scale, el("div.bars", {}, bars.map(bar))),
  );
}

/** To a round, even number. */
function roundedUp(count) {
  const unit = 2 * 10 ** Math.max(0, Math.floor(Math.log10(Math.max(count, 1) / 4)));
  return Math.max(Math.ceil(count / unit), 1) * unit;
}
