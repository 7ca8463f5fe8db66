// What an event can be.

import { el } from "./ui/dom.js";

export const KIND_NAMES = { fall: "Fall", run: "Run", ride: "Ride", fight: "Fight", unusual: "Unusual" };

export function kindBadge(kind) {
  return el("span.badge.kind", { "data-kind": kind }, KIND_NAMES[kind]);
}
