// How a camera's status is shown.

import * as format from "../format.js";
import { el } from "../ui/dom.js";

const STATES = {
  online: ["Online", ".good"],
  connecting: ["Connecting", ""],
  slow: ["Too slow", ".warning"],
  offline: ["Offline", ".alarm"],
  uploads: ["Uploads only", ""],
};

export function isInTrouble({ status }) {
  return status.state === "offline" || status.state === "slow";
}

export function isStreaming({ status }) {
  return status.state === "online" || status.state === "slow";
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
    state === "offline" && since && `Since ${format.moment(since)}`,
    camera.privacy === "skeleton" && "Skeletons only",
  );
}
