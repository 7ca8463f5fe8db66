// Files on their way to the service, and those it refused.

import * as format from "../format.js";
import { describePicture } from "../job-text.js";
import { arrange, el } from "../ui/dom.js";
import { thumbnail } from "../ui/pictures.js";
import { iconButton, progressBar } from "../ui/widgets.js";
import { uploads } from "./uploads.js";

/** The file itself is at fault, so sending it again would change nothing. */
const REFUSALS = [413, 422];

export function uploadList(signal) {
  const list = el("ul.rows.uploads", { "aria-label": "Uploads" });
  const failedOnes = () => uploads.items.filter(({ state }) => state === "failed");
  const heading = el("h2.grow", { role: "status" });
  const clear = el(
    "button.button",
    { onclick: () => uploads.remove(...failedOnes()) },
    "Clear those not uploaded",
  );
  const element = el(
    "section.card",
    {},
    el("header.list-header.padded.upload-counts", {}, heading, clear),
    list,
  );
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
    const failed = failedOnes().length;
    const counts = format.dotted(
      uploads.waiting && `${format.counted(uploads.waiting, "file")} to upload`,
      failed && `${format.counted(failed, "file")} not uploaded`,
    );
    if (heading.textContent !== counts) heading.textContent = counts;
    [clear.hidden, element.hidden] = [failed === 0, uploads.items.length === 0];
  }

  uploads.addEventListener("change", render, { signal });
  render();
  return element;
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
      el("p.muted.small", {}, format.dotted(format.bytes(item.size), describePicture(item.options))),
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
    retry.hidden = !hasFailed || !item.file || REFUSALS.includes(item.error.status);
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
