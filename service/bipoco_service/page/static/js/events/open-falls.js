// The banner on every screen while someone is down, whatever the list is filtered to.

import { ApiError, address, eventAddress, poll, request } from "../api.js";
import * as format from "../format.js";
import { link } from "../navigation.js";
import { session } from "../session.js";
import { el, fill, whenChanged } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { notice } from "../ui/widgets.js";
import { feed } from "./feed.js";
import { siren } from "./siren.js";
import { isOpen, placeOf } from "./text.js";

/** The poll is also how a tab learns that its key was withdrawn, or its cookie has expired. */
const POLL_MS = 3000;

export async function watchOpenFalls(banner) {
  const { signal } = session;
  const acknowledged = new Set();
  let falls = new Map();

  const show = whenChanged((shown, ringing, isBlocked) => {
    const acknowledge = ({ id }) => {
      acknowledged.add(id);
      render();
    };
    fill(
      banner,
      isBlocked && notice("The browser keeps this page silent until you click in it."),
      shown.map((fall) => fallRow(fall, ringing.includes(fall.id), acknowledge)),
    );
  });

  function render() {
    // A fall that was cut short by a lost picture stays until someone has seen to it.
    const isUnheeded = ({ id, verdict }) => verdict === null && !acknowledged.has(id);
    const isShown = (fall) =>
      isOpen(fall) ? fall.verdict !== "false" : fall.interrupted && isUnheeded(fall);
    falls = new Map([...falls].filter(([, fall]) => isShown(fall)));
    const ringing = [...falls.values()].filter(isUnheeded).map(({ id }) => id);
    siren.ring(ringing.length > 0);
    const brief = ({ id, camera, job_name, started_at, ended_at }) => ({
      id,
      camera,
      job_name,
      started_at,
      ended_at,
    });
    show([...falls.values()].map(brief), siren.isOn ? ringing : [], siren.isBlocked);
  }

  async function refresh() {
    const { events } = await request(address("events", { kind: "fall", open: true }), { signal });
    const stillOpen = new Set(events.map(({ id }) => id));
    for (const id of [...falls.keys()].filter((id) => !stillOpen.has(id))) {
      await request(eventAddress(id), { signal }).then(
        (fall) => events.push(fall),
        (error) => (error.status === 404 ? falls.delete(id) : Promise.reject(error)),
      );
    }
    for (const fall of events) falls.set(fall.id, fall);
    render();
  }

  /** No refusal may end the watch. */
  const tryRefresh = () => refresh().catch((error) => error instanceof ApiError || Promise.reject(error));

  function onChange({ detail: event }) {
    if (event.kind !== "fall" || !(isOpen(event) || falls.has(event.id))) return;
    falls.set(event.id, event);
    render();
  }

  feed.addEventListener("change", onChange, { signal });
  for (const type of ["gap", "lost"]) feed.addEventListener(type, tryRefresh, { signal });
  siren.addEventListener("change", render, { signal });
  signal.addEventListener("abort", () => {
    fill(banner);
    siren.ring(false);
  });
  await tryRefresh();
  await poll(POLL_MS, tryRefresh, signal);
}

function fallRow(fall, isRinging, acknowledge) {
  const time = format.timeOfDay(fall.started_at);
  const state = isOpen(fall)
    ? `Still down, since ${time}.`
    : `At ${time}. The picture was lost before they got up.`;
  const button = (label) => el("button.button", { onclick: () => acknowledge(fall) }, label);
  return el(
    "div.open-fall",
    {},
    icon("warning"),
    el("p.grow", {}, el("strong", {}, `Fall: ${placeOf(fall)}. `), state),
    isOpen(fall) ? isRinging && button("Silence") : button("Dismiss"),
    el("a.button", { href: link("events", fall.id) }, "View"),
  );
}
