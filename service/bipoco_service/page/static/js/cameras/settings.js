// The fields of a camera's settings.

import { profileOptions } from "../baselines/labels.js";
import { pictureOptions } from "../picture-options.js";
import { session } from "../session.js";
import { el } from "../ui/dom.js";
import { choice, field } from "../ui/widgets.js";
import { kindFields } from "./kind-fields.js";

const PRIVACY = [
  ["", "Keep pictures"],
  ["skeleton", "Skeletons only"],
];

export function addressField(url) {
  const maySet = session.access.may_set_address;
  const input = el("input", {
    type: "text",
    value: url,
    disabled: !maySet,
    placeholder: maySet && "rtsp://user:password@10.0.0.7/stream2",
    autocomplete: "off",
    autocapitalize: "off",
    spellcheck: "false",
  });
  let hint = "Leave it empty for a camera that only groups uploads.";
  if (url?.includes("***"))
    hint = "*** keeps what is hidden. With any other change, type the whole address again.";
  if (!maySet) hint = "This key can’t set addresses. Without one, a camera only groups uploads.";
  return {
    element: field("Address", input, session.canChange && hint),
    read: () => input.value.trim() || null,
  };
}

export function settingsFields(camera, { profiles, receivers }) {
  const [address, kinds, notify] = [
    addressField(camera.url),
    kindFields(camera),
    notifyField(camera, receivers),
  ];
  // Through the API a camera may name its profile, and a name means the newest that has it.
  const profileId =
    profiles.find(({ id, name }) => [id, name].includes(camera.profile))?.id ?? camera.profile;
  const profile = choice(profileOptions(profiles), profileId);
  const picture = pictureOptions(camera);
  const privacy = choice(PRIVACY, camera.privacy);
  return {
    followZones: kinds.followZones,
    elements: [
      address.element,
      kinds.elements,
      notify.element,
      field("Profile", profile, "What counts as normal here."),
      el("div.field-row", {}, picture.fields),
      field("Privacy", privacy, "With skeletons only, no picture is kept or shown."),
    ],
    read() {
      return {
        url: address.read(),
        ...kinds.read(),
        notify: notify.read(),
        profile: profile.value === profileId ? camera.profile : profile.value || null,
        privacy: privacy.value || null,
        ...picture.read(),
      };
    },
  };
}

function notifyField({ notify }, receivers) {
  const names = [...new Set([...receivers.flatMap(({ names }) => names), ...(notify ?? [])])].sort();
  const boxes = names.map((value) =>
    el("input", { type: "checkbox", value, checked: notify?.includes(value) }),
  );
  const element = el(
    "div.field",
    { role: "group", "aria-label": "Tell", hidden: names.length === 0 },
    el("span", {}, "Tell"),
    el(
      "div.choices",
      {},
      boxes.map((box) => el("label.row", {}, box, box.value)),
    ),
    el("span.muted.small", {}, "With none ticked, everyone is told. Receivers without a name always are."),
  );
  function read() {
    const ticked = boxes.filter(({ checked }) => checked).map(({ value }) => value);
    return ticked.length > 0 ? ticked : null;
  }
  return { element, read };
}
