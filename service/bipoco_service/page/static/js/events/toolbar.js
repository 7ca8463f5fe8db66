// The desk's heading: whether it is live, the sound, and exports.

import { address } from "../api.js";
import { openDialog } from "../ui/dialogs.js";
import { el, fill } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { downloadLink } from "../ui/sharing.js";
import { compactButton, exportRow } from "../ui/widgets.js";
import { feed } from "./feed.js";
import { apiQuery } from "./filter.js";
import { siren } from "./siren.js";

export function toolbar(log, keysButton, signal) {
  const state = el("span.badge.dot", { role: "status" });
  const toggleSound = () => (siren.isOn ? siren.turnOff() : siren.turnOn({ withSample: true }));
  const sound = el("button.button", { onclick: toggleSound, title: "Sound while someone is down" });

  function render() {
    state.textContent = feed.isLive ? "Live" : "Connecting";
    state.classList.toggle("good", feed.isLive);
    state.classList.toggle("warning", !feed.isLive);
    fill(sound, icon(siren.isOn ? "bell" : "bellOff"), siren.isOn ? "Sound on" : "Sound off");
  }

  for (const type of ["gap", "lost"]) feed.addEventListener(type, render, { signal });
  siren.addEventListener("change", render, { signal });
  render();
  const exports = compactButton("download", "Export", () => openExports(log.filter));
  return el("header.row", {}, el("h1", {}, "Events"), state, el("span.grow"), keysButton, sound, exports);
}

function openExports(filter) {
  const file = (name) => {
    const href = address(`events/exports/${name}`, apiQuery(filter));
    return downloadLink("a.button", { href, "aria-label": `Download ${name}` }, "CSV");
  };
  openDialog(
    "Export",
    el(
      "ul.stack",
      {},
      exportRow("Events", "All that the filters let through", file("events.csv")),
      exportRow("Verdicts", "Their verdicts, as a labels.csv for bipoco evaluate", file("labels.csv")),
    ),
  );
}
