// Start the page: ask for the key if one is set, then show the view that the address names.

import { ApiError, address, request, session } from "./api.js";
import { showBaselines } from "./baselines/view.js";
import { showLibrary } from "./library/view.js";
import { showJob } from "./review/view.js";
import { watchService } from "./service-status.js";
import { signInForm } from "./sign-in.js";
import { el, fill } from "./ui/dom.js";
import { themeButton } from "./ui/theme.js";
import { emptyState, iconButton, toast } from "./ui/widgets.js";

const view = document.getElementById("view");
const signOut = iconButton("signOut", "Sign out", async () => {
  await request(address("session"), { method: "DELETE" });
  location.reload();
});
let viewLifetime = new AbortController();

function leaveView() {
  viewLifetime.abort();
  viewLifetime = new AbortController();
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  document.title = "BiPOCO";
  return viewLifetime.signal;
}

function askForKey() {
  if (view.querySelector(".sign-in")) return;
  leaveView();
  signOut.hidden = true;
  fill(view, signInForm(route)).querySelector("input").focus();
}

async function route() {
  const signal = leaveView();
  fill(view).focus({ preventScroll: true });
  const [path, query] = location.hash.slice(2).split("?");
  const [section, id] = path.split("/");
  for (const link of document.querySelectorAll("nav [data-section]")) {
    link.ariaCurrent = link.dataset.section === (section === "baselines" ? section : "clips") ? "page" : null;
  }
  try {
    const access = await request(address("session"), { signal });
    if (access.key_required && !access.authenticated) return askForKey();
    signOut.hidden = !access.key_required;
    if (section === "jobs" && id) await showJob(view, id, new URLSearchParams(query), signal);
    else if (section === "baselines") await showBaselines(view, signal);
    else await showLibrary(view, signal);
  } catch (error) {
    if (signal.aborted) return;
    showFailure(error);
    if (!(error instanceof ApiError)) throw error;
  }
}

function showFailure(error) {
  leaveView();
  const toClips = el("a.button", { href: "#/" }, "Back to clips");
  const retry = el("button.button", { onclick: route }, "Try again");
  const state =
    error.status === 404
      ? emptyState("film", "This clip isn’t here", "It was deleted, or it belongs to another key.", toClips)
      : emptyState("warning", "This page couldn’t be loaded", error.message, retry);
  fill(view, el("div.page.card", {}, state));
}

// Actions need no error handling of their own: a refusal is shown, and leaving a view is no error.
addEventListener("unhandledrejection", (event) => {
  if (event.reason instanceof ApiError) toast(event.reason.message);
  else if (event.reason?.name !== "AbortError") return;
  event.preventDefault();
});

// A file dropped beside a drop zone would replace the page, and end any uploads with it.
for (const type of ["dragover", "drop"]) {
  addEventListener(type, (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
}

signOut.hidden = true;
fill(document.getElementById("tools"), themeButton(), signOut);
session.addEventListener("unauthorized", askForKey);
addEventListener("hashchange", route);
watchService(document.getElementById("service-status"));
route();
