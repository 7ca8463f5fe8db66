// The camera profiles and motion prototypes that an upload can be compared with.

import { address, isActive, jobAddress, listAll, listPages, poll, remove, request } from "../api.js";
import * as format from "../format.js";
import { describeProgress } from "../job-text.js";
import { link } from "../navigation.js";
import { session } from "../session.js";
import { confirmDeletion } from "../ui/dialogs.js";
import { arrange, el, fill, whenChanged } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { downloadLink } from "../ui/sharing.js";
import { emptyState, iconButton, progressBar } from "../ui/widgets.js";
import { inPageWords } from "../wording.js";
import { baselineLabel } from "./labels.js";
import { openPrototypeForm } from "./prototype-form.js";

const POLL_MS = 1500;

export async function showBaselines(view, _, signal) {
  const profiles = section(
    "Camera profiles",
    el("a.button", { href: link("clips") }, "Select clips"),
    emptyState(
      "camera",
      "No profiles yet",
      "A profile fits the alarm to one camera. Upload a few minutes of its ordinary footage, " +
        "select those clips in the list, and choose “Make camera profile”.",
    ),
  );
  const prototypes = section(
    "Motion prototypes",
    el("button.button", { onclick: () => openPrototypeForm(refresh) }, "Learn a prototype"),
    emptyState(
      "wave",
      "No prototypes yet",
      "A prototype learns any repeated motion, such as a machine or a juggler, from a few examples, " +
        "and shows where a new recording departs from it. It needs no people in the picture.",
    ),
  );
  let latestRefresh = 0;

  async function refresh() {
    const thisRefresh = ++latestRefresh;
    const { items: learning } = await listPages("jobs", { kind: "learn" }, Infinity, signal);
    const lists = await listAll(["profiles", "prototypes"], signal);
    if (thisRefresh !== latestRefresh) return;
    const rows = (collection) =>
      lists[collection].map((item) => ({
        key: item.id,
        make: () => baselineRow(collection, item, refresh),
        data: baselineLabel(item, lists[collection]),
      }));
    const unlearned = learning
      .filter((job) => isActive(job) || job.status === "failed")
      .map((job) => ({ key: `job ${job.id}`, make: () => learningRow(job, refresh), data: job }));
    profiles.show(rows("profiles"));
    prototypes.show([...unlearned, ...rows("prototypes")]);
  }

  await refresh();
  document.title = "Baselines · BiPOCO";
  const heading = el(
    "header",
    {},
    el("h1", {}, "Baselines"),
    el("p.muted", {}, "What counts as normal. Choose one when you upload."),
  );
  fill(view, el("div.page.stack", {}, heading, profiles.element, prototypes.element));
  await poll(POLL_MS, refresh, signal);
}

/** `show` takes a { key, make, data } for each row, and makes only those that are new. */
function section(title, action, whenEmpty) {
  const header = el("header.list-header.padded", {}, el("h2.grow", {}, title), session.canChange && action);
  const list = el("ul.rows");
  let rows = new Map();
  return {
    element: el("section.card", { "aria-label": title }, header, list, whenEmpty),
    show(wanted) {
      rows = new Map(wanted.map(({ key, make }) => [key, rows.get(key) ?? make()]));
      for (const { key, data } of wanted) rows.get(key).update(data);
      arrange(
        list,
        [...rows.values()].map(({ element }) => element),
      );
      whenEmpty.hidden = rows.size > 0;
    },
  };
}

function baselineRow(collection, item, refresh) {
  const path = `${collection}/${item.id}`;
  const element = el("li.row.padded");
  const update = whenChanged((label) => {
    const download = {
      href: address(`${path}/file`),
      title: "Download for the command line",
      "aria-label": `Download ${label}`,
    };
    const confirm = () =>
      confirmDeletion("Delete for good?", `Clips already scored with “${label}” keep their results.`, () =>
        remove(address(path)).then(refresh),
      );
    const details = format.dotted(
      item.summary && describeProfile(item.summary, item.jobs),
      format.moment(item.created_at),
    );
    fill(
      element,
      el(
        "div.grow",
        {},
        el("h3", {}, label),
        el("p.muted.small", {}, details),
        item.summary?.warnings.map((warning) => el("p.warning-text.small", {}, warning)),
      ),
      downloadLink("a.button.quiet.square", download, icon("download")),
      session.canChange && iconButton("trash", `Delete ${label}`, confirm),
    );
  });
  return { element, update };
}

function learningRow({ id, name }, refresh) {
  const [bar, problem] = [progressBar(), el("p.error-text.small")];
  const cancel = () => request(jobAddress(id, "/cancel"), { method: "POST" }).then(refresh);
  const stop = iconButton("close", `Cancel ${name}`, cancel);
  const erase = iconButton("trash", `Delete ${name}`, () => remove(jobAddress(id)).then(refresh));
  const text = el("div.grow", {}, el("h3", {}, name), bar.element, problem);
  return {
    element: el("li.row.padded", {}, text, session.canChange && [stop, erase]),
    update(job) {
      problem.textContent = inPageWords(job.error);
      [stop.hidden, erase.hidden] = [!isActive(job), isActive(job)];
      if (isActive(job)) bar.update(job.progress, describeProgress(job));
      else bar.hide();
    },
  };
}

function describeProfile({ clips, footage_s, video_size, false_alarms_per_hour }, jobs) {
  return format.dotted(
    `${jobs.length > 0 ? format.counted(clips, "clip") : "Live camera"}, ${format.duration(footage_s)}`,
    video_size.join(" × "),
    `${format.counted(false_alarms_per_hour, "false alarm")} an hour`,
  );
}
