// What the chosen area is for: ignored, or a zone with a name, a role and hours.

import { el } from "../ui/dom.js";
import { choice, field, notice } from "../ui/widgets.js";

export const IGNORE = "ignore";

const ROLES = {
  bed: {
    label: "Bed",
    name: "bed",
    hint: "Outline the mattress and whoever lies on it. Lying there is never a fall.",
  },
  loiter: { label: "Loitering", name: "entrance", hint: "Outline the ground that people would stand on." },
  keep_out: {
    label: "Keep out",
    name: "restricted area",
    hint: "Outline the ground that people would stand on.",
  },
};
const HIDES_FALLS =
  "An ignore area hides falls too. For a bed or a sofa, use a bed zone: it still sees a fall out of it.";

/** Changes `item` in place. An unchanged default name follows the role. */
export function setRole(item, role, all) {
  const isDefault = !item.name || item.name.replace(/ \d+$/, "") === ROLES[item.role]?.name;
  const isTaken = (name) => all.some((other) => other !== item && other.name?.toLowerCase() === name);
  Object.assign(item, {
    role,
    hours: item.hours ?? null,
    after_s: role === "loiter" ? (item.after_s ?? null) : null,
  });
  if (!isDefault || role === IGNORE) return;
  item.name = ROLES[role].name;
  for (let number = 2; isTaken(item.name); number++) item.name = `${ROLES[role].name} ${number}`;
}

/** `onEdit()` hears of typing, and `onRole(role)` of a new role, which needs other fields. */
export function areaFields(item, onEdit, onRole) {
  if (item.role === IGNORE) {
    const toBed = el("button.button", { onclick: () => onRole("bed") }, "Make it a bed zone");
    return el("div.row.wrap.ignore-advice", {}, notice(HIDES_FALLS), toBed);
  }
  const editing = (input, change) => {
    input.addEventListener("input", () => {
      Object.assign(item, change());
      onEdit();
    });
    return input;
  };
  const name = el("input", { type: "text", maxlength: 60, value: item.name });
  const options = Object.entries(ROLES).map(([role, { label }]) => [role, label]);
  const role = choice(options, item.role, { onchange: () => onRole(role.value) });
  const limit = el("input", { type: "number", min: 1, step: "any", placeholder: 60, value: item.after_s });
  const hours = hoursInput(item.hours);
  return [
    el(
      "div.zone-fields",
      {},
      field(
        "Zone name",
        editing(name, () => ({ name: name.value })),
      ),
      field("Role", role),
      item.role === "loiter" &&
        field(
          "Time limit, in seconds",
          editing(limit, () => ({ after_s: limit.value ? limit.valueAsNumber : null })),
        ),
      field(
        "Hours",
        editing(hours, () => ({ hours: hours.read() })),
      ),
    ),
    el("p.muted.small", {}, ROLES[item.role].hint, " ", HOURS_HINT),
  ];
}

export const HOURS_HINT = "Hours are like 22:00-06:00, or Mon-Fri 08:00-17:00; Sat 09:00-12:00.";

export function hoursInput(hours, attributes) {
  const input = el("input", { type: "text", placeholder: "Always", value: hours?.join("; "), ...attributes });
  input.read = () => {
    // A comma between days belongs to one span. After a time, it starts the next.
    const spans = input.value
      .split(/;|(?<=\d\s*),/)
      .map((span) => span.trim())
      .filter(Boolean);
    return spans.length > 0 ? spans : null;
  };
  return input;
}
