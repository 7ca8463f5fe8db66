// The page's own addresses, leaving a view, and the way back from a clip to the list that it was opened from.

import { queryString } from "./api.js";
import { session } from "./session.js";
import { openForm } from "./ui/dialogs.js";
import { el } from "./ui/dom.js";

const RETURN_KEY = "bipoco.return";
const VISIT_KEY = "bipoco.visit";

/** The current view's say in a change of address. */
let interceptor = null;
let describeUnsaved = null;

/** `link("cameras", "Front door")` is "#/cameras/Front%20door". */
export function link(section, id, query = {}) {
  return `#/${section}${id ? `/${encodeURIComponent(id)}` : ""}${queryString(query)}`;
}

export function currentPlace() {
  const [path, query] = location.hash.slice(2).split("?");
  const [section, id] = path.split("/");
  return { section, id: id && decodeURIComponent(id), query: new URLSearchParams(query) };
}

/** Change the address without leaving the view. With `asStep`, Back undoes it. */
export function showAddress(hash, { asStep = false } = {}) {
  // Marked, so that Back doesn't show what was searched for to whoever signs in next.
  const visit = hash.includes("?") && (sessionStorage[VISIT_KEY] ??= Math.random().toString());
  const state = { visit, isStep: asStep || history.state?.isStep };
  history[asStep ? "pushState" : "replaceState"](state, "", hash);
}

export function isStep() {
  return Boolean(history.state?.isStep);
}

export function dropEarlierVisitsQuery() {
  if (history.state?.visit && history.state.visit !== sessionStorage[VISIT_KEY]) dropQuery();
}

function dropQuery() {
  history.replaceState(null, "", location.hash.split("?")[0] || "#/");
}

session.addEventListener("ended", dropQuery);

/** While the view lasts, `handle(place)` may deal with a new address itself, by returning true. */
export function interceptAddresses(handle, signal) {
  interceptor = handle;
  signal.addEventListener("abort", () => (interceptor = null));
}

/** While the view lasts, leaving it asks first whenever `describe()` names something that would be lost. */
export function guardUnsaved(describe, signal) {
  describeUnsaved = describe;
  signal.addEventListener("abort", () => (describeUnsaved = null));
  addEventListener("beforeunload", (event) => describe() && event.preventDefault(), { signal });
}

/** `alsoLost` is a sentence about work outside the view. */
export function confirmLeaving(leave, alsoLost) {
  const lost = [describeUnsaved?.(), alsoLost].filter(Boolean);
  if (lost.length === 0) return leave();
  const content = el("p.muted", {}, lost.join(" "));
  openForm({
    title: "Leave without finishing?",
    content,
    action: "Leave",
    isDestructive: true,
    submit: leave,
  });
}

/** Calls `route` for each change of address that the view lets through. */
export function followAddress(route) {
  addEventListener("hashchange", ({ oldURL }) => {
    if (interceptor?.(currentPlace())) return;
    if (!describeUnsaved?.()) return route();
    const wanted = location.hash;
    history.replaceState(null, "", new URL(oldURL).hash);
    confirmLeaving(() => {
      history.replaceState(null, "", wanted);
      route();
    });
  });
}

/** `row` is whatever the list needs to show the same row again. */
export function rememberReturn(row) {
  const { section } = currentPlace();
  sessionStorage.setItem(RETURN_KEY, JSON.stringify({ section, hash: location.hash, row }));
}

export function wayBack() {
  return JSON.parse(sessionStorage.getItem(RETURN_KEY)) ?? { section: "clips", hash: link("clips") };
}

/** The remembered row, once, if this is the list that was left. */
export function takeReturnRow() {
  const { hash, row } = wayBack();
  sessionStorage.removeItem(RETURN_KEY);
  return hash === location.hash ? row : undefined;
}
