// Trade the key for a cookie. The page keeps no copy of the key.

import { address, request } from "./api.js";
import * as format from "./format.js";
import { uploads } from "./library/uploads.js";
import { confirmLeaving } from "./navigation.js";
import { session } from "./session.js";
import { el, fill } from "./ui/dom.js";
import { field, iconButton, notice } from "./ui/widgets.js";

/** Who is signed in, and the way out. */
export function account() {
  const element = el("div.account.row");
  const signOut = async () => {
    await request(address("session"), { method: "DELETE" });
    uploads.remove(...uploads.items);
    session.endInEveryTab();
  };
  const askFirst = () =>
    confirmLeaving(
      signOut,
      uploads.waiting > 0 && `${format.counted(uploads.waiting, "file")} won’t be uploaded.`,
    );
  session.addEventListener("ended", () => fill(element));
  session.addEventListener("started", () => {
    const { key_required, person } = session.access;
    if (!key_required) return;
    fill(
      element,
      el("span.truncate", { title: `Signed in as ${person}` }, person),
      !session.canChange && el("span.badge", {}, "Viewer"),
      iconButton("signOut", "Sign out", askFirst),
    );
  });
  return element;
}

export function signInForm(onSignedIn) {
  const key = el("input", { type: "password", autocomplete: "current-password", required: true });
  const problem = el("p.error-text", { role: "alert", hidden: true });

  async function onsubmit(event) {
    event.preventDefault();
    try {
      const headers = Object.fromEntries(new Headers({ Authorization: `Bearer ${key.value.trim()}` }));
      await request(address("session"), { method: "POST", headers });
      onSignedIn();
    } catch (error) {
      // A TypeError means that the text can't travel in a header, so it is no key either.
      const isWrongKey = error.status === 401 || error instanceof TypeError;
      problem.textContent = isWrongKey ? "That key wasn’t accepted." : error.message;
      problem.hidden = false;
      key.select();
    }
  }

  return el(
    "form.sign-in.card.stack",
    { onsubmit },
    el("h1", {}, "Sign in"),
    el("p.muted", {}, "This service needs a key. Whoever runs it can give you one."),
    uploads.stopped > 0 &&
      notice(
        `The sign-in ended before ${format.counted(uploads.stopped, "file")} could be uploaded. Sign in again to go on.`,
      ),
    field("API key", key),
    problem,
    el("button.button.primary", {}, "Sign in"),
  );
}
