// The fields of a camera's settings.

import { profileOptions } from "../baselines/labels.js";
import { KINDS } from "../kinds.js";
import { pictureOptions } from "../picture-options.js";
import { session } from "../session.js";
import { el } from "../ui/dom.js";
import { choice, field } from "../ui/widgets.js";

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
  if (url?.includes("***")) hint = "*** keeps the password. With any other change, type it again.";
  if (!maySet) hint = "This key can’t set addresses. Without one, a camera only groups uploads.";
  return {
    element: field("Address", input, session.canChange && hint),
    read: () => input.value.trim() || null,
  };
}

export function settingsFields(camera, profiles) {
  const address = addressField(camera.url);
  const kinds = Object.values(KINDS)
    .filter(({ zone_role }) => !zone_role)
    .map(({ name: value }) =>
      el("input", { type: "checkbox", value, checked: camera.kinds?.includes(value) ?? true }),
    );
  // Through the API a camera may name its profile, and a name means the newest that has it.
  const profileId =
    profiles.find(({ id, name }) => [id, name].includes(camera.profile))?.id ?? camera.profile;
  const profile = choice(profileOptions(profiles), profileId);
  const picture = pictureOptions(camera);
  const privacy = choice(PRIVACY, camera.privacy);
  const kindLabels = kinds.map((box) => el("label.row", {}, box, KINDS[box.value].title));
  return {
    elements: [
      address.element,
      el(
        "div.field",
        { role: "group", "aria-label": "Watch for" },
        el("span", {}, "Watch for"),
        el("div.kind-choices", {}, kindLabels),
      ),
      field("Profile", profile, "What counts as normal here."),
      el("div.field-row", {}, picture.fields),
      field("Privacy", privacy, "With skeletons only, no picture is kept or shown."),
    ],
    read() {
      const wanted = kinds.filter(({ checked }) => checked).map(({ value }) => value);
      return {
        url: address.read(),
        kinds: wanted.length === kinds.length ? null : wanted,
        profile: profile.value === profileId ? camera.profile : profile.value || null,
        privacy: privacy.value || null,
        ...picture.read(),
      };
    },
  };
}
