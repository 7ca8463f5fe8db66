// The banner on every screen: falls that nobody has answered, and anyone who is still down.

import { ApiError, listAll, listPages, poll } from "../api.js";
import { canSee } from "../cameras/status.js";
import * as format from "../format.js";
import { link } from "../navigation.js";
import { session } from "../session.js";
import { arrange, el, fill, whenChanged } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { notice } from "../ui/widgets.js";
import { acknowledge, feed } from "./feed.js";
import { siren, soundButton } from "./siren.js";
import { isOpen, placeOf, secondsOf } from "./text.js";

/** The poll is also how a tab learns that its key was withdrawn, or its cookie has expired. */
const POLL_MS = 3000;
const MOST_FETCHED = 100;
const onPhone = matchMedia("(width < 480px)");

const isShown = (fall) => fall.unanswered || (isOpen(fall) && fall.verdict !== "false");
const needsAnswer = (fall) => !fall.acknowledged;

export async function watchOpenFalls(banner) {
  const { signal } = session;
  let [falls, rows, lostCameras] = [new Map(), new Map(), new Set()];
  /** Changes that arrive during a refresh, whose answer may be older. */
  let heard = new Map();
  const blocked = notice("The browser keeps this page silent until you click in it.");
  const more = el("a", { href: link("events", null, { unanswered: true }) });
  const footer = el("div.open-fall.small", {}, el("p.grow", {}, more), soundButton(signal));

  function render() {
    falls = new Map([...falls].filter(([, fall]) => isShown(fall)));
    const rank = (fall) => 2 * needsAnswer(fall) + isOpen(fall);
    const all = [...falls.values()].sort(
      (a, b) => rank(b) - rank(a) || b.started_at.localeCompare(a.started_at),
    );
    const shown = all.slice(0, onPhone.matches ? 2 : 3);
    rows = new Map(shown.map(({ id }) => [id, rows.get(id) ?? fallRow(id)]));
    for (const fall of shown) rows.get(fall.id).update(fall, lostCameras.has(fall.camera));
    const rest =
      all.length > shown.length ? `And ${format.counted(all.length - shown.length, "more fall")}` : "";
    const label = rest || "All unanswered falls";
    if (more.textContent !== label) more.textContent = label;
    siren.ring(all.some(needsAnswer));
    const parts = [...rows.values()].map(({ element }) => element);
    const hasFooter = rest || all.some(needsAnswer);
    arrange(banner, [siren.isBlocked && blocked, ...parts, hasFooter && footer].filter(Boolean));
  }

  async function refresh() {
    const since = (heard = new Map());
    const lists = await Promise.all(
      [{ kind: "fall", open: true }, { unanswered: true }].map((query) =>
        listPages("events", query, MOST_FETCHED, signal),
      ),
    );
    const { cameras = [] } = lists[0].items.length > 0 ? await listAll(["cameras"], signal) : {};
    if (since !== heard) return;
    lostCameras = new Set(cameras.filter((camera) => !canSee(camera)).map(({ name }) => name));
    falls = new Map([...lists.flatMap(({ items }) => items.map((fall) => [fall.id, fall])), ...since]);
    render();
  }

  /** No refusal may end the watch. */
  const tryRefresh = () => refresh().catch((error) => error instanceof ApiError || Promise.reject(error));

  function onChange({ detail: event }) {
    if (event.kind !== "fall") return;
    for (const known of [falls, heard]) known.set(event.id, event);
    render();
  }

  feed.addEventListener("change", onChange, { signal });
  for (const type of ["gap", "lost", "deleted"]) feed.addEventListener(type, tryRefresh, { signal });
  siren.addEventListener("change", render, { signal });
  const ticking = setInterval(render, 1000);
  signal.addEventListener("abort", () => {
    clearInterval(ticking);
    fill(banner);
    siren.ring(false);
  });
  await tryRefresh();
  await poll(POLL_MS, tryRefresh, signal);
}

function fallRow(id) {
  // A screen reader would read the whole banner out again at each tick.
  const time = el("span.number", { "aria-live": "off" });
  const text = el("p.grow");
  const answer = el(
    "button.button.solid",
    { onclick: ({ detail }) => detail > 1 || acknowledge(id) },
    "Acknowledge",
  );
  const view = el("a.button", { href: link("events", id) }, "View");
  const element = el("div.open-fall", {}, icon("warning"), text, answer, view);
  const showText = whenChanged((title, state, rest) =>
    fill(text, el("strong", {}, title), state, time, rest),
  );
  return {
    element,
    update(fall, isLost) {
      const at = format.moment(fall.started_at);
      const ending = fall.interrupted ? "Not seen to get up" : "Up again";
      showText(
        `${fall.witnessed === false ? "On the floor" : "Fall"}: ${placeOf(fall)}. `,
        isOpen(fall) ? `Still down since ${at}, for ` : `At ${at}. ${ending}, after `,
        `${isOpen(fall) ? "" : " on the floor"}.${isOpen(fall) && isLost ? " The picture is lost." : ""}` +
          (fall.acknowledged ? ` Acknowledged by ${fall.acknowledged.by}.` : ""),
      );
      const length = format.duration(secondsOf(fall));
      if (time.textContent !== length) time.textContent = length;
      answer.hidden = !needsAnswer(fall);
      element.classList.toggle("answered", !needsAnswer(fall));
    },
  };
}
