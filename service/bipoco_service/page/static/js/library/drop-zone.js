// Choose or drop files, and say how to score them.

import { baselineOptions } from "../baselines/labels.js";
import { pictureOptions } from "../picture-options.js";
import { el, fill, whenChanged } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { field } from "../ui/widgets.js";
import { droppedFiles, named } from "./dropped-files.js";
import { uploads } from "./uploads.js";

export function dropZone(signal) {
  const [camera, baseline] = ["camera", "baseline"].map(lastingChoice);
  const picture = pictureOptions();
  const fps = el("input", { type: "number", min: 0.01, max: 1000, step: "any", placeholder: "Auto" });
  const size = el("input", { type: "text", pattern: "\\d+x\\d+", placeholder: "856x480" });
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
  // These describe particular files, so they would spoil the next ones if they stayed set.
  const corrections = el(
    "form.corrections",
    { onsubmit: (event) => event.preventDefault() },
    picture.fields,
    field("Frame rate", fps, "If the file has none."),
    field("Picture size", size, "For track files."),
  );
  const options = el(
    "div.upload-options",
    {},
    el(
      "div.field-row",
      {},
      field("Camera", camera.select, "Its rules apply."),
      field("Compare with", baseline.select, "What counts as normal."),
    ),
    corrections,
  );

  function send(files) {
    if (files.length === 0 || !corrections.reportValidity()) return;
    const { aspect, rotate } = picture.read();
    uploads.add(files, {
      ...Object.fromEntries(new URLSearchParams(baseline.select.value)),
      camera: camera.select.value,
      aspect,
      rotate: rotate || null,
      raw_fps: fps.value,
      size: size.value,
    });
    corrections.reset();
  }

  function pick() {
    send([...picker.files].map((file) => named(file)));
    picker.value = "";
  }

  let choices;
  function showChoices() {
    const group = (label, kind, items) => [
      label,
      baselineOptions(items).map(([id, text]) => [`${kind}=${id}`, text]),
    ];
    camera.show("None", [["Cameras", choices.cameras.map(({ name }) => [name, name])]]);
    const hasOwnProfile = choices.cameras.find(({ name }) => name === camera.select.value)?.profile;
    baseline.show(hasOwnProfile ? "The camera’s profile" : "Ordinary walking", [
      group("Camera profiles", "profile", choices.profiles),
      group("Motion prototypes", "prototype", choices.prototypes),
    ]);
  }
  camera.select.addEventListener("change", showChoices);

  // The whole window takes the drop; the zone only shows where it will go.
  const highlight = (isOn) => target.classList.toggle("active", isOn);
  async function onDrop(event) {
    highlight(false);
    const files = await droppedFiles(event.dataTransfer);
    signal.throwIfAborted();
    send(files);
  }
  addEventListener("dragover", (event) => highlight(event.dataTransfer.types.includes("Files")), { signal });
  addEventListener("dragleave", (event) => event.relatedTarget || highlight(false), { signal });
  addEventListener("drop", onDrop, { signal });

  return {
    element: el("section.card.drop-zone", { "aria-label": "Upload" }, target, options),
    setChoices(lists) {
      choices = lists;
      showChoices();
    },
  };
}

/** A select that keeps its value until sign-out, since a camera's clips tend to come in several batches. */
function lastingChoice(name) {
  const key = `bipoco.upload.${name}`;
  const select = el("select", { onchange: () => sessionStorage.setItem(key, select.value) });
  const option = ([value, label]) => el("option", { value }, label);
  const group = ([label, pairs]) => pairs.length > 0 && el("optgroup", { label }, pairs.map(option));
  const show = whenChanged((none, groups) => {
    fill(select, option(["", none]), groups.map(group)).value = sessionStorage.getItem(key);
    if (select.selectedIndex < 0) select.value = "";
  });
  return { select, show };
}
