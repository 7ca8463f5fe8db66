// What is wrong with a camera, and what an owner can accept as meant.

import { cameraAddress, request } from "../api.js";
import { session } from "../session.js";
import { openForm } from "../ui/dialogs.js";
import { el } from "../ui/dom.js";
import { notice } from "../ui/widgets.js";

/** All that `troubleNotices` shows. */
export function troublesOf({ status: { state, reason, warning, blind, certificate } }) {
  return {
    reason: (["slow", "blind"].includes(state) || certificate) && reason,
    warning,
    blind,
    certificate,
  };
}

/** `onAccepted` gets the camera as it then is. */
export function troubleNotices(name, { reason, warning, blind, certificate }, onAccepted) {
  const offer = (label, title, content, path, json) => {
    const submit = async () => onAccepted(await request(cameraAddress(name, path), { method: "POST", json }));
    return el(
      "button.button",
      { onclick: () => openForm({ title, content, action: "Accept", submit }) },
      label,
    );
  };
  const newView =
    "Accept it if the camera was moved on purpose. Then check that its zones, ignore areas and profile still fit.";
  const newCertificate = [
    el(
      "p.muted",
      {},
      "Accept it only if you reset or replaced the camera, and this is the SHA-256 fingerprint that the camera itself shows. Whoever holds this certificate gets the camera’s password.",
    ),
    el("p.aside.number", {}, el("code", {}, certificate)),
  ];
  const action =
    session.canChange &&
    (certificate
      ? offer(
          "Accept the new certificate",
          "Trust this certificate?",
          newCertificate,
          "/accept-certificate",
          { certificate },
        )
      : blind === "turned" &&
        offer("Accept the new view", "Is this the right view?", el("p.muted", {}, newView), "/accept-view"));
  return [reason && notice(reason, action), warning && notice(warning)].filter(Boolean);
}
