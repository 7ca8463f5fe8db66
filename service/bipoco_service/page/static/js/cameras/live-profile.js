// Make a profile from what a live camera has seen, and have the camera use it.

import { address, cameraAddress, request, withdraw } from "../api.js";
import * as format from "../format.js";
import { openDialog, openForm } from "../ui/dialogs.js";
import { el } from "../ui/dom.js";
import { choice, field, nameInput, notice, progressBar } from "../ui/widgets.js";

const PERIODS = [
  [1, "The last hour"],
  [24, "The last 24 hours"],
  [168, "The last 7 days"],
];
const ADVICE =
  "Learns where and how people usually move in this view. Choose a time in which nothing unusual happened.";

/** `onCreated` gets the new profile, before the camera uses it. */
export function openLiveProfileForm(camera, onCreated) {
  const [name, hours, bar] = [nameInput(), choice(PERIODS, 24), progressBar()];
  name.value = camera;

  async function submit(signal) {
    bar.update(null, "Learning…");
    const json = { name: name.value.trim(), camera, hours: Number(hours.value) };
    // Not aborted by Cancel: only the answer tells which profile to take back.
    const profile = await request(address("profiles"), { method: "POST", json }).finally(bar.hide);
    if (signal.aborted) return withdraw(address(`profiles/${profile.id}`));
    onCreated(profile);
    const latest = await request(cameraAddress(camera));
    const headers = { "If-Match": `"${latest.revision}"` };
    await request(cameraAddress(camera), {
      method: "PUT",
      json: { ...latest, profile: profile.id },
      headers,
    });
    const { footage_s, warnings } = profile.summary;
    const outcome = el("p.muted", {}, `It was learned from ${format.duration(footage_s)} of footage.`);
    openDialog(`“${camera}” now uses its new profile`, outcome, ...warnings.map(notice));
  }

  openForm({
    title: "Learn what is normal here",
    content: [
      el("p.muted", {}, ADVICE),
      field("Learn from", hours),
      field("Profile name", name),
      bar.element,
    ],
    action: "Learn",
    submit,
  });
}
