// Stroked icons on a 24-unit grid.

import { svg } from "./dom.js";

const RING = "M3 12a9 9 0 1 0 18 0a9 9 0 1 0-18 0";

const PATHS = {
  again: "M19.5 12a7.5 7.5 0 1 1-2.6-5.7L19.5 9M19.5 4.5V9H15",
  back: "M14.5 5.5L8 12l6.5 6.5",
  bell: "M6 16.5V11a6 6 0 0 1 12 0v5.5l1.5 1.5h-15zM10.3 21h3.4",
  bellOff: "M6 16.5V11c0-1.4.5-2.7 1.3-3.7M10 5.3A6 6 0 0 1 18 11v3M15 18H4.5L6 16.5M10.3 21h3.4M4 4l16 16",
  camera: "M3 7h12v10H3zM15 11l6-3.5v9L15 13",
  check: `${RING}M8 12.5l3 3 5-6`,
  close: "M6 6l12 12M18 6L6 18",
  download: "M12 4v11M7.5 10.5L12 15l4.5-4.5M5 19.5h14",
  eye: "M2.5 12c4.5-8.7 14.5-8.7 19 0c-4.5 8.7-14.5 8.7-19 0zM9.3 12a2.7 2.7 0 1 0 5.4 0a2.7 2.7 0 1 0-5.4 0",
  film: "M4 5h16v14H4zM8 5v14M16 5v14M4 9.5h4M4 14.5h4M16 9.5h4M16 14.5h4",
  fit: "M4 6v12M20 6v12M7.5 12h9M10 9l-3 3 3 3M14 9l3 3-3 3",
  frameBack: "M14.5 7l-5 5 5 5",
  frameForward: "M9.5 7l5 5-5 5",
  fullscreen: "M4 9V4h5M15 4h5v5M20 15v5h-5M9 20H4v-5",
  keyboard: "M3 6h18v12H3zM7 10h.01M10.3 10h.01M13.7 10h.01M17 10h.01M8 14.5h8",
  link: "M10 14l4-4M11 7l1.5-1.5a4.2 4.2 0 0 1 6 6L17 13M13 17l-1.5 1.5a4.2 4.2 0 0 1-6-6L7 11",
  next: "M6 6l9 6-9 6zM18.5 6v12",
  pause: "M8.5 5.5v13M15.5 5.5v13",
  play: "M8 5l11 7-11 7z",
  plus: "M12 5v14M5 12h14",
  previous: "M18 6l-9 6 9 6zM5.5 6v12",
  signOut: "M10 4H5v16h5M10 12h10M16 8l4 4-4 4",
  theme: "M20 14.5A8.5 8.5 0 1 1 9.5 4a7 7 0 0 0 10.5 10.5z",
  tick: "M5 12.5l4.5 4.5L19 7.5",
  trash: "M4.5 7h15M9.5 7V4h5v3M6.5 7l1 13h9l1-13M10.3 11v5M13.7 11v5",
  undo: "M9 5.5L4.5 10L9 14.5M4.5 10h10a4.5 4.5 0 0 1 0 9H11",
  upload: "M12 15V4M7.5 8.5L12 4l4.5 4.5M4.5 14v5.5h15V14",
  warning: "M12 4l9.5 16h-19zM12 10v4.5M12 17.3h.01",
  wave: "M2.5 12c2-9 4.5-9 6.3 0s4.4 9 6.4 0 4.3-9 6.3 0",
  zoomIn: "M4 10.5a6.5 6.5 0 1 0 13 0a6.5 6.5 0 1 0-13 0M15.5 15.5L20 20M8 10.5h5M10.5 8v5",
  zoomOut: "M4 10.5a6.5 6.5 0 1 0 13 0a6.5 6.5 0 1 0-13 0M15.5 15.5L20 20M8 10.5h5",
};

export function icon(name) {
  return svg("svg.icon", { viewBox: "0 0 24 24", "aria-hidden": "true" }, svg("path", { d: PATHS[name] }));
}
