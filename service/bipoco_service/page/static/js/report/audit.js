// Who did what, newest first. Only owners may read it.

import { address, request } from "../api.js";
import * as format from "../format.js";
import { link } from "../navigation.js";
import { el, fill } from "../ui/dom.js";
import { oneAtATime } from "../ui/sharing.js";
import { emptyState, viewHeader } from "../ui/widgets.js";

const PAGE_SIZE = 100;

export async function showAudit(view, _, signal) {
  const list = el("ol.rows", { "aria-label": "Audit log" });
  const more = el(
    "footer.list-footer",
    {},
    el("button.button", { onclick: oneAtATime(load) }, "Show older entries"),
  );
  let cursor = null;

  async function load() {
    const { entries, next } = await request(address("audit", { cursor, limit: PAGE_SIZE }), { signal });
    list.append(...entries.map(row));
    more.hidden = (cursor = next) === null;
  }

  await load();
  document.title = "Audit log · BiPOCO";
  const header = viewHeader(
    { section: "report", hash: link("report") },
    "Audit log",
    "Who did what, newest first.",
  );
  const advice = "Acknowledgements, verdicts, deletions, changed settings and views of a clip appear here.";
  const empty = !list.firstChild && emptyState("eye", "Nothing yet", advice);
  fill(view, el("div.page.stack", {}, header, el("section.card", {}, list, empty, more)));
}

/** An action is a thing and a verb, as in "event.acknowledged". */
function row({ at, by, action, camera, event, job, detail }) {
  const [thing, verb] = action.replaceAll("_", " ").split(".");
  const noun = `${/^[aeiou]/.test(thing) ? "an" : "a"} ${thing}`;
  const href =
    verb !== "deleted" &&
    ((event && link("events", event)) || (job && link("jobs", job)) || (camera && link("cameras", camera)));
  return el(
    "li.row.wrap.padded.audit-entry",
    {},
    el(
      "p.grow",
      {},
      el("strong", {}, by),
      ` ${verb} `,
      href ? el("a", { href }, noun) : noun,
      el("span.muted", {}, format.dotted(" ", camera, detail).trimEnd()),
    ),
    el("time.muted.small.number", { datetime: at }, `${format.day(at)}, ${format.timeOfDay(at)}`),
  );
}
