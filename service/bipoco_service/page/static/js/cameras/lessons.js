// What false verdicts have taught a camera.

import { cameraAddress, remove, request } from "../api.js";
import * as format from "../format.js";
import { kindBadge } from "../kinds.js";
import { link } from "../navigation.js";
import { session } from "../session.js";
import { oneAtATime } from "../ui/sharing.js";
import { el, fill, rectangle, svg, whenChanged } from "../ui/dom.js";

const NOTHING_YET =
  "Nothing yet. Mark an event false, and later ones of its kind, on its path and at most a little stronger, are muted. " +
  "A fall is never muted.";

/** `layer` goes over the picture, and outlines each lesson's place. */
export function lessonList(name, signal) {
  const layer = svg("svg.lesson-places", {
    viewBox: "0 0 1 1",
    preserveAspectRatio: "none",
    "aria-hidden": "true",
  });
  const list = el("ul.rows");
  const none = el("p.muted.padded", {}, NOTHING_YET);
  const muted = el("a", { href: link("events", null, { camera: name, muted: true }) }, "Muted events");
  const header = el("header.list-header.padded", {}, el("h2.grow", {}, "Learned from false verdicts"), muted);

  // One for all rows, since the second half of a double click lands on the row that has moved up.
  const forget = oneAtATime(({ value }) =>
    remove(cameraAddress(name, `/lessons/${encodeURIComponent(value)}`)).then(refresh),
  );

  function row({ id, kind, peak_score, created_at, muted_count }, outline) {
    const point = (isOn) => () => outline.classList.toggle("pointed", isOn);
    const source = el("a", { href: link("events", id) }, `Marked false ${format.moment(created_at)}`);
    return el(
      "li.row.padded",
      {
        onpointerenter: point(true),
        onpointerleave: point(false),
        onfocusin: point(true),
        onfocusout: point(false),
      },
      kindBadge(kind),
      el(
        "div.grow",
        {},
        el("p", {}, `Up to a score of ${format.score(peak_score)}`),
        el("p.muted.small", {}, source, ` · ${format.counted(muted_count, "event")} muted`),
      ),
      session.canChange && el("button.button", { value: id, onclick: forget }, "Forget"),
    );
  }

  const show = whenChanged((lessons) => {
    const outlines = lessons.map(({ area }) => rectangle(area));
    fill(layer, outlines);
    fill(
      list,
      lessons.map((lesson, index) => row(lesson, outlines[index])),
    );
    none.hidden = lessons.length > 0;
  });

  async function refresh() {
    show((await request(cameraAddress(name, "/lessons"), { signal })).lessons);
  }

  return {
    element: el("section.card.lessons", { "aria-label": "Lessons" }, header, list, none),
    layer,
    refresh,
  };
}
