// Which events are shown. The address has the API's own filters, and `last` for a span that ends now.

const LISTS = ["camera", "kind", "verdict"];
const SINGLES = ["muted", "unanswered", "since", "until", "last"];
const UNIT_MS = { h: 3_600_000, d: 86_400_000 };

export function readFilter(query) {
  return Object.fromEntries([
    ...LISTS.map((name) => [name, query.getAll(name)]),
    ...SINGLES.map((name) => [name, query.get(name)]),
  ]);
}

export function isNarrowed(filter) {
  return Object.values(filter).some((value) => value?.length > 0);
}

export function apiQuery({ last, ...query }) {
  const [, count, unit] = last?.match(/^(\d{1,4})([hd])$/) ?? [];
  return count ? { ...query, since: new Date(Date.now() - count * UNIT_MS[unit]).toISOString() } : query;
}
