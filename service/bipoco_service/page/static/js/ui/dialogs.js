// Modal dialogs. The browser traps the focus, closes them on Escape and gives the focus back.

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

/** A form that stays open, and shows why, when `submit` fails. */
export function openForm({ title, content, action, isDestructive = false, submit }) {
  const problem = el("p.error-text", { role: "alert", hidden: true });
  const confirm = el(isDestructive ? "button.button.danger" : "button.button.primary", {}, action);
  const cancel = el("button.button", { type: "button", onclick: () => dialog.close() }, "Cancel");
  async function onsubmit(event) {
    event.preventDefault();
    confirm.disabled = true;
    try {
      await submit();
      dialog.close();
    } catch (error) {
      Object.assign(problem, { textContent: error.message, hidden: false });
      confirm.disabled = false;
    }
  }
  const form = el("form.stack", { onsubmit }, content, problem, el("footer.row", {}, cancel, confirm));
  const dialog = openDialog(title, form);
  (form.querySelector("input") ?? cancel).focus();
}

export function confirmDeletion(title, consequence, submit) {
  const content = el("p.muted", {}, consequence);
  openForm({ title, content, action: "Delete", isDestructive: true, submit });
}
