// Start the page: ask for the key if one is set, then show the view that the address names.

import { ApiError, RETRY_MS, address, isTemporary, listAll, request, sleep } from "./api.js";
import { showBaselines } from "./baselines/view.js";
import { showCameras } from "./cameras/view.js";
import { watchOpenFalls } from "./events/open-falls.js";
import { showEvents } from "./events/view.js";
import { loadKinds } from "./kinds.js";
import { showLibrary } from "./library/view.js";
import { currentPlace, dropEarlierVisitsQuery, followAddress, link, showAddress } from "./navigation.js";
import { showAudit } from "./report/audit.js";
import { showReport } from "./report/view.js";
import { showJob } from "./review/view.js";
import { watchService } from "./service-status.js";
import { session } from "./session.js";
import { account, signInForm } from "./sign-in.js";
import { el, fill, onResize } from "./ui/dom.js";
import { themeButton } from "./ui/theme.js";
import { emptyState, toast } from "./ui/widgets.js";

/** Each `show` takes the element to fill, the place in the address, and a signal for when it is left. */
const SECTIONS = {
  events: { tab: "events", show: showEvents, noun: "event" },
  cameras: { tab: "cameras", show: showCameras, noun: "camera" },
  report: { tab: "report", show: showReport },
  audit: { tab: "report", show: showAudit },
  clips: { tab: "clips", show: showLibrary },
  jobs: { tab: "clips", show: showJob, noun: "clip" },
  baselines: { tab: "baselines", show: showBaselines },
};

const view = document.getElementById("view");
let viewLifetime = new AbortController();

function leaveView() {
  viewLifetime.abort();
  viewLifetime = new AbortController();
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  document.title = "BiPOCO";
  return viewLifetime.signal;
}

function askForKey() {
  leaveView();
  fill(document.getElementById("toasts"));
  fill(view, signInForm(route)).querySelector("input").focus();
}

function route() {
  dropEarlierVisitsQuery();
  fill(view).focus({ preventScroll: true });
  scrollTo(0, 0);
  return showPlace();
}

async function showPlace() {
  const signal = leaveView();
  let section;
  try {
    if (!session.access) {
      const access = await request(address("session"), { signal });
      if (access.key_required && !access.authenticated) return askForKey();
      await loadKinds(signal);
      session.start(access);
    }
    if (!Object.hasOwn(SECTIONS, currentPlace().section)) showAddress(link(await homeSection(signal)));
    const place = currentPlace();
    section = SECTIONS[place.section];
    for (const tab of document.querySelectorAll("nav [data-section]"))
      tab.ariaCurrent = tab.dataset.section === section.tab ? "page" : null;
    await section.show(view, place, signal);
  } catch (error) {
    if (signal.aborted) return;
    showFailure(error, section);
    if (!(error instanceof ApiError)) throw error;
  }
}

/** Whoever watches cameras starts at the desk, and whoever only uploads starts at the drop zone. */
async function homeSection(signal) {
  const { cameras } = await listAll(["cameras"], signal);
  return cameras.some(({ url }) => url) || !session.canChange ? "events" : "clips";
}

async function showFailure(error, section) {
  const signal = leaveView();
  const show = (...state) => fill(view, el("div.page.card", {}, emptyState(...state)));
  if (error.status === 404 && section?.noun) {
    const back = el("a.button", { href: link(section.tab) }, `Back to ${section.tab}`);
    return show(
      "film",
      `This ${section.noun} isn’t here`,
      "It was deleted, or it belongs to another key.",
      back,
    );
  }
  const retry = isTemporary(error)
    ? el("p", {}, "Trying again…")
    : el("button.button", { onclick: route }, "Try again");
  show("warning", "This page couldn’t be loaded", error.message, retry);
  if (!isTemporary(error)) return;
  await sleep(RETRY_MS, signal);
  showPlace();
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

history.scrollRestoration = "manual";
fill(document.getElementById("tools"), themeButton(), account());
const banner = document.getElementById("open-falls");
onResize(banner, () => document.body.style.setProperty("--banner-height", `${banner.offsetHeight}px`));
session.addEventListener("started", () => watchOpenFalls(banner));
session.addEventListener("ended", askForKey);
followAddress(route);
watchService(document.getElementById("service-status"));
route();
