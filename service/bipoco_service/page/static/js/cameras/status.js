// How a camera's status is shown.

import * as format from "../format.js";
import { el } from "../ui/dom.js";

const STATES = {
  online: ["Online", ".good"],
  connecting: ["Connecting", ""],
  slow: ["Too slow", ".warning"],
  blind: ["Blind", ".alarm"],
  offline: ["Offline", ".alarm"],
  uploads: ["Uploads only", ""],
};

export function isInTrouble({ status }) {
  return ["offline", "blind", "slow"].includes(status.state);
}

export function isStreaming({ status }) {
  return ["online", "blind", "slow"].includes(status.state);
}

export function canSee({ status }) {
  return ["online", "slow", "uploads"].includes(status.state);
}

export function statusBadge({ status }) {
  const [label, tone] = STATES[status.state];
  return el(`span.badge.dot${tone}`, {}, label);
}

export function describeStatus(camera) {
  const { width, height, fps, lag_s, state, since } = camera.status;
  return format.dotted(
    isStreaming(camera) && width && `${width} × ${height}`,
    isStreaming(camera) && fps !== null && `${fps.toFixed(1)} fps`,
    isStreaming(camera) && lag_s !== null && `${format.duration(lag_s)} behind`,
    state === "blind" && camera.status.blind && `The picture is ${camera.status.blind}`,
    ["offline", "blind"].includes(state) && since && `Since ${format.moment(since)}`,
    camera.privacy === "skeleton" && "Skeletons only",
  );
}
