// Pictures from the service. They are fetched, since a browser would go on showing an address's old
// picture from its memory, also after it was erased.

import { ApiError, exchange } from "../api.js";
import { el } from "./dom.js";
import { icon } from "./icons.js";

const SHOWING_MS = 60_000;

/** An address that holds the picture for a while, or null if there is none. */
export async function fetchPicture(source, signal) {
  try {
    const url = URL.createObjectURL((await exchange(source, { signal, priority: "low" })).body);
    setTimeout(() => URL.revokeObjectURL(url), SHOWING_MS);
    return url;
  } catch (error) {
    if (error instanceof ApiError) return null;
    throw error;
  }
}

/** The icon stays when there is no picture: a CSV recording, or an expired video. */
export function thumbnail(source, iconName = "film") {
  const element = el("span.thumbnail", {}, icon(iconName));
  const onload = (event) => event.target.classList.add("loaded");
  async function load(seen) {
    if (!seen.at(-1).isIntersecting) return;
    inSight.disconnect();
    const src = await fetchPicture(source);
    if (src) element.firstChild.after(el("img", { alt: "", onload, src }));
  }
  const inSight = new IntersectionObserver(load, { rootMargin: "300px" });
  if (source) inSight.observe(element);
  return element;
}
