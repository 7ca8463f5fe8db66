// The threshold slider, and a card for each event.

import { hasPictures, jobAddress } from "../api.js";
import * as format from "../format.js";
import { kindBadge } from "../kinds.js";
import { showAddress } from "../navigation.js";
import { arrange, el, fill, rectangle, svg } from "../ui/dom.js";
import { copyLink, oneAtATime } from "../ui/sharing.js";
import { thumbnail } from "../ui/pictures.js";
import { emptyState, iconButton } from "../ui/widgets.js";
import { canAnnotate, downloadEventClip } from "./exports.js";

const NAMED_PEOPLE = 3;

export function eventList(review, openEvent) {
  const { job, events, player } = review;
  const heading = el("h2", { "aria-live": "polite" });
  const list = el("ol.event-cards", { "aria-label": "Events" });
  const empty = el("div");
  let cards = new Map();
  let current;

  function render() {
    const cardFor = (event) => cards.get(keyOf(event)) ?? eventCard(review, event.peak_frame, openEvent);
    cards = new Map(events.list.map((event) => [keyOf(event), cardFor(event)]));
    for (const event of events.list) cards.get(keyOf(event)).update(event);
    arrange(
      list,
      [...cards.values()].map(({ element }) => element),
    );
    heading.textContent = events.list.length ? format.counted(events.list.length, "event") : "Events";
    list.hidden = events.list.length === 0;
    fill(empty, list.hidden && noEvents(job, events));
    markCurrent();
  }

  function markCurrent() {
    const event = events.at(player.frame);
    const card = event && cards.get(keyOf(event)).element;
    if (card === current) return;
    if (current) current.ariaCurrent = null;
    current = card;
    if (!card) return;
    card.ariaCurrent = "true";
    // Not scrollIntoView, which on a phone would also scroll the video out of sight.
    const top = card.offsetTop;
    list.scrollTop = format.clamp(list.scrollTop, top + card.offsetHeight - list.clientHeight, top);
  }

  events.addEventListener("list", render);
  player.addEventListener("frame", markCurrent);
  return el(
    "section.card.events",
    {},
    el("header.stack.tight.padded", {}, heading, thresholdSlider(review)),
    list,
    empty,
  );
}

/** A peak outlasts changes of threshold, so its card, with the thumbnail, is kept. */
function keyOf({ kind, peak_frame, zone, track_ids }) {
  return [kind, zone, peak_frame, track_ids[0]].join();
}

function thresholdSlider({ job, events, player }) {
  const standard = job.result.threshold;
  const slider = el("input", { type: "range", id: "threshold", min: 0.01, max: 0.99, step: 0.01 });
  const value = el("strong.number");
  const reset = el("button.text-button", { onclick: () => events.setThreshold(standard) }, "Reset");
  const remember = () => showAddress(events.link(events.at(player.frame)));
  slider.oninput = () => events.setThreshold(slider.valueAsNumber);
  slider.onchange = remember;
  reset.addEventListener("click", remember);
  events.addEventListener("threshold", () => {
    slider.value = events.threshold;
    value.textContent = format.score(events.threshold);
    reset.hidden = events.threshold === standard;
  });
  return el(
    "div",
    {},
    el("div.row", {}, el("label.muted.grow", { for: "threshold" }, "Threshold"), reset, value),
    slider,
  );
}

function eventCard(review, peakFrame, openEvent) {
  const { job, frames, events } = review;
  let event;
  const [start, details, badges] = [el("strong.number"), el("span.muted.small.truncate"), el("span.row")];
  const reason = el("span.small");
  const hasPicture = hasPictures(job);
  const picture = thumbnail(
    hasPicture && jobAddress(job.id, "/thumbnail", { frame: peakFrame }),
    job.prototype ? "wave" : "film",
  );
  const { width, height } = job.result.video;
  const marks = picture.appendChild(svg("svg.marks", { viewBox: `0 0 ${width} ${height}` }));
  const link = el(
    "a",
    {
      onclick(click) {
        if (click.ctrlKey || click.metaKey || click.shiftKey) return;
        click.preventDefault();
        openEvent(event);
      },
    },
    picture,
    el("span.event-text", {}, badges, start, details, reason),
  );
  const actions = el(
    "div.event-actions",
    {},
    iconButton("link", "Copy a link to this event", () => copyLink(link.href)),
    canAnnotate(job) &&
      iconButton(
        "download",
        "Download this event as annotated video",
        oneAtATime(() => downloadEventClip(review, event)),
      ),
  );

  function update(changed) {
    event = changed;
    const seconds = frames.endOf(event.end_frame) - event.start_s;
    link.href = events.link(event);
    start.textContent = `${format.clock(event.start_s, 1)} – ${format.clock(event.start_s + seconds, 1)}`;
    details.textContent = format.dotted(
      format.duration(seconds),
      !job.prototype && namePeople(event.track_ids),
    );
    fill(
      badges,
      kindBadge(event.kind),
      el("span.muted.small.number", {}, `Peak ${format.score(event.peak_score)}`),
    );
    reason.textContent = event.reason;
    fill(marks, event.box && rectangle(event.box));
  }

  return { element: el("li.event-card", {}, link, actions), update };
}

function namePeople(ids) {
  if (ids.length === 0) return null;
  if (ids.length > NAMED_PEOPLE) return `${ids.length} people`;
  return `${ids.length === 1 ? "Person" : "People"} ${ids.join(", ")}`;
}

function noEvents(job, { threshold, problem }) {
  if (problem) return emptyState("warning", "The events couldn’t be loaded", `${problem} Trying again…`);
  const peak = job.result.peak_score;
  if (peak === null) {
    const reason = job.prototype ? "No motion could be followed." : "Nobody was in view for long enough.";
    return emptyState("film", "Nothing to score", reason);
  }
  const advice = `The highest score is ${format.score(peak)}. Lower the threshold to see the most unusual moments.`;
  return emptyState("check", `Nothing over ${format.score(threshold)}`, advice);
}
