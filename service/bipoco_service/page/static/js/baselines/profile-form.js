// Teach the service what is normal for a camera, from scored clips.

import { address, hasScoredPeople, request, withdraw } from "../api.js";
import * as format from "../format.js";
import { openDialog, openForm } from "../ui/dialogs.js";
import { el } from "../ui/dom.js";
import { field, nameInput, notice, progressBar, toast } from "../ui/widgets.js";

export function openProfileForm(selected, onCreated) {
  const jobs = selected.filter(hasScoredPeople);
  if (jobs.length === 0) return toast("A profile needs clips of people whose analysis has finished.");
  const seconds = jobs.reduce((sum, { result }) => sum + result.video.duration_s, 0);
  const footage = `${format.counted(jobs.length, "clip")} (${format.duration(seconds)})`;
  const leftOut = selected.length - jobs.length;
  const withEvents = jobs.filter(({ result }) => result.event_count > 0).length;
  const name = nameInput("Front gate");
  const rate = el("input", { type: "number", min: 0.01, max: 3600, step: "any", value: 1, required: true });
  const bar = progressBar();

  async function submit(signal) {
    const json = {
      name: name.value.trim(),
      jobs: jobs.map(({ id }) => id),
      false_alarms_per_hour: rate.valueAsNumber,
    };
    bar.update(null, "Learning…");
    // Not aborted by Cancel: only the answer tells which profile to take back.
    const profile = await request(address("profiles"), { method: "POST", json }).finally(bar.hide);
    if (signal.aborted) return withdraw(address(`profiles/${profile.id}`));
    const advice = el("p.muted", {}, "Choose it under “Compare with” when you upload, or for a camera.");
    openDialog(`“${json.name}” is ready`, advice, ...profile.summary.warnings.map(notice));
    onCreated();
  }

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
      bar.element,
    ],
    action: "Make profile",
    submit,
  });
}
