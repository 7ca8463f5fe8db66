// Every camera, with its status and a fresh still.

import { cameraAddress, listAll, poll, request } from "../api.js";
import { link } from "../navigation.js";
import { session } from "../session.js";
import { openForm } from "../ui/dialogs.js";
import { arrange, el, fill, whenChanged } from "../ui/dom.js";
import { oneAtATime } from "../ui/sharing.js";
import { compactButton, emptyState, field, nameInput } from "../ui/widgets.js";
import { inPageWords } from "../wording.js";
import { openReceivers } from "./receivers.js";
import { addressField } from "./settings.js";
import { describeStatus, statusBadge } from "./status.js";
import { cameraStill } from "./still.js";

const POLL_MS = 2000;
const STILL_WIDTH = 640;
const STILLS_AT_ONCE = 2;

export async function showCameraGrid(view, signal) {
  const list = el("ul.camera-tiles", { "aria-label": "Cameras" });
  const advice = "Add one by its RTSP address, and it is watched for falls, runs, rides and fights.";
  const empty = el("div.card", {}, emptyState("camera", "No cameras yet", session.canChange && advice));
  let tiles = new Map();

  async function refresh() {
    const { cameras } = await listAll(["cameras"], signal);
    tiles = new Map(cameras.map(({ name }) => [name, tiles.get(name) ?? cameraTile(name, signal)]));
    for (const camera of cameras) tiles.get(camera.name).update(camera);
    arrange(
      list,
      [...tiles.values()].map(({ element }) => element),
    );
    empty.hidden = cameras.length > 0;
  }

  /** Each still costs a worker some time, so only those in sight are fetched. */
  async function refreshStills() {
    const waiting = [...tiles.values()].filter(({ element }) => isInSight(element));
    const fetchSome = async () => {
      while (waiting.length) await waiting.shift().refreshStill();
    };
    await Promise.all(Array.from({ length: STILLS_AT_ONCE }, fetchSome));
  }

  await refresh();
  document.title = "Cameras · BiPOCO";
  const add = compactButton("plus", "Add a camera", openAddForm);
  const alerts = compactButton("bell", "Alerts", oneAtATime(openReceivers));
  add.classList.add("primary");
  const header = el("header.row", {}, el("h1.grow", {}, "Cameras"), session.canChange && [alerts, add]);
  fill(view, el("div.desk.stack", {}, header, list, empty));
  await Promise.all([
    poll(POLL_MS, refresh, signal),
    refreshStills().then(() => poll(POLL_MS, refreshStills, signal)),
  ]);
}

function isInSight(element) {
  const { top, bottom } = element.getBoundingClientRect();
  return bottom > 0 && top < innerHeight;
}

function cameraTile(name, signal) {
  const still = cameraStill(STILL_WIDTH, signal);
  const [badge, details] = [el("span"), el("p.muted.small.number")];
  const warning = el("p.warning-text.small");
  const caption = el("div.padded", {}, el("div.row", {}, el("h2.grow", {}, name), badge), details, warning);
  const showState = whenChanged(() => fill(badge, statusBadge(camera)));
  let camera;
  let hasUploadsPicture = false;
  return {
    element: el("li.card.camera-tile", {}, el("a", { href: link("cameras", name) }, still.element, caption)),
    update(latest) {
      camera = latest;
      showState(camera.status.state);
      details.textContent = describeStatus(camera);
      warning.textContent = inPageWords(camera.status.warning);
    },
    async refreshStill() {
      if (hasUploadsPicture && camera.status.state === "uploads") return;
      hasUploadsPicture = (await still.refresh(camera)) && camera.status.state === "uploads";
    },
  };
}

function openAddForm() {
  const name = nameInput("Hallway");
  const address = addressField(null);
  name.maxLength = 100;
  openForm({
    title: "Add a camera",
    content: [field("Name", name), address.element],
    action: "Add",
    async submit() {
      const wanted = name.value.trim();
      if (wanted.includes("/") || /^\.\.?$/.test(wanted))
        throw new Error("A name can’t hold a slash, or be only dots.");
      const options = { method: "PUT", json: { url: address.read() }, headers: { "If-None-Match": "*" } };
      await request(cameraAddress(wanted), options);
      location.hash = link("cameras", wanted);
    },
  });
}
