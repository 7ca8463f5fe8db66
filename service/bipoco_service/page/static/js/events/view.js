// The desk: one list of what happened across cameras and uploads, and the chosen event beside it.

import { eventAddress, listAll, poll, request } from "../api.js";
import { isInTrouble } from "../cameras/status.js";
import { link, showAddress } from "../navigation.js";
import { el, fill, whenChanged } from "../ui/dom.js";
import { command, listenForKeys } from "../ui/keys.js";
import { notice } from "../ui/widgets.js";
import { cardGrid } from "./card-grid.js";
import { eventDetail } from "./detail.js";
import { EventLog } from "./event-log.js";
import { feed } from "./feed.js";
import { filterBar } from "./filter-bar.js";
import { readFilter } from "./filter.js";
import { toolbar } from "./toolbar.js";
import { Verdicts } from "./verdicts.js";

const CAMERAS_EVERY_MS = 5000;
const CARDS_AHEAD = 8;
const NAMED_CAMERAS = 3;

/** Narrower than this, the chosen event covers the list. */
const sideBySide = matchMedia("(width >= 940px)");

export async function showEvents(view, { id, query }, signal) {
  const [log, verdicts] = [new EventLog(readFilter(query), signal), new Verdicts()];
  /** Only the user moves this off an event: a key must never judge one that has just slid into its place. */
  let chosen = id ? await request(eventAddress(id), { signal }) : null;

  function choose(event) {
    chosen = event ?? null;
    showAddress(link("events", chosen?.id, log.filter));
    render();
    grid.reveal(chosen?.id);
    if (chosen && log.items.slice(-CARDS_AHEAD).some(isChosen)) log.loadMore();
  }

  const isChosen = (event) => event.id === chosen?.id;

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
    older: command("Next event", ["ArrowRight", "j"], () => choose(neighbour(1) ?? chosen)),
    newer: command("Previous event", ["ArrowLeft", "k"], () => choose(neighbour(-1) ?? chosen)),
    play: command("Play or pause", [" "], () => detail.togglePlaying(), once),
    close: command("Close the event", ["Escape"], () => choose(null)),
  };
  const grid = cardGrid(log, (id) => choose(log.items.find((event) => event.id === id)), signal);
  const detail = eventDetail(commands, verdicts, signal);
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
  await Promise.all([log.reload(), refreshCameras()]);
  feed.addEventListener("gap", () => log.reload(), { signal });
  feed.hold(signal);

  document.title = "Events · BiPOCO";
  const header = toolbar(log, listenForKeys(commands, signal), signal);
  fill(view, el("div.desk.stack", {}, header, filters.element, troubles, desk));
  chooseFirst();
  grid.reveal(id);
  await poll(CAMERAS_EVERY_MS, refreshCameras, signal);
}

function describeTroubles(cameras) {
  if (cameras.length > NAMED_CAMERAS)
    return [`These cameras are offline or too slow: ${cameras.map(({ name }) => name).join(", ")}.`];
  return cameras.map(
    ({ name, status }) => `${name}${status.state === "offline" ? " is offline." : ":"} ${status.reason}`,
  );
}
