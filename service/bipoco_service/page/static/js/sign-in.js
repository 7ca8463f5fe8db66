// Trade the key for a cookie. The page keeps no copy of the key.

import { address, request } from "./api.js";
import { el } from "./ui/dom.js";
import { field } from "./ui/widgets.js";

export function signInForm(onSignedIn) {
  const key = el("input", { type: "password", autocomplete: "current-password", required: true });
  const problem = el("p.error-text", { role: "alert", hidden: true });

  async function onsubmit(event) {
    event.preventDefault();
    try {
      const headers = new Headers({ Authorization: `Bearer ${key.value.trim()}` });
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
    field("API key", key),
    problem,
    el("button.button.primary", {}, "Sign in"),
  );
}
