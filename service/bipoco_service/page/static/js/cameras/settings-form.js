// Saving a camera's settings, without losing this screen's work or a colleague's.

import { ApiError, cameraAddress, request } from "../api.js";
import { guardUnsaved } from "../navigation.js";
import { session } from "../session.js";
import { confirmed } from "../ui/dialogs.js";
import { el, fill } from "../ui/dom.js";
import { toast } from "../ui/widgets.js";
import { labelOf } from "../wording.js";
import { isSame, merge } from "./merging.js";
import { settingsFields } from "./settings.js";

const UNFINISHED = "An outline has fewer than three corners. Finish it, or press Done to drop it.";

/** `choices` has the profiles and receivers. `follow(camera)` shows a colleague's save if nothing is changed here. */
export function settingsForm(camera, choices, editor, onSaved, signal) {
  const fieldset = el("fieldset.stack", { disabled: !session.canChange });
  const problem = el("p.error-text", { role: "alert", hidden: true });
  const discard = el("button.button", { type: "button", onclick: () => reset(newest) }, "Discard");
  const saveButton = el("button.button.primary", {}, "Save");
  const footer = el("footer.row.unsaved", {}, el("span.grow", {}, "Unsaved changes"), discard, saveButton);
  let fields, before, newest;
  const read = () => ({ ...fields.read(), ...editor.read() });
  const hasChanges = () => editor.isUnfinished || !isSame(read(), before);

  function showChanges() {
    fields.followZones(editor.read().zones);
    footer.hidden = !hasChanges();
  }

  function reset(latest) {
    newest = camera = latest;
    fields = settingsFields(camera, choices);
    fill(fieldset, fields.elements);
    editor.show(camera);
    fields.followZones(camera.zones, { isSaved: true });
    before = read();
    problem.hidden = footer.hidden = true;
  }

  async function mayGoOn(mine) {
    const watchesNothing = ({ kinds, zones }) => kinds?.length === 0 && zones.length === 0;
    const watchesFalls = ({ kinds }) => kinds?.includes("fall") ?? true;
    if (watchesNothing(mine) && !watchesNothing(before)) {
      const text = "No kind is ticked, so this camera will raise no events at all, not even falls.";
      if (!(await confirmed("Watch for nothing?", text, "Save anyway"))) return false;
    } else if (watchesFalls(before) && !watchesFalls(mine)) {
      if (
        !(await confirmed("Stop watching for falls?", "Nobody will be told of a fall here.", "Save anyway"))
      )
        return false;
    }
    const erased = `The snapshots, clips and uploaded videos that “${camera.name}” has so far are erased. This can’t be undone.`;
    return !mine.privacy || before.privacy || confirmed("Keep only skeletons?", erased, "Erase pictures");
  }

  async function save(mine) {
    const url = cameraAddress(camera.name);
    for (let latest = camera; ; latest = await request(url)) {
      const { settings: json, clashes } = merge(before, mine, camera, latest);
      if (clashes.length > 0 && !(await confirmClash(clashes))) return;
      try {
        reset(await request(url, { method: "PUT", json, headers: { "If-Match": `"${latest.revision}"` } }));
        break;
      } catch (error) {
        if (error.status !== 412) throw error;
      }
    }
    onSaved(camera);
    toast("Saved.");
  }

  function showProblem(text) {
    Object.assign(problem, { textContent: text, hidden: false }).scrollIntoView({ block: "center" });
  }

  async function onsubmit(event) {
    event.preventDefault();
    if (editor.isUnfinished) return showProblem(UNFINISHED);
    saveButton.disabled = true;
    try {
      if (await mayGoOn(read())) await save(read());
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      showProblem(error.message);
    } finally {
      saveButton.disabled = false;
    }
  }

  editor.addEventListener("change", showChanges);
  guardUnsaved(() => hasChanges() && `The changes to “${camera.name}” aren’t saved.`, signal);
  reset(camera);
  const attributes = { "aria-label": "Settings", onsubmit, oninput: showChanges };
  const heading = el("h2", {}, "Settings");
  return {
    element: el("form.card.padded.stack.camera-settings", attributes, heading, fieldset, problem, footer),
    discard: () => reset(camera),
    follow(latest) {
      newest = latest;
      if (latest.revision !== camera.revision && !hasChanges() && !editor.isDrawing) reset(latest);
    },
  };
}

function confirmClash(names) {
  const hasAreas = names.some((name) => ["ignore", "zones"].includes(name));
  const text =
    `Since you began, they changed this too: ${names.map(labelOf).join(", ")}. ` +
    (hasAreas
      ? "Saving keeps their areas and yours. Where you both changed one thing, yours counts."
      : "Saving replaces theirs with yours.");
  return confirmed("Someone else saved this camera", text, hasAreas ? "Save both" : "Save mine");
}
