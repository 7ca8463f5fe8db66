// Files on their way to the service, and those it refused.

import * as format from "../format.js";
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
      el("h3.truncate", {}, item.name),
      el("p.muted.small", {}, format.bytes(item.size)),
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
    bar.element.hidden = hasFailed;
    if (item.state !== "sending")
      bar.update(0, item.error ? "Waiting for room in the queue" : "Waiting to upload");
    else if (item.fraction === 1) bar.update(1, "Checking the file");
    else bar.update(item.fraction, `Uploading ${format.progress(item.fraction, item.secondsLeft)}`);
  }

  return { element, update };
}
