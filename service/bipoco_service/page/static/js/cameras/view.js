// One camera: its picture with its zones and ignore areas, its settings, and what it has learned.

import { cameraAddress, listAll, poll, remove, request } from "../api.js";
import { link } from "../navigation.js";
import { session } from "../session.js";
import { confirmDeletion } from "../ui/dialogs.js";
import { el, fill, whenChanged } from "../ui/dom.js";
import { compactButton, iconButton, viewHeader } from "../ui/widgets.js";
import { AreaEditor } from "./area-editor.js";
import { showCameraGrid } from "./grid.js";
import { lessonList } from "./lessons.js";
import { openLiveProfileForm } from "./live-profile.js";
import { settingsForm } from "./settings-form.js";
import { describeStatus, isStreaming, statusBadge } from "./status.js";
import { cameraStill } from "./still.js";
import { troubleNotices, troublesOf } from "./troubles.js";

const STATUS_EVERY_MS = 700;
const STILL_EVERY_MS = 1500;
const LESSONS_EVERY_MS = 10_000;
const STILL_WIDTH = 1280;

export async function showCameras(view, { id: name }, signal) {
  if (!name) return showCameraGrid(view, signal);
  let camera = await request(cameraAddress(name), { signal });
  const [still, lessons] = [cameraStill(STILL_WIDTH, signal), lessonList(name, signal)];
  const [choices] = await Promise.all([listAll(["profiles", "alerts"], signal), lessons.refresh()]);
  const editor = new AreaEditor(session.canChange);
  const [badge, details, warnings] = [el("span"), el("span.number"), el("div.stack.tight")];

  const learn = compactButton("wave", "Learn what is normal", () =>
    openLiveProfileForm(name, (profile) => choices.profiles.unshift(profile)),
  );

  const showState = whenChanged((troubles) => {
    fill(badge, statusBadge(camera));
    fill(warnings, troubleNotices(name, troubles, show)).hidden = !warnings.firstChild;
    still.refresh(camera);
  });
  function show(latest) {
    camera = latest;
    details.textContent = describeStatus(camera);
    showState(troublesOf(camera), camera.status.state, camera.status.reason);
    learn.hidden = !camera.url;
    form.follow(camera);
  }

  async function refresh() {
    const asked = camera;
    const latest = await request(cameraAddress(name), { signal });
    // An answer that a save has overtaken would put the old settings back in the form.
    if (camera === asked) show(latest);
  }

  function onSaved(saved) {
    show(saved);
    still.refresh(saved);
    lessons.refresh();
  }

  const form = settingsForm(camera, choices, editor, onSaved, signal);
  still.element.append(lessons.layer, editor.layer);
  document.title = `${name} · BiPOCO`;
  const header = viewHeader(
    { section: "cameras", hash: link("cameras") },
    name,
    el("span.row", {}, badge, details),
    session.canChange && learn,
    el("a.button", { href: link("events", null, { camera: name }) }, "Events"),
    session.canChange &&
      iconButton("trash", "Delete this camera", () => confirmCameraDeletion(name, form.discard)),
  );
  const picture = el(
    "section.card.camera-picture",
    { "aria-label": "Picture" },
    el("div", {}, still.element),
    editor.tools,
  );
  fill(
    view,
    el(
      "div.desk.stack",
      {},
      header,
      warnings,
      el("div.camera-layout", {}, picture, form.element, lessons.element),
    ),
  );
  show(camera);
  await Promise.all([
    poll(STATUS_EVERY_MS, refresh, signal),
    poll(STILL_EVERY_MS, () => isStreaming(camera) && still.refresh(camera), signal),
    poll(LESSONS_EVERY_MS, lessons.refresh, signal),
  ]);
}

function confirmCameraDeletion(name, onDeleted) {
  const withEvents = el("input", { type: "checkbox" });
  async function submit() {
    await remove(cameraAddress(name, "", { erase_events: withEvents.checked || null }));
    onDeleted();
    location.hash = link("cameras");
  }
  confirmDeletion(
    "Delete this camera?",
    `“${name}” is no longer watched, and its settings and lessons go. Its uploads stay.`,
    submit,
    el("label.row", {}, withEvents, "Also erase its live events and their pictures"),
  );
}
