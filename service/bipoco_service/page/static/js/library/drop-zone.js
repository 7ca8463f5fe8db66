// Choose or drop files, and say what to compare them with.

import { el, fill } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { field } from "../ui/widgets.js";
import { uploads } from "./uploads.js";

/** Kept while the page is open, since a camera's clips tend to come in several batches. */
let chosenBaseline = "";

export function dropZone(signal) {
  const baseline = el("select", { onchange: () => (chosenBaseline = baseline.value) });
  const fps = el("input", { type: "number", min: 0.01, max: 1000, step: "any", placeholder: "Automatic" });
  const picker = el("input", { type: "file", multiple: true, hidden: true, onchange: pick });
  const target = el(
    "div.drop-target",
    {},
    icon("upload"),
    el("h2", {}, "Drop footage here"),
    el("p.muted", {}, "One clip, many, or a folder: MP4, AVI, MKV, H.265, raw streams and more."),
    el("button.button.primary", { onclick: () => picker.click() }, "Choose files"),
    picker,
  );
  const options = el(
    "div.upload-options",
    {},
    field("Compare with", baseline, "What counts as normal."),
    field("Frame rate", fps, "Only for raw streams."),
  );

  function send(files) {
    if (!fps.reportValidity()) return;
    const query = Object.fromEntries(new URLSearchParams(baseline.value));
    uploads.addClips(files, { ...query, fps: fps.value });
  }

  function pick() {
    send([...picker.files]);
    picker.value = "";
  }

  function setBaselines({ profiles, prototypes }) {
    const group = (label, kind, items) => {
      const option = ({ id, name }) => el("option", { value: new URLSearchParams({ [kind]: id }) }, name);
      return items.length > 0 && el("optgroup", { label }, items.map(option));
    };
    fill(
      baseline,
      el("option", { value: "" }, "Ordinary walking"),
      group("Camera profiles", "profile", profiles),
      group("Motion prototypes", "prototype", prototypes),
    );
    baseline.value = chosenBaseline;
    if (baseline.selectedIndex < 0) baseline.value = "";
  }

  // The whole window takes the drop; the zone only shows where it will go.
  const highlight = (isOn) => target.classList.toggle("active", isOn);
  addEventListener("dragover", (event) => highlight(event.dataTransfer.types.includes("Files")), { signal });
  addEventListener("dragleave", (event) => event.relatedTarget || highlight(false), { signal });
  addEventListener(
    "drop",
    async (event) => {
      highlight(false);
      send(await droppedFiles(event.dataTransfer));
    },
    { signal },
  );

  return { element: el("section.card.drop-zone", { "aria-label": "Upload" }, target, options), setBaselines };
}

async function droppedFiles(transfer) {
  const items = [...transfer.items].filter(({ kind }) => kind === "file");
  const found = items.map((item) => {
    const entry = item.webkitGetAsEntry();
    return entry?.isDirectory ? filesUnder(entry) : item.getAsFile();
  });
  return (await Promise.all(found))
    .flat()
    .sort((a, b) => a.name.localeCompare(b.name, [], { numeric: true }));
}

async function filesUnder(entry) {
  if (entry.isFile) return new Promise((resolve, reject) => entry.file(resolve, reject));
  const reader = entry.createReader();
  const children = [];
  for (let batch; (batch = await new Promise(reader.readEntries.bind(reader))).length;)
    children.push(...batch);
  const visible = children.filter(({ name }) => !name.startsWith("."));
  return (await Promise.all(visible.map(filesUnder))).flat();
}
