// Teach the service what is normal: a camera profile from scored clips, a prototype from examples.

import { address, request } from "../api.js";
import * as format from "../format.js";
import { uploads } from "../library/uploads.js";
import { openDialog, openForm } from "../ui/dialogs.js";
import { el } from "../ui/dom.js";
import { field, notice, toast } from "../ui/widgets.js";

export function openProfileForm(selected, onCreated) {
  const jobs = selected.filter((job) => job.kind === "score" && job.status === "succeeded" && !job.prototype);
  if (jobs.length === 0) return toast("A profile needs clips of people whose analysis has finished.");
  const seconds = jobs.reduce((sum, { result }) => sum + result.video.duration_s, 0);
  const footage = `${format.counted(jobs.length, "clip")} (${format.duration(seconds)})`;
  const leftOut = selected.length - jobs.length;
  const withEvents = jobs.filter(({ result }) => result.event_count > 0).length;
  const name = nameInput("Front gate");
  const rate = el("input", { type: "number", min: 0.01, max: 3600, step: "any", value: 1, required: true });

  openForm({
    title: "Make a camera profile",
    content: [
      el(
        "p.muted",
        {},
        `Learns where, how large and which way people usually move from ${footage} of one camera.`,
      ),
      leftOut > 0 && notice(`Leaving out ${leftOut} that didn’t finish or used a prototype.`),
      withEvents > 0 &&
        notice(
          `There are events in ${format.counted(withEvents, "clip")}. Use only normal footage, or real events may be missed later.`,
        ),
      field("Name", name),
      field("False alarms per hour", rate, "Allow more to catch fainter events."),
    ],
    action: "Make profile",
    async submit() {
      const json = {
        name: name.value.trim(),
        jobs: jobs.map(({ id }) => id),
        false_alarms_per_hour: rate.valueAsNumber,
      };
      const { summary } = await request(address("profiles"), { method: "POST", json });
      await onCreated();
      const advice = el("p.muted", {}, "Choose it under “Compare with” when you upload.");
      openDialog(`“${json.name}” is ready`, advice, ...summary.warnings.map(notice));
    },
  });
}

export function openPrototypeForm() {
  const name = nameInput("Bottling line");
  const examples = el("input", { type: "file", multiple: true, required: true });
  const [start, end] = [0, 1].map(() =>
    el("input", { type: "number", step: "any", placeholder: "Automatic" }),
  );
  const stretch = el("div.row", {}, field("From second", start), field("To second", end));
  openForm({
    title: "Learn a motion prototype",
    content: [
      el("p.muted", {}, "Show it a repeated motion going as it should. About three examples are enough."),
      field("Name", name),
      field("Examples", examples, "Video, CSV (track, time_s, x, y and optionally z) or Qualisys TSV."),
      el(
        "div.stack.tight",
        {},
        stretch,
        el("p.muted.small", {}, "The motion to learn, in the first example. By default, one cycle is found."),
      ),
    ],
    action: "Upload and learn",
    submit() {
      if (Boolean(start.value) !== Boolean(end.value))
        throw new Error("Give both ends of the stretch, or neither.");
      uploads.addPrototype(name.value.trim(), [...examples.files], {
        start_s: start.value,
        end_s: end.value,
      });
      location.hash = "#/";
    },
  });
}

function nameInput(placeholder) {
  return el("input", { type: "text", required: true, pattern: ".*\\S.*", placeholder });
}
