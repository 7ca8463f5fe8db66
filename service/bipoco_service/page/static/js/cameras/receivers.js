// Where alerts go, and a way to try them.

import { address, request } from "../api.js";
import * as format from "../format.js";
import { openDialog } from "../ui/dialogs.js";
import { el, fill } from "../ui/dom.js";
import { oneAtATime } from "../ui/sharing.js";
import { notice } from "../ui/widgets.js";

const NOWHERE =
  "Alerts go nowhere but this page. Whoever runs the service can add a webhook, MQTT, phones or mail: " +
  "see docs/alerts.md.";

export async function openReceivers() {
  const { receivers } = await request(address("alerts"));
  if (receivers.length === 0) return openDialog("Alerts", notice(NOWHERE));
  const list = el(
    "ul.stack",
    { "aria-live": "polite" },
    receivers.map((receiver) => row(receiver)),
  );
  async function sendTest() {
    const tried = await request(address("alerts/test"), { method: "POST" });
    fill(
      list,
      tried.receivers.map((receiver) => row(receiver, "Test sent")),
    );
  }
  const test = el("button.button.primary", { onclick: oneAtATime(sendTest) }, "Send a test");
  openDialog("Alerts", list, el("footer.row", {}, test));
}

function row({ name, names, escalation, problem, waiting }, success) {
  return el(
    "li.row",
    {},
    el(
      "div.grow",
      {},
      el("h3", {}, name),
      el("p.muted.small", {}, format.dotted(names.join(", "), escalation && "When nobody answers")),
      problem && el("p.error-text.small", {}, problem),
    ),
    waiting > 0 && el("span.badge.warning", {}, `${format.counted(waiting, "alert")} waiting`),
    !problem && success && el("span.badge.good", {}, success),
  );
}
