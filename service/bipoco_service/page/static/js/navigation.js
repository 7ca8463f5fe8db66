// The page's own addresses, and the way back from a clip to the list that it was opened from.

import { queryString } from "./api.js";

const RETURN_KEY = "bipoco.return";

/** `link("cameras", "Front door")` is "#/cameras/Front%20door". */
export function link(section, id, query = {}) {
  return `#/${section}${id ? `/${encodeURIComponent(id)}` : ""}${queryString(query)}`;
}

export function currentPlace() {
  const [path, query] = location.hash.slice(2).split("?");
  const [section, id] = path.split("/");
  return { section, id: id && decodeURIComponent(id), query: new URLSearchParams(query) };
}

/** Change the address without leaving the view. */
export function showAddress(hash) {
  history.replaceState(null, "", hash);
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
