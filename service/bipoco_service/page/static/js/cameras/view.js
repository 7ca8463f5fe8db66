// One camera: its picture with the ignore areas, its settings, and what it has learned.

import { ApiError, cameraAddress, listAll, poll, remove, request } from "../api.js";
import { link } from "../navigation.js";
import { session } from "../session.js";
import { confirmDeletion, openForm } from "../ui/dialogs.js";
import { el, fill, whenChanged } from "../ui/dom.js";
import { iconButton, notice, toast, viewHeader } from "../ui/widgets.js";
import { AreaEditor, turned } from "./area-editor.js";
import { showCameraGrid } from "./grid.js";
import { lessonList } from "./lessons.js";
import { settingsFields } from "./settings.js";
import { describeStatus, isStreaming, statusBadge } from "./status.js";
import { cameraStill } from "./still.js";

const STATUS_EVERY_MS = 700;
const STILL_EVERY_MS = 1500;
const LESSONS_EVERY_MS = 10_000;
const STILL_WIDTH = 1280;

export async function showCameras(view, { id: name }, signal) {
  if (!name) return showCameraGrid(view, signal);
  let camera = await request(cameraAddress(name), { signal });
  const [still, lessons] = [cameraStill(STILL_WIDTH, signal), lessonList(name, signal)];
  const [{ profiles }] = await Promise.all([listAll(["profiles"], signal), lessons.refresh()]);
  const editor = new AreaEditor(session.canChange);
  const [badge, details, warnings] = [el("span"), el("span.number"), el("div.stack.tight")];

  const showState = whenChanged((state, texts) => {
    fill(badge, statusBadge(camera));
    fill(warnings, texts.map(notice)).hidden = texts.length === 0;
    still.refresh(camera);
  });
  function show(latest) {
    camera = latest;
    const { state, reason, warning } = camera.status;
    details.textContent = describeStatus(camera);
    showState(state, [state === "slow" && reason, warning].filter(Boolean), reason);
  }

  const form = settingsForm(camera, profiles, editor, (saved) => {
    show(saved);
    still.refresh(saved);
  });
  still.element.append(lessons.layer, editor.layer);
  document.title = `${name} · BiPOCO`;
  const header = viewHeader(
    { section: "cameras", hash: link("cameras") },
    name,
    el("span.row", {}, badge, details),
    el("a.button", { href: link("events", null, { camera: name }) }, "Events"),
    session.canChange && iconButton("trash", "Delete this camera", () => confirmCameraDeletion(name)),
  );
  const picture = el(
    "section.card.camera-picture",
    { "aria-label": "Picture" },
    el("div", {}, still.element),
    editor.tools,
  );
  fill(
    view,
    el("div.desk.stack", {}, header, warnings, el("div.camera-layout", {}, picture, form, lessons.element)),
  );
  show(camera);
  await Promise.all([
    poll(STATUS_EVERY_MS, async () => show(await request(cameraAddress(name), { signal })), signal),
    poll(STILL_EVERY_MS, () => isStreaming(camera) && still.refresh(camera), signal),
    poll(LESSONS_EVERY_MS, lessons.refresh, signal),
  ]);
}

function settingsForm(camera, profiles, editor, onSaved) {
  const fieldset = el("fieldset.stack", { disabled: !session.canChange });
  const problem = el("p.error-text", { role: "alert", hidden: true });
  const discard = el("button.button", { type: "button", onclick: () => reset(camera) }, "Discard");
  const footer = el(
    "footer.row.unsaved",
    {},
    el("span.grow", {}, "Unsaved changes"),
    discard,
    el("button.button.primary", {}, "Save"),
  );
  let fields, saved;
  const read = () => ({ ...fields.read(), ignore: editor.areas });
  const showChanges = () => (footer.hidden = JSON.stringify(read()) === JSON.stringify(saved));

  function reset(latest) {
    camera = latest;
    fields = settingsFields(camera, profiles);
    fill(fieldset, fields.elements);
    editor.setAreas(camera.ignore);
    saved = structuredClone(read());
    problem.hidden = footer.hidden = true;
  }

  async function save() {
    // Only what was changed here, so that a colleague's other changes stay.
    const changes = Object.entries(read()).filter(
      ([name, value]) => JSON.stringify(value) !== JSON.stringify(saved[name]),
    );
    const json = { ...(await request(cameraAddress(camera.name))), ...Object.fromEntries(changes) };
    json.ignore = turned(json.ignore, read().rotate - saved.rotate);
    reset(await request(cameraAddress(camera.name), { method: "PUT", json }));
    onSaved(camera);
    toast("Saved.");
  }

  async function onsubmit(event) {
    event.preventDefault();
    if (read().privacy && !saved.privacy) return confirmPrivacy(camera.name, save);
    try {
      await save();
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      Object.assign(problem, { textContent: error.message, hidden: false }).scrollIntoView({
        block: "center",
      });
    }
  }

  editor.addEventListener("change", showChanges);
  reset(camera);
  const attributes = { "aria-label": "Settings", onsubmit, oninput: showChanges };
  return el(
    "form.card.padded.stack.camera-settings",
    attributes,
    el("h2", {}, "Settings"),
    fieldset,
    problem,
    footer,
  );
}

function confirmPrivacy(name, submit) {
  const consequence = `The snapshots, clips and uploaded videos that “${name}” has so far are erased. This can’t be undone.`;
  const content = el("p.muted", {}, consequence);
  openForm({ title: "Keep only skeletons?", content, action: "Erase pictures", isDestructive: true, submit });
}

function confirmCameraDeletion(name) {
  const withEvents = el("input", { type: "checkbox" });
  async function submit() {
    await remove(cameraAddress(name, "", { erase_events: withEvents.checked || null }));
    location.hash = link("cameras");
  }
  confirmDeletion(
    "Delete this camera?",
    `“${name}” is no longer watched, and its settings and lessons go. Its uploads stay.`,
    submit,
    el("label.row", {}, withEvents, "Also erase its live events and their pictures"),
  );
}
