// For each kind: whether a camera watches for it, how keenly, and when.

import * as format from "../format.js";
import { KINDS } from "../kinds.js";
import { el } from "../ui/dom.js";
import { choice, field } from "../ui/widgets.js";
import { HOURS_HINT, hoursInput } from "./area-fields.js";

const LEVELS = [
  ["low", "Low"],
  ["", "Normal"],
  ["high", "High"],
];

export function kindFields(camera) {
  const rows = Object.values(KINDS).map((kind) => kindRow(kind, camera));
  const zones = Intl.supportedValuesOf("timeZone").map((name) => [name, name.replaceAll("_", " ")]);
  const timezone = choice([["", "The service’s own"], ...zones], camera.timezone);
  const timezoneField = field("Time zone", timezone, "Of the hours.");
  const headings = ["Watch for", "Sensitivity", "Hours"].map((text) => el("strong", {}, text));
  const table = el(
    "div.kind-table",
    { role: "group", "aria-label": "Watch for" },
    headings,
    rows.map(({ element }) => element),
  );
  const byKind = (valueOf) =>
    Object.fromEntries(rows.map((row) => [row.kind.name, valueOf(row)]).filter(([, value]) => value));
  let hadHours;
  return {
    elements: [el("div.stack.tight", {}, table, el("p.muted.small", {}, HOURS_HINT)), timezoneField],
    /** A zone's kind has a row only where there is such a zone. The first hours bring this browser's time zone. */
    followZones(zones, { isSaved = false } = {}) {
      for (const { kind, element } of rows)
        element.hidden = kind.zone_role && !zones.some(({ role }) => role === kind.zone_role);
      const hasHours = zones.some(({ hours }) => hours?.length) || rows.some(({ hours }) => hours.read());
      if (hasHours !== hadHours && !isSaved && !camera.timezone)
        timezone.choose(hasHours ? format.timeZone() : "");
      timezoneField.hidden = !(hadHours = hasHours);
    },
    read() {
      const scored = rows.filter(({ kind }) => !kind.zone_role);
      const wanted = scored.filter(({ box }) => box.checked).map(({ kind }) => kind.name);
      return {
        kinds: wanted.length === scored.length ? null : wanted,
        sensitivity: byKind(({ level }) => level.value),
        hours: byKind(({ hours }) => hours.read()),
        timezone: timezone.value || null,
      };
    },
  };
}

function kindRow(kind, camera) {
  const { name, title, zone_role } = kind;
  const checked = Boolean(zone_role) || (camera.kinds?.includes(name) ?? true);
  const box = el("input", { type: "checkbox", checked, disabled: Boolean(zone_role) });
  const saved = camera.sensitivity[name];
  const level = choice(LEVELS, saved === "normal" ? "" : saved, { "aria-label": `${title} sensitivity` });
  const hours = hoursInput(camera.hours[name], { "aria-label": `${title} hours`, disabled: name === "fall" });
  return { kind, box, level, hours, element: el("div", {}, el("label.row", {}, box, title), level, hours) };
}
