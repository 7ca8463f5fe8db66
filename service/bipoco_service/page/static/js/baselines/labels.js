// Names of profiles and prototypes. Several may share one.

import * as format from "../format.js";

export function baselineLabel({ id, name }, all) {
  return all.some((other) => other.name === name && other.id !== id) ? `${name} #${id.slice(-4)}` : name;
}

/** As [value, label] pairs. Namesakes also say when they were made. */
export function baselineOptions(items) {
  return items.map((item) => {
    const label = baselineLabel(item, items);
    return [item.id, format.dotted(label, label !== item.name && format.moment(item.created_at))];
  });
}

export function profileOptions(profiles) {
  return [["", "Ordinary walking"], ...baselineOptions(profiles)];
}
