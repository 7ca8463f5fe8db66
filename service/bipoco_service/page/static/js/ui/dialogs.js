// Modal dialogs. The browser traps the focus, closes them on Escape and gives the focus back.

import { inPageWords } from "../wording.js";
import { el } from "./dom.js";
import { iconButton } from "./widgets.js";

export function openDialog(title, ...content) {
  const close = iconButton("close", "Close", () => dialog.close());
  const dialog = el(
    "dialog",
    { "aria-label": title, closedby: "any", onclose: () => dialog.remove() },
    el("div.stack", {}, el("header.row", {}, el("h2.grow", {}, title), close), content),
  );
  document.body.appendChild(dialog).showModal();
  return dialog;
}

/**
 * A form that stays open, and shows why, when `submit(signal, cancelButton)` fails.
 * Closing the form aborts the signal.
 */
export function openForm({ title, content, action, isDestructive = false, submit }) {
  const lifetime = new AbortController();
  const fields = el("fieldset.stack", {}, content);
  const problem = el("p.error-text", { role: "alert", hidden: true });
  const confirm = el(isDestructive ? "button.button.danger" : "button.button.primary", {}, action);
  const cancel = el("button.button", { type: "button", onclick: () => dialog.close() }, "Cancel");
  async function onsubmit(event) {
    event.preventDefault();
    problem.hidden = confirm.disabled = fields.disabled = true;
    try {
      await submit(lifetime.signal, cancel);
      dialog.close();
    } catch (error) {
      problem.textContent = inPageWords(error.message);
      problem.hidden = confirm.disabled = fields.disabled = false;
      problem.scrollIntoView({ block: "nearest" });
    }
  }
  const form = el("form.stack", { onsubmit }, fields, problem, el("footer.row", {}, cancel, confirm));
  const dialog = openDialog(title, form);
  // A stray click beside the form shouldn't cost what was typed, or stop its work.
  dialog.setAttribute("closedby", "closerequest");
  dialog.addEventListener("close", () => lifetime.abort());
  (form.querySelector("input:not([type=checkbox]), select") ?? cancel).focus();
  return dialog;
}

/** Resolves with whether the user went on. */
export function confirmed(title, consequence, action) {
  return new Promise((resolve) => {
    const content = el("p.muted", {}, consequence);
    const dialog = openForm({ title, content, action, isDestructive: true, submit: () => resolve(true) });
    dialog.addEventListener("close", () => resolve(false));
  });
}

export function confirmDeletion(title, consequence, submit, ...more) {
  const content = [el("p.muted", {}, consequence), more];
  openForm({ title, content, action: "Delete", isDestructive: true, submit });
}
