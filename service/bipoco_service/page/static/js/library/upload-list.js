// Files on their way to the service, and those it refused.

import * as format from "../format.js";
import { describePicture } from "../job-text.js";
import { arrange, el } from "../ui/dom.js";
import { iconButton, progressBar, thumbnail } from "../ui/widgets.js";
import { uploads } from "./uploads.js";

/** The file itself is at fault, so sending it again would change nothing. */
const REFUSALS = [413, 422];

export function uploadList(signal) {
  const list = el("ul.card.rows.uploads", { "aria-label": "Uploads" });
  const rows = new WeakMap();

  function render() {
    for (const item of uploads.items) {
      if (!rows.has(item)) rows.set(item, uploadRow(item));
      rows.get(item).update();
    }
    arrange(
      list,
      uploads.items.map((item) => rows.get(item).element),
    );
    list.hidden = uploads.items.length === 0;
  }

  uploads.addEventListener("change", render, { signal });
  render();
  return list;
}

function uploadRow(item) {
  const bar = progressBar();
  const problem = el("p.error-text.small", { role: "alert" });
  const retry = el("button.button", { onclick: () => uploads.retry(item) }, "Try again");
  const element = el(
    "li.job",
    {},
    el("span.job-select"),
    thumbnail(null, "upload"),
    el(
      "div.job-title",
      {},
      el("h3", {}, item.name),
      el("p.muted.small", {}, format.dotted(format.bytes(item.file.size), describePicture(item.options))),
      problem,
    ),
    el("div.job-state", {}, bar.element, retry),
    el(
      "div.job-actions",
      {},
      iconButton("close", `Remove ${item.name}`, () => uploads.remove(item)),
    ),
  );

  function update() {
    const hasFailed = item.state === "failed";
    const message = hasFailed ? item.error.message : "";
    if (problem.textContent !== message) problem.textContent = message;
    retry.hidden = !hasFailed || REFUSALS.includes(item.error.status);
    if (hasFailed) bar.hide();
    else if (item.state === "waiting") bar.update(0, describeWait(item.error));
    else if (item.fraction === 1) bar.update(1, "Checking the file");
    else bar.update(item.fraction, `Uploading ${format.progress(item.fraction, item.secondsLeft)}`);
  }

  return { element, update };
}

function describeWait(error) {
  if (!error) return "Waiting to upload";
  if (error.status === 429) return "Waiting for room in the queue";
  return error.status === 507 ? "Waiting for room on the disk" : "Waiting for the service";
}
