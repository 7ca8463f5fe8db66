// The report: what happened in a period, how long people lay and waited, and how long nobody could see.

import { address, listAll, persistently, request } from "../api.js";
import * as format from "../format.js";
import { link, showAddress } from "../navigation.js";
import { session } from "../session.js";
import { el, fill } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { downloadLink } from "../ui/sharing.js";
import { choice, field, notice } from "../ui/widgets.js";
import { dayChart } from "./chart.js";
import { addDays, startOf, today } from "./days.js";
import { cameraTable, kindTable, tiles } from "./tables.js";

const PERIODS = [
  ["7", "Last 7 days"],
  ["30", "Last 30 days"],
  ["90", "Last 90 days"],
  ["365", "Last 365 days"],
  ["", "Between…"],
];
const DAY = /^\d{4}-\d\d-\d\d$/;

export async function showReport(view, { query }, signal) {
  const { cameras } = await listAll(["cameras"], signal);
  const names = [["", "All cameras"], ...cameras.map(({ name }) => [name, name])];
  const camera = choice(names, query.get("camera"), { "aria-label": "Camera", onchange: load });
  const isBetween = ["from", "to"].every((end) => DAY.test(query.get(end)));
  const count = PERIODS.some(([days]) => days && days === query.get("days")) ? query.get("days") : "30";
  const period = choice(PERIODS, isBetween ? "" : count, { "aria-label": "Period", onchange: load });
  const [from, to] = ["from", "to"].map((end) =>
    el("input", {
      type: "date",
      required: true,
      min: "2000-01-01",
      max: "2999-12-31",
      value: query.get(end),
      onchange: load,
    }),
  );
  const range = el("div.time-range", {}, field("From", from), field("To", to));
  const csv = downloadLink(
    "a.button",
    { "aria-label": "Download the report as CSV" },
    icon("download"),
    "CSV",
  );
  const body = el("div.stack", { "aria-live": "polite" });
  let loading = new AbortController();

  async function load() {
    loading.abort();
    const own = AbortSignal.any([(loading = new AbortController()).signal, signal]);
    range.hidden = Boolean(period.value);
    if (period.value) [from.value, to.value] = [addDays(today(), 1 - period.value), today()];
    csv.hidden = !(from.validity.valid && to.validity.valid && from.value <= to.value);
    if (csv.hidden) return fill(body, notice("Choose a first day, and a last day that isn’t before it."));
    const days = period.value ? { days: period.value } : { from: from.value, to: to.value };
    showAddress(link("report", null, { ...days, camera: camera.value }));
    const filter = { since: startOf(from.value), until: startOf(addDays(to.value, 1)), camera: camera.value };
    const wanted = { ...filter, timezone: format.timeZone() };
    csv.href = address("report.csv", wanted);
    body.ariaBusy = true;
    const report = await persistently(() => request(address("report", wanted), { signal: own }), own);
    body.ariaBusy = null;
    fill(
      body,
      tiles(report.total, filter),
      dayChart(report.days, from.value, to.value, filter),
      report.total.events > 0 && kindTable(report.total, filter),
      report.cameras.length > 0 && cameraTable(report.cameras, filter),
    );
  }

  document.title = "Report · BiPOCO";
  const audit = session.canChange && el("a.button", { href: link("audit") }, "Audit log");
  const header = el("header.row", {}, el("h1.grow", {}, "Report"), audit, csv);
  const filters = el("div.filters", { role: "search" }, period, camera, range);
  fill(view, el("div.page.stack.report", {}, header, filters, body));
  await load();
}
