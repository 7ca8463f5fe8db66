// One event in the desk's list.

import { eventAddress } from "../api.js";
import { KINDS } from "../kinds.js";
import { link } from "../navigation.js";
import { el, fill, whenChanged } from "../ui/dom.js";
import { thumbnail } from "../ui/pictures.js";
import { clockTime, describeOngoing, isOpen, lengthOf, placeOf, stateBadge } from "./text.js";

const SNAPSHOT_WIDTH = 480;

export function eventCard({ id, kind }, onChoose) {
  function onclick(click) {
    if (click.ctrlKey || click.metaKey || click.shiftKey) return;
    click.preventDefault();
    onChoose(id);
  }
  const picture = el("span");
  const renewPicture = () =>
    fill(picture, thumbnail(eventAddress(id, "/snapshot", { width: SNAPSHOT_WIDTH })));
  // An open event's snapshot follows its peak.
  const showPicture = whenChanged(renewPicture);
  const [labels, text] = [el("span.card-labels"), el("span.card-text")];
  const anchor = el("a", { href: link("events", id), onclick }, picture, labels, text);
  const element = el("li.desk-card", { "data-kind": kind }, anchor);
  const update = whenChanged((event) => {
    const isDismissed = event.verdict === "false" || (Boolean(event.muted) && event.verdict !== "real");
    showPicture(isOpen(event), event.peak_score.toFixed(1));
    element.classList.toggle("dismissed", isDismissed);
    element.classList.toggle("urgent", kind === "fall" && isOpen(event) && !isDismissed);
    fill(
      labels,
      el("strong.kind-tag", {}, KINDS[kind].title),
      isOpen(event)
        ? el("span.length.ongoing", {}, describeOngoing(event))
        : el("span.length", {}, lengthOf(event)),
    );
    fill(
      text,
      el("strong.place", {}, placeOf(event)),
      el("span.muted.small.number", {}, clockTime(event)),
      stateBadge(event),
      event.reason && el("span.small.reason", {}, event.reason),
      event.muted && el("span.muted.small.reason", {}, event.muted.reason),
    );
  });
  return { element, update, renewPicture };
}
