// Learn a prototype. The form stays until it is learned, so that a refusal can be put right on the spot.

import { address, isActive, jobAddress, remove, upload, watchJob } from "../api.js";
import * as format from "../format.js";
import { describeProgress } from "../job-text.js";
import { openForm } from "../ui/dialogs.js";
import { el, fill } from "../ui/dom.js";
import { field, iconButton, nameInput, progressBar } from "../ui/widgets.js";

export function openPrototypeForm(onChange) {
  const name = nameInput("Bottling line");
  const picker = el("input", { type: "file", multiple: true, required: true, onchange: showExamples });
  const list = el("ul.stack.tight");
  const advice =
    "Only these stretches are learned. Leave them empty for the whole file. " +
    "They must show the motion at least three times, and nothing abnormal.";
  const stretches = el(
    "div.stack.tight",
    { hidden: true },
    el("h3", {}, "The motion to learn"),
    list,
    el("p.muted.small", {}, advice),
  );
  const bar = progressBar();
  let examples = [];

  function showExamples() {
    examples = [...picker.files].map(example);
    stretches.hidden = examples.length === 0;
    fill(
      list,
      examples.map(({ element }) => element),
    );
  }

  function send(signal) {
    const query = { name: name.value.trim(), stretch: examples.flatMap(({ read }) => read()) };
    const form = new FormData();
    for (const file of picker.files) form.append("file", file);
    const onProgress = (fraction) => bar.update(fraction, `Uploading ${format.progress(fraction)}`);
    onProgress(0);
    return upload(address("prototypes", query), form, { signal, onProgress });
  }

  async function submit(signal, cancelButton) {
    try {
      let job = await send(signal);
      cancelButton.textContent = "Close";
      onChange();
      for await (job of watchJob(job.id, signal)) {
        if (!isActive(job)) break;
        bar.update(job.progress, `${describeProgress(job)}. It goes on if you close this.`);
      }
      if (job.status !== "succeeded") await remove(jobAddress(job.id));
      onChange();
      if (job.status !== "succeeded") throw new Error(job.error ?? "Learning was cancelled.");
    } finally {
      bar.hide();
      cancelButton.textContent = "Cancel";
    }
  }

  const dialog = openForm({
    title: "Learn a motion prototype",
    content: [
      el("p.muted", {}, "Show it a repeated motion going as it should. About three examples are enough."),
      field("Name", name),
      field(
        "Examples",
        picker,
        "Choose or drop video, CSV (track, time_s, x, y and optionally z) or Qualisys TSV.",
      ),
      stretches,
      bar.element,
    ],
    action: "Upload and learn",
    submit,
  });
  dialog.addEventListener("drop", ({ dataTransfer: { files } }) => {
    if (files.length === 0 || picker.matches(":disabled")) return;
    picker.files = files;
    showExamples();
  });
}

/** One file's stretches. `read` gives each as N@START-END, where N counts the files from 1. */
function example(file, index) {
  const rows = el("div.stack.tight");
  const addRow = () => {
    const seconds = (placeholder) => el("input", { type: "number", step: "any", placeholder });
    rows.append(
      el("div.row", {}, field("From second", seconds("Start")), field("To second", seconds("End"))),
    );
  };
  const read = () =>
    [...rows.children].flatMap((row) => {
      const [start, end] = [...row.querySelectorAll("input")].map(({ value }) => value && Number(value));
      return start === "" && end === "" ? [] : `${index + 1}@${start}-${end}`;
    });
  const more = iconButton("plus", `Add a stretch of ${file.name}`, addRow);
  addRow();
  const element = el("li.example", {}, el("div.row", {}, el("span.grow", {}, file.name), more), rows);
  return { element, read };
}
