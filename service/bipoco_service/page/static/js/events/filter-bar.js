// The controls of the events' filter.

import * as format from "../format.js";
import { KINDS } from "../kinds.js";
import { el } from "../ui/dom.js";
import { choice, field, segmented } from "../ui/widgets.js";

const VERDICTS = {
  All: { verdict: [], muted: null },
  Unanswered: { verdict: [], muted: null, unanswered: "true" },
  "To review": { verdict: ["none"], muted: "false" },
  Real: { verdict: ["real"], muted: null },
  False: { verdict: ["false"], muted: null },
  Muted: { verdict: [], muted: "true" },
};

const SPANS = [
  ["", "Any time"],
  ["1h", "Last hour"],
  ["12h", "Last 12 hours"],
  ["24h", "Last 24 hours"],
  ["7d", "Last 7 days"],
  ["between", "Between…"],
];

/** `onChange` gets the parts of the filter that have changed. */
export function filterBar(filter, onChange) {
  const names = Object.keys(VERDICTS);
  const byVerdict = names.find((name) => `${VERDICTS[name].verdict}` === `${filter.verdict}`);
  const pressed = filter.unanswered === "true" ? "Unanswered" : filter.muted === "true" ? "Muted" : byVerdict;
  const verdict = segmented(
    "Verdict",
    names.map((name) => [name, name]),
    pressed,
    (name) => onChange({ unanswered: null, ...VERDICTS[name] }),
  );
  const camera = choice([], filter.camera.join(", "), {
    "aria-label": "Camera",
    onchange: () => onChange({ camera: camera.value ? [camera.value] : [] }),
  });
  const chips = kinds(filter, onChange);
  return {
    element: el("div.filters", { role: "search" }, verdict, chips, camera, times(filter, onChange)),
    setCameras(cameras) {
      camera.setOptions([["", "All cameras"], ...cameras.map(({ name }) => [name, name])]);
      // A zone's kind is offered once some camera has such a zone.
      const roles = cameras.flatMap(({ zones }) => zones.map(({ role }) => role));
      for (const chip of chips.children) {
        const role = KINDS[chip.value].zone_role;
        chip.hidden = role && !roles.includes(role) && chip.ariaPressed !== "true";
      }
    },
  };
}

function kinds(filter, onChange) {
  const isPressed = ({ ariaPressed }) => ariaPressed === "true";
  function onclick({ currentTarget }) {
    currentTarget.ariaPressed = !isPressed(currentTarget);
    onChange({ kind: chips.filter(isPressed).map(({ value }) => value) });
  }
  const chips = Object.values(KINDS).map(({ name: value, title: label }) =>
    el(
      "button.chip",
      { value, onclick, "data-kind": value, "aria-pressed": `${filter.kind.includes(value)}` },
      label,
    ),
  );
  return el("div.chips", { role: "group", "aria-label": "Kinds" }, chips);
}

function times(filter, onChange) {
  const end = (time) =>
    el("input", {
      type: "datetime-local",
      min: "1971-01-01T00:00",
      max: "2999-12-31T23:59",
      value: time && format.onLocalClock(time),
      onchange: apply,
    });
  const [since, until] = [end(filter.since), end(filter.until)];
  const problem = el(
    "p.error-text.small",
    { role: "alert", hidden: true },
    "“Until” must be later than “From”.",
  );
  const span = choice(SPANS, filter.since || filter.until ? "between" : filter.last, {
    "aria-label": "Time",
    onchange: apply,
  });
  const hidden = span.value !== "between";
  const range = el("div.time-range", { hidden }, field("From", since), field("Until", until), problem);

  function apply() {
    range.hidden = span.value !== "between";
    problem.hidden = !(since.value && until.value && since.value >= until.value);
    // A year that is half typed is a change too.
    if (!range.hidden && !(problem.hidden && since.validity.valid && until.validity.valid)) return;
    const instant = ({ value }) => (value && !range.hidden ? new Date(value).toISOString() : null);
    onChange({ last: range.hidden ? span.value : null, since: instant(since), until: instant(until) });
  }

  return [span, range];
}
