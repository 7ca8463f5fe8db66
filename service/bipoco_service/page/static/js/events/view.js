// The desk: one list of what happened across cameras and uploads, and the chosen event beside it.

import { eventAddress, listAll, poll, remove, request } from "../api.js";
import { isInTrouble } from "../cameras/status.js";
import { interceptAddresses, isStep, link, showAddress } from "../navigation.js";
import { confirmDeletion } from "../ui/dialogs.js";
import { el, fill, whenChanged } from "../ui/dom.js";
import { command, listenForKeys } from "../ui/keys.js";
import { notice } from "../ui/widgets.js";
import { cardGrid } from "./card-grid.js";
import { eventDetail, mayAcknowledge } from "./detail.js";
import { EventLog } from "./event-log.js";
import { acknowledge, feed, isErased } from "./feed.js";
import { filterBar } from "./filter-bar.js";
import { readFilter } from "./filter.js";
import { placeOf } from "./text.js";
import { toolbar } from "./toolbar.js";
import { Verdicts } from "./verdicts.js";

const CAMERAS_EVERY_MS = 5000;
const AGE_EVERY_MS = 5000;
const CARDS_AHEAD = 8;
const NAMED_CAMERAS = 3;

/** Narrower than this, the chosen event covers the list. */
const sideBySide = matchMedia("(width >= 940px)");

export async function showEvents(view, { id, query }, signal) {
  const [log, verdicts] = [new EventLog(readFilter(query), signal), new Verdicts()];
  /** Only the user moves this off an event: a key must never judge one that has just slid into its place. */
  let chosen = id ? await request(eventAddress(id), { signal }) : null;

  let wasAway = false;

  function choose(event) {
    // Where the event covers the list, it is a step that Back takes back.
    const asStep = !sideBySide.matches && !chosen && Boolean(event);
    const isClosing = chosen && !event && isStep();
    chosen = event ?? null;
    if (isClosing) history.back();
    else showAddress(link("events", chosen?.id, log.filter), { asStep });
    render();
    grid.reveal(chosen?.id);
    if (chosen && log.items.slice(-CARDS_AHEAD).some(isChosen)) log.loadMore();
  }

  const isChosen = (event) => event.id === chosen?.id;

  /** Back and Forward within the same list keep its place and the pages that were loaded. */
  function followAddress({ section, id, query }) {
    const event = log.items.find((item) => item.id === id);
    const isSameList =
      section === "events" && link("", null, readFilter(query)) === link("", null, log.filter);
    if (!isSameList || (id && !event) || sideBySide.matches) return false;
    chosen = event ?? null;
    render();
    return true;
  }

  function confirmErasing() {
    const { id, job } = chosen;
    const consequence = `This erases the event in “${placeOf(chosen)}”${job ? ". Its upload stays" : " with its snapshot and clip"}. This can’t be undone.`;
    confirmDeletion("Delete this event?", consequence, async () => {
      const next = neighbour(1) ?? neighbour(-1);
      await remove(eventAddress(id));
      choose(sideBySide.matches ? next : null);
      feed.announce("deleted", { id });
    });
  }

  function renewPictures(isStale) {
    grid.renewPictures(isStale);
    if (chosen && isStale(chosen)) detail.renewPictures();
  }

  /** While the stream was down or the tab hidden, anything may have been erased. */
  async function catchUp() {
    if (wasAway) renewPictures(() => true);
    const { id } = (wasAway && chosen) || {};
    wasAway = false;
    const gone = (error) => (error.status === 404 ? feed.announce("deleted", { id }) : Promise.reject(error));
    await Promise.all([log.reload(), id && request(eventAddress(id), { signal }).catch(gone)]);
  }

  /** The next older event, or with -1 the next newer. The chosen one may have left the list. */
  function neighbour(step) {
    if (!chosen) return log.items[0];
    const at = log.items.findIndex(isChosen);
    if (at >= 0) return log.items[at + step];
    const isOlder = ({ started_at }) => Date.parse(started_at) <= Date.parse(chosen.started_at);
    return step > 0 ? log.items.find(isOlder) : log.items.findLast((event) => !isOlder(event));
  }

  function judge(verdict) {
    if (!chosen) return;
    verdicts.give(chosen, verdict);
    const isQueue = log.filter.verdict.includes("none");
    if (verdict) choose(neighbour(1) ?? (isQueue ? neighbour(-1) : chosen));
  }

  const once = { once: true };
  const commands = {
    real: command("Mark as real, and go on", ["r"], () => judge("real"), once),
    false: command("Mark as false, and go on", ["f"], () => judge("false"), once),
    clear: command("Clear the verdict", ["c"], () => judge(null), once),
    undo: command(
      "Undo the last verdict",
      ["u"],
      async () => choose((await verdicts.undo()) ?? chosen),
      once,
    ),
    acknowledge: command(
      "Acknowledge",
      ["a"],
      () => chosen && mayAcknowledge(chosen) && acknowledge(chosen.id),
      once,
    ),
    older: command("Next event", ["ArrowRight", "j"], () => choose(neighbour(1) ?? chosen)),
    newer: command("Previous event", ["ArrowLeft", "k"], () => choose(neighbour(-1) ?? chosen)),
    play: command("Play or pause", [" "], () => detail.togglePlaying(), once),
    close: command("Close the event", ["Escape"], () => choose(null)),
  };
  const grid = cardGrid(log, (id) => choose(log.items.find((event) => event.id === id)), signal);
  const detail = eventDetail({ ...commands, erase: { run: confirmErasing } }, verdicts, signal);
  const filters = filterBar(log.filter, async (changes) => {
    const loaded = log.setFilter(changes);
    choose(null);
    await loaded;
    chooseFirst();
  });
  const troubles = el("div.stack.tight");
  const backdrop = el("div.backdrop", { onclick: commands.close.run });
  const desk = el("div.desk-grid", {}, grid.element, backdrop, detail.element);

  function render() {
    grid.mark(chosen?.id);
    detail.show(chosen);
    desk.classList.toggle("has-choice", Boolean(chosen));
  }

  function chooseFirst() {
    if (sideBySide.matches) chosen ??= log.items[0] ?? null;
    render();
  }

  const showTroubles = whenChanged(
    (texts) => (fill(troubles, texts.map(notice)).hidden = texts.length === 0),
  );
  async function refreshCameras() {
    const { cameras } = await listAll(["cameras"], signal);
    filters.setCameras(cameras);
    showTroubles(describeTroubles(cameras.filter(isInTrouble)));
  }

  log.addEventListener("change", () => {
    chosen = log.items.find(isChosen) ?? chosen;
    render();
  });
  const follow = ({ type, detail: event }) => {
    if (!isChosen(event)) return;
    chosen = type === "change" ? event : null;
    render();
  };
  for (const type of ["change", "deleted"]) feed.addEventListener(type, follow, { signal });
  await refreshCameras();
  await log.reload();
  feed.addEventListener("erased", ({ detail }) => renewPictures((event) => isErased(event, detail)), {
    signal,
  });
  feed.addEventListener("gap", catchUp, { signal });
  for (const type of ["lost", "paused"]) feed.addEventListener(type, () => (wasAway = true), { signal });
  interceptAddresses(followAddress, signal);
  feed.hold(signal);

  document.title = "Events · BiPOCO";
  const header = toolbar(log, listenForKeys(commands, signal), signal);
  fill(view, el("div.desk.stack", {}, header, filters.element, troubles, desk));
  chooseFirst();
  grid.reveal(id);
  await Promise.all([
    poll(CAMERAS_EVERY_MS, refreshCameras, signal),
    poll(AGE_EVERY_MS, () => log.age(), signal),
  ]);
}

function describeTroubles(cameras) {
  if (cameras.length > NAMED_CAMERAS)
    return [`These cameras are offline, blind or too slow: ${cameras.map(({ name }) => name).join(", ")}.`];
  return cameras.map(
    ({ name, status }) => `${name}${status.state === "slow" ? ":" : ` is ${status.state}.`} ${status.reason}`,
  );
}
