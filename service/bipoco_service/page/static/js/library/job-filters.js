// Search, filters and order of the list of jobs. They live in the address.

import { link, showAddress } from "../navigation.js";
import { el } from "../ui/dom.js";
import { choice, segmented } from "../ui/widgets.js";

const TYPING_MS = 200;
const STATUSES = [
  ["", "Any status"],
  ["queued", "Queued"],
  ["running", "Running"],
  ["succeeded", "Finished"],
  ["failed", "Failed"],
  ["canceled", "Cancelled"],
];
const ORDERS = [
  ["", "Newest"],
  ["peak_score", "Peak score"],
];

export function jobFilters(query, onChange, signal) {
  let sort = query.get("sort") ?? "";
  let typing;
  const search = el("input", {
    type: "search",
    "aria-label": "Search by name",
    placeholder: "Search by name",
    maxlength: 255,
    value: query.get("q"),
    oninput() {
      clearTimeout(typing);
      typing = setTimeout(apply, TYPING_MS);
    },
  });
  const status = choice(STATUSES, query.get("status"), { "aria-label": "Status", onchange: apply });
  const camera = choice([], query.get("camera"), { "aria-label": "Filter by camera", onchange: apply });
  const order = segmented("Sort by", ORDERS, sort, (value) => {
    sort = value;
    apply({ isSameJobs: true });
  });
  const read = () => ({ q: search.value.trim(), status: status.value, camera: camera.value, sort });

  function apply({ isSameJobs = false } = {}) {
    if (signal.aborted) return;
    showAddress(link("clips", null, read()));
    onChange(isSameJobs);
  }

  return {
    element: el("div.filters", { role: "search" }, search, status, camera, order),
    read,
    isNarrowed: () => Boolean(search.value.trim() || status.value || camera.value),
    setCameras: (cameras) =>
      camera.setOptions([["", "Any camera"], ...cameras.map(({ name }) => [name, name])]),
  };
}
