// The chosen event: its clip, what is known of it, and the verdict.

import { eventAddress } from "../api.js";
import * as format from "../format.js";
import { KINDS } from "../kinds.js";
import { link, rememberReturn } from "../navigation.js";
import { session } from "../session.js";
import { el, fill, whenChanged } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { copyLink, downloadLink } from "../ui/sharing.js";
import { emptyState, iconButton, notice } from "../ui/widgets.js";
import { clipScreen } from "./clip-screen.js";
import { clockTime, describeOngoing, isOpen, lengthOf, placeOf } from "./text.js";

/** `commands` has the desk's real, false, clear, undo, acknowledge, erase and close. */
export function eventDetail(commands, verdicts, signal) {
  const screen = clipScreen(signal);
  const [header, facts] = [el("header.row"), el("div.stack.tight")];
  const verdictButton = (name, iconName, label) =>
    el(
      `button.button.verdict.${name}`,
      // The second half of a double click would judge the next event unseen.
      { onclick: ({ detail }) => detail > 1 || commands[shown.verdict === name ? "clear" : name].run() },
      icon(iconName),
      label,
      el("kbd.needs-keyboard", { "aria-hidden": "true" }, commands[name].keys[0].toUpperCase()),
    );
  const [real, wrong] = [verdictButton("real", "tick", "Real"), verdictButton("false", "close", "False")];
  const answer = el(
    "button.button.danger.verdict",
    { onclick: commands.acknowledge.run },
    "Acknowledge",
    el("kbd.needs-keyboard", { "aria-hidden": "true" }, "A"),
  );
  const body = el("div.padded.stack", {}, answer, el("div.field-row", {}, real, wrong), facts);
  const event = el("div", {}, header, screen.element, body);
  const none = emptyState("film", "No event chosen", "Choose one to see its clip and give a verdict.");
  let shown;

  const show = whenChanged((chosen) => {
    shown = chosen;
    [event.hidden, none.hidden] = [!chosen, Boolean(chosen)];
    screen.show(chosen?.id, chosen && isOpen(chosen));
    if (!chosen) return;
    [real.ariaPressed, wrong.ariaPressed] = [chosen.verdict === "real", chosen.verdict === "false"];
    answer.hidden = !mayAcknowledge(chosen);
    const close = iconButton("close", commands.close.label, commands.close.run);
    close.classList.add("closes-sheet");
    const clip = {
      href: eventAddress(chosen.id, "/clip"),
      download: `${placeOf(chosen)} ${chosen.kind} ${chosen.started_at.slice(0, 19).replaceAll(":", "")}Z.mp4`,
      "aria-label": "Download the clip",
      title: "Download the clip",
    };
    fill(
      header,
      el("strong.kind-tag", { "data-kind": chosen.kind }, KINDS[chosen.kind].title),
      el("h2.grow", {}, placeOf(chosen)),
      iconButton("link", "Copy a link to this event", () => copyLink(link("events", chosen.id))),
      downloadLink("a.button.quiet.square", clip, icon("download")),
      session.canChange && !isOpen(chosen) && iconButton("trash", "Delete this event", commands.erase.run),
      close,
    );
    fill(facts, describe(chosen));
  });

  const element = el(
    "section.card.desk-detail",
    { "aria-label": "Chosen event" },
    event,
    none,
    undoBar(commands, verdicts),
  );
  return { element, show, renewPictures: screen.renew, togglePlaying: screen.togglePlaying };
}

/** Anything that is still going on can be taken on, and a fall until it has been. */
export function mayAcknowledge(event) {
  return !event.acknowledged && (event.unanswered || isOpen(event));
}

function describe(event) {
  const cameraLink = (text) => el("a", { href: link("cameras", event.camera) }, text);
  const review = {
    href: link("jobs", event.job, { event: event.peak_frame }),
    onclick: () => rememberReturn(),
  };
  const rows = {
    When:
      event.clock === "upload" ? clockTime(event) : `${format.day(event.started_at)}, ${clockTime(event)}`,
    Uploaded: event.clock === "upload" && format.moment(event.started_at),
    Length: isOpen(event) ? describeOngoing(event) : lengthOf(event),
    "Peak score": format.score(event.peak_score),
    People: event.track_ids.length > 1 && event.track_ids.length,
    Zone: event.zone,
    Acknowledged:
      event.acknowledged && `By ${event.acknowledged.by}, ${format.moment(event.acknowledged.at)}`,
    Camera: event.camera && cameraLink(event.camera),
    Clip: event.job && el("a", review, event.job_name),
  };
  const row = ([term, value]) => value && [el("dt.muted", {}, term), el("dd", {}, value)];
  const cut = event.job ? "The recording stops" : "The camera’s picture was lost";
  return [
    event.reason && el("p.event-reason", {}, event.reason),
    event.interrupted && notice(`${cut} before this ended, so it may have gone on.`),
    event.muted && el("p.aside", {}, `${event.muted.reason} `, cameraLink("See what was learned")),
    el("dl.facts.number", {}, Object.entries(rows).map(row)),
  ];
}

function undoBar(commands, verdicts) {
  const text = el("span.grow");
  const undo = el("button.button", { onclick: commands.undo.run }, icon("undo"), "Undo");
  const element = el("footer.row.undo-bar.small", { role: "status", hidden: true }, text, undo);
  verdicts.addEventListener("change", () => {
    element.hidden = !verdicts.latest;
    if (element.hidden) return;
    const { event, verdict } = verdicts.latest;
    const teaches = verdict === "false" && event.camera && event.box && KINDS[event.kind].can_mute;
    const subject = `${KINDS[event.kind].title}, ${placeOf(event)}, ${clockTime(event)}`;
    const lesson = teaches ? " Any like it on that path will be muted." : "";
    text.textContent = `${subject}: ${verdict ? `marked ${verdict}` : "verdict cleared"}.${lesson}`;
  });
  return element;
}
