// The camera profiles and motion prototypes that an upload can be compared with.

import { address, listBaselines, request } from "../api.js";
import * as format from "../format.js";
import { confirmDeletion } from "../ui/dialogs.js";
import { el, fill } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { emptyState, iconButton } from "../ui/widgets.js";
import { openPrototypeForm } from "./forms.js";

export async function showBaselines(view, signal) {
  const { profiles, prototypes } = await listBaselines(signal);
  document.title = "Baselines · BiPOCO";

  function row(collection, item, details, warnings = []) {
    const path = `${collection}/${item.id}`;
    const download = {
      href: address(`${path}/file`),
      download: true,
      title: "Download for the command line",
    };
    const remove = () =>
      confirmDeletion(
        "Delete for good?",
        `Clips already scored with “${item.name}” keep their results.`,
        async () => {
          await request(address(path), { method: "DELETE" });
          await showBaselines(view, signal);
        },
      );
    return el(
      "li.row.padded",
      {},
      el(
        "div.grow",
        {},
        el("h3.truncate", {}, item.name),
        el("p.muted.small", {}, format.dotted(details, format.moment(item.created_at))),
        warnings.map((warning) => el("p.warning-text.small", {}, warning)),
      ),
      el("a.button.quiet.square", { ...download, "aria-label": `Download ${item.name}` }, icon("download")),
      iconButton("trash", `Delete ${item.name}`, remove),
    );
  }

  fill(
    view,
    el(
      "div.page.stack",
      {},
      el(
        "header",
        {},
        el("h1", {}, "Baselines"),
        el("p.muted", {}, "What counts as normal. Choose one when you upload."),
      ),
      section(
        "Camera profiles",
        el("a.button", { href: "#/" }, "Select clips"),
        profiles.map((profile) =>
          row("profiles", profile, describeProfile(profile.summary), profile.summary.warnings),
        ),
        emptyState(
          "camera",
          "No profiles yet",
          "A profile fits the alarm to one camera. Upload a few minutes of its ordinary footage, " +
            "select those clips in the list, and choose “Make camera profile”.",
        ),
      ),
      section(
        "Motion prototypes",
        el("button.button", { onclick: openPrototypeForm }, "Learn a prototype"),
        prototypes.map((prototype) => row("prototypes", prototype)),
        emptyState(
          "wave",
          "No prototypes yet",
          "A prototype learns any repeated motion, such as a machine or a juggler, from a few examples, " +
            "and shows where a new recording departs from it. It needs no people in the picture.",
        ),
      ),
    ),
  );
}

function describeProfile({ clips, footage_s, video_size, false_alarms_per_hour }) {
  return format.dotted(
    `${format.counted(clips, "clip")}, ${format.duration(footage_s)}`,
    video_size.join(" × "),
    `${format.counted(false_alarms_per_hour, "false alarm")} an hour`,
  );
}

function section(title, action, rows, whenEmpty) {
  const header = el("header.list-header.padded", {}, el("h2.grow", {}, title), action);
  return el(
    "section.card",
    { "aria-label": title },
    header,
    rows.length ? el("ul.rows", {}, rows) : whenEmpty,
  );
}
