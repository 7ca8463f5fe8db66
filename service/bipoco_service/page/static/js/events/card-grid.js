// The cards, under a heading for each day, with more loaded as the end comes into sight.

import * as format from "../format.js";
import { link } from "../navigation.js";
import { session } from "../session.js";
import { arrange, el, fill } from "../ui/dom.js";
import { emptyState } from "../ui/widgets.js";
import { eventCard } from "./card.js";
import { isNarrowed } from "./filter.js";

export function cardGrid(log, onChoose, signal) {
  const list = el("ol.desk-cards", { "aria-label": "Events" });
  const empty = el("div.card");
  const more = el("button.button", { onclick: () => log.loadMore() }, "Show older events");
  let [cards, headings] = [new Map(), new Map()];

  function render() {
    const days = Map.groupBy(log.items, ({ started_at }) => format.day(started_at));
    const heading = (day) => headings.get(day) ?? el("li.day", { role: "none" }, el("h2", {}, day));
    headings = new Map([...days.keys()].map((day) => [day, heading(day)]));
    cards = new Map(log.items.map((event) => [event.id, cards.get(event.id) ?? eventCard(event, onChoose)]));
    for (const event of log.items) cards.get(event.id).update(event);
    const elements = ([day, events]) => [headings.get(day), ...events.map(({ id }) => cards.get(id).element)];
    arrange(list, [...days].flatMap(elements));
    more.hidden = !log.hasMore;
    empty.hidden = log.items.length > 0 || log.hasMore;
    fill(empty, !empty.hidden && noEvents(log.filter));
    // The end may have come into sight during a load, or stayed in sight. Observing afresh reports it again.
    nearEnd.unobserve(more);
    if (!signal.aborted) nearEnd.observe(more);
  }

  const nearEnd = new IntersectionObserver((seen) => seen.at(-1).isIntersecting && log.loadMore(), {
    rootMargin: "400px",
  });
  signal.addEventListener("abort", () => nearEnd.disconnect());
  log.addEventListener("change", render);

  return {
    element: el("div.desk-list.stack", {}, list, empty, more),
    mark(chosenId) {
      for (const [id, { element }] of cards) element.ariaCurrent = id === chosenId ? "true" : null;
    },
    renewPictures(isStale) {
      for (const event of log.items.filter(isStale)) cards.get(event.id)?.renewPicture();
    },
    reveal: (id) => cards.get(id)?.element.scrollIntoView({ block: "nearest" }),
  };
}

function noEvents(filter) {
  if (filter.verdict.includes("none") || filter.unanswered)
    return emptyState("check", "Nothing to review", "New events appear here as they happen.");
  if (isNarrowed(filter)) return emptyState("film", "No events match", "Try another camera, kind or time.");
  return emptyState(
    "camera",
    "No events yet",
    "Falls, runs, rides and fights appear here as they happen, from every camera and upload.",
    session.canChange && el("a.button", { href: link("cameras") }, "Add a camera"),
  );
}
