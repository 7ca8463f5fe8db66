// Getting things out of the page: files and links. Each says so when it fails.

import { ApiError, exchange } from "../api.js";
import { openDialog } from "./dialogs.js";
import { el } from "./dom.js";
import { field, toast } from "./widgets.js";

const DOUBLE_CLICK_MS = 600;
const SAVING_MS = 60_000;

/** A click handler that ignores the second half of a double click, and clicks while `work` goes on. */
export function oneAtATime(work) {
  let isBusy = false;
  return async (click) => {
    click.preventDefault();
    if (isBusy || click.detail > 1) return;
    const control = click.currentTarget;
    control.ariaBusy = isBusy = true;
    const doubleClick = new Promise((resolve) => setTimeout(resolve, DOUBLE_CLICK_MS));
    try {
      await work(control);
    } finally {
      await doubleClick;
      control.ariaBusy = isBusy = false;
    }
  };
}

/** The browser's own download would fail out of the page's sight, or save the refusal as the file. */
export function downloadLink(selector, attributes, ...children) {
  return el(selector, { ...attributes, onclick: oneAtATime(download) }, children);
}

async function download(link) {
  try {
    const { headers, body } = await exchange(link.href);
    const name = link.download || decodeURIComponent(headers.get("Content-Disposition").split("''")[1]);
    const href = URL.createObjectURL(body);
    el("a", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), SAVING_MS);
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    toast(`The download failed. ${error.message}`);
  }
}

export async function copyLink(hash) {
  const url = new URL(hash, location.href).href;
  try {
    await navigator.clipboard.writeText(url);
    toast("Link copied.");
  } catch {
    // The user may refuse the clipboard, and plain HTTP to another machine has none.
    const text = el("input", { type: "text", readonly: true, value: url });
    openDialog("Share this event", field("Link", text, "The browser didn’t let the page copy it."));
    text.select();
  }
}
