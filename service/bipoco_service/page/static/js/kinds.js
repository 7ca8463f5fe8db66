// What an event can be: the service's table of kinds.

import { listAll } from "./api.js";
import { el } from "./ui/dom.js";

/** Each kind's row, by name. It is filled before any view is shown. */
export const KINDS = {};

export async function loadKinds(signal) {
  const colours = new CSSStyleSheet();
  for (const kind of (await listAll(["kinds"], signal)).kinds) {
    KINDS[kind.name] = kind;
    colours.insertRule(`[data-kind="${kind.name}"] { --kind-colour: ${kind.colour}; }`);
  }
  document.adoptedStyleSheets = [colours];
}

export function kindOfRole(role) {
  return Object.values(KINDS).find(({ zone_role }) => zone_role === role);
}

export function kindBadge(kind) {
  return el("span.badge.kind", { "data-kind": kind }, KINDS[kind].title);
}
