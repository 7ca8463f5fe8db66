// The report's figures: the totals, and a row for each kind and each camera.

import * as format from "../format.js";
import { KINDS, kindBadge } from "../kinds.js";
import { link } from "../navigation.js";
import { el } from "../ui/dom.js";

const VERDICTS = { real: "Real", false: "False", none: "Not judged" };

export function countOf({ kinds }, kind) {
  return Object.values(kinds[kind] ?? {}).reduce((sum, count) => sum + count, 0);
}

const lengthOr = (seconds) => (seconds === null ? "–" : format.duration(seconds));

export function tiles(total, filter) {
  const { events, time_on_floor: floor, time_to_acknowledge: wait, unacknowledged, unwatched_s } = total;
  const tile = (title, figure, ...detail) =>
    el(
      "li.card.padded",
      {},
      el("h2.muted", {}, title),
      el("p.figure.number", {}, figure),
      el("p.muted.small", {}, detail),
    );
  const spread = ({ count, max_s }) => count > 0 && `Median. The longest was ${format.duration(max_s)}. `;
  const falls = el(
    "a",
    { href: link("events", null, { ...filter, kind: "fall" }) },
    format.counted(countOf(total, "fall"), "fall"),
  );
  return el(
    "ul.tiles",
    { "aria-label": "Totals" },
    tile("Events", events.toLocaleString(), falls),
    tile("Time on the floor", lengthOr(floor.median_s), spread(floor)),
    tile(
      "Time to acknowledge",
      lengthOr(wait.median_s),
      spread(wait),
      unacknowledged > 0 &&
        el("span.error-text", {}, `${format.counted(unacknowledged, "fall")} not acknowledged.`),
    ),
    tile("Time unwatched", format.duration(unwatched_s), "Offline or blind, summed over the cameras."),
  );
}

export function kindTable(total, filter) {
  const row = (kind) => {
    const cell = (count, verdict) =>
      count
        ? el("a", { href: link("events", null, { ...filter, kind, verdict }) }, count.toLocaleString())
        : "0";
    const byVerdict = Object.keys(VERDICTS).map((verdict) => cell(total.kinds[kind][verdict], verdict));
    return [kindBadge(kind), cell(countOf(total, kind)), ...byVerdict];
  };
  const kinds = Object.keys(KINDS).filter((kind) => countOf(total, kind) > 0);
  return table("By kind", ["Kind", "Events", ...Object.values(VERDICTS)], kinds.map(row));
}

export function cameraTable(cameras, filter) {
  const row = (own) => [
    own.camera
      ? el("a", { href: link("events", null, { ...filter, camera: own.camera }) }, own.camera)
      : "Without a camera",
    own.events.toLocaleString(),
    countOf(own, "fall").toLocaleString(),
    lengthOr(own.time_on_floor.max_s),
    lengthOr(own.time_to_acknowledge.max_s),
    own.unacknowledged.toLocaleString(),
    format.duration(own.unwatched_s),
  ];
  const headings = [
    "Camera",
    "Events",
    "Falls",
    "Longest on the floor",
    "Longest to acknowledge",
    "Not acknowledged",
    "Unwatched",
  ];
  return table("By camera", headings, cameras.map(row));
}

function table(title, headings, rows) {
  const row = ([first, ...rest]) =>
    el(
      "tr",
      {},
      el("th", { scope: "row" }, first),
      rest.map((cell) => el("td", {}, cell)),
    );
  const head = el(
    "thead",
    {},
    el(
      "tr",
      {},
      headings.map((text) => el("th.muted.small", { scope: "col" }, text)),
    ),
  );
  const figures = el("table.number", { "aria-label": title }, head, el("tbody", {}, rows.map(row)));
  return el("section.card", {}, el("h2.padded", {}, title), el("div.table-scroll", { tabindex: 0 }, figures));
}
