// The desk's heading: whether it is live, the sound, and exports.

import { address } from "../api.js";
import * as format from "../format.js";
import { openDialog } from "../ui/dialogs.js";
import { el } from "../ui/dom.js";
import { downloadLink } from "../ui/sharing.js";
import { compactButton, exportRow } from "../ui/widgets.js";
import { feed } from "./feed.js";
import { apiQuery } from "./filter.js";
import { soundButton } from "./siren.js";

export function toolbar(log, keysButton, signal) {
  const state = el("span.badge.dot", { role: "status" });

  function render() {
    state.textContent = feed.isLive ? "Live" : "Connecting";
    state.classList.toggle("good", feed.isLive);
    state.classList.toggle("warning", !feed.isLive);
  }

  for (const type of ["gap", "lost"]) feed.addEventListener(type, render, { signal });
  render();
  const exports = compactButton("download", "Export", () => openExports(log.filter));
  return el(
    "header.row",
    {},
    el("h1", {}, "Events"),
    state,
    el("span.grow"),
    keysButton,
    soundButton(signal),
    exports,
  );
}

function openExports(filter) {
  const file = (name) => {
    const href = address(`events/exports/${name}`, { ...apiQuery(filter), timezone: format.timeZone() });
    return downloadLink("a.button", { href, "aria-label": `Download ${name}` }, "CSV");
  };
  openDialog(
    "Export",
    el(
      "ul.stack",
      {},
      exportRow("Events", "All that the filters let through, in UTC and in local time", file("events.csv")),
      exportRow("Verdicts", "Their verdicts, as a labels.csv for bipoco evaluate", file("labels.csv")),
    ),
  );
}
