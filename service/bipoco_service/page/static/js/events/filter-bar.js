// The controls of the events' filter.

import { KINDS } from "../kinds.js";
import { el } from "../ui/dom.js";
import { choice, segmented } from "../ui/widgets.js";

const VERDICTS = {
  All: { verdict: [], muted: null },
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
  const pressed =
    filter.muted === "true"
      ? "Muted"
      : names.find((name) => `${VERDICTS[name].verdict}` === `${filter.verdict}`);
  const verdict = segmented(
    "Verdict",
    names.map((name) => [name, name]),
    pressed,
    (name) => onChange(VERDICTS[name]),
  );
  const camera = choice([], filter.camera.join(", "), {
    "aria-label": "Camera",
    onchange: () => onChange({ camera: camera.value ? [camera.value] : [] }),
  });
  return {
    element: el(
      "div.filters",
      { role: "search" },
      verdict,
      kinds(filter, onChange),
      camera,
      times(filter, onChange),
    ),
    setCameras: (cameras) =>
      camera.setOptions([["", "All cameras"], ...cameras.map(({ name }) => [name, name])]),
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
  const end = (label, time) =>
    el("input", {
      type: "datetime-local",
      "aria-label": label,
      value: time && onLocalClock(time),
      onchange: apply,
    });
  const [since, until] = [end("From", filter.since), end("Until", filter.until)];
  const span = choice(SPANS, filter.since || filter.until ? "between" : filter.last, {
    "aria-label": "Time",
    onchange: apply,
  });
  const range = el(
    "div.row.time-range",
    { hidden: span.value !== "between" },
    since,
    el("span.muted", {}, "to"),
    until,
  );

  function apply() {
    range.hidden = span.value !== "between";
    const instant = ({ value }) => (value && !range.hidden ? new Date(value).toISOString() : null);
    onChange({ last: range.hidden ? span.value : null, since: instant(since), until: instant(until) });
  }

  return [span, range];
}

function onLocalClock(isoTime) {
  const date = new Date(isoTime);
  return new Date(date - date.getTimezoneOffset() * 60_000).toJSON()?.slice(0, 16);
}
