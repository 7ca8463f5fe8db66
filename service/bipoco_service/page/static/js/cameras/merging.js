// Lay this screen's changes over a camera that someone else may have saved meanwhile.

import { turned } from "./geometry.js";

const LISTS = { ignore: JSON.stringify, zones: ({ name }) => name.trim().toLowerCase() };

export const isSame = (a, b) => JSON.stringify(a ?? null) === JSON.stringify(b ?? null);

/**
 * `before` and `mine` are the form when it was filled and now, and `shown` the camera that filled it.
 * Gives the `settings` to save, and the names of those that both have changed, as `clashes`.
 * Areas and zones that either has added stay. Of anything else that both have changed, mine wins.
 */
export function merge(before, mine, shown, latest) {
  const changed = Object.keys(mine).filter((name) => !isSame(mine[name], before[name]));
  const settings = { ...latest, ...Object.fromEntries(changed.map((name) => [name, mine[name]])) };
  const [was, wanted, theirs] = [
    [shown, shown],
    [mine, shown],
    [latest, latest],
  ].map(([areas, { rotate }]) => withTurnedAreas(areas, (settings.rotate ?? 0) - (rotate ?? 0)));
  const clashes = changed.filter(
    (name) => !isSame(theirs[name], was[name]) && !isSame(theirs[name], wanted[name]),
  );
  for (const [name, keyOf] of Object.entries(LISTS)) {
    const has = (list, item) => list.some((other) => isSame(other, item));
    const added = wanted[name].filter((item) => !has(was[name], item));
    const removed = was[name].filter((item) => !has(wanted[name], item));
    const isKept = (item) => !has(removed, item) && !added.map(keyOf).includes(keyOf(item));
    settings[name] = isSame(theirs[name], was[name])
      ? wanted[name]
      : [...theirs[name].filter(isKept), ...added];
  }
  return { settings, clashes };
}

function withTurnedAreas(settings, degrees) {
  return {
    ...settings,
    ignore: settings.ignore.map((area) => turned(area, degrees)),
    zones: settings.zones.map((zone) => ({ ...zone, area: turned(zone.area, degrees) })),
  };
}
