// The gateway's HTTP interface. Addresses are relative, so the page also works behind a path prefix.

import { session } from "./session.js";
import { describeProblem } from "./wording.js";

const UNREACHABLE = "The service can’t be reached. Check that it is still running.";

export const RETRY_MS = 2000;

export class ApiError extends Error {
  /** Status 0 is no answer at all. */
  constructor(message, status = 0) {
    super(message);
    this.status = status;
  }
}

/** Empty values are left out, and an array repeats its name. */
export function queryString(query) {
  const given = Object.entries(query)
    .flatMap(([name, values]) => [values].flat().map((value) => [name, value]))
    .filter(([, value]) => (value ?? "") !== "");
  return given.length ? `?${new URLSearchParams(given)}` : "";
}

export function address(path, query = {}) {
  return `v1/${path}${queryString(query)}`;
}

function memberAddress(collection) {
  return (id, path = "", query = {}) => address(`${collection}/${encodeURIComponent(id)}${path}`, query);
}

export const [jobAddress, eventAddress, cameraAddress] = ["jobs", "events", "cameras"].map(memberAddress);

export async function request(url, options) {
  const signal = withinSession(options?.signal);
  const { body } = await exchange(url, options);
  const answer = body.type.includes("json") && body.size ? JSON.parse(await body.text()) : null;
  // Reading a blob can't be aborted, and a late answer would draw its view over the sign-in form.
  signal.throwIfAborted();
  return answer;
}

/** The `headers` and the `body`, as a blob, of an answer that is no refusal. */
export async function exchange(url, { method = "GET", json, headers = {}, signal, priority } = {}) {
  signal = withinSession(signal);
  headers = { ...session.headers, ...(json && { "Content-Type": "application/json" }), ...headers };
  let response, body;
  try {
    response = await fetch(url, { method, body: json && JSON.stringify(json), headers, signal, priority });
    body = await response.blob();
  } catch (error) {
    throw signal.aborted ? error : new ApiError(UNREACHABLE);
  }
  if (!response.ok)
    refuse(response.status, body.type.includes("json") && JSON.parse(await body.text()), json);
  return { headers: response.headers, body };
}

/**
 * POST files that become a job; `fetch` can't report how much has been sent. Once all is sent, dropping the
 * connection may not stop the job, so a cancelled upload then waits for the job's id and deletes it.
 */
export async function upload(url, body, { headers, signal, onProgress }) {
  const xhr = new XMLHttpRequest();
  const owners = session.signal;
  let isSent = false;
  xhr.open("POST", url);
  xhr.responseType = "json";
  for (const header of Object.entries({ ...session.headers, ...headers })) xhr.setRequestHeader(...header);
  xhr.upload.onprogress = ({ loaded, total }) => {
    isSent = loaded === total;
    onProgress(loaded / total);
  };
  const listening = new AbortController();
  signal.addEventListener("abort", () => isSent || xhr.abort(), listening);
  owners.addEventListener("abort", () => xhr.abort(), listening);
  await new Promise((resolve) => {
    xhr.onloadend = resolve;
    xhr.send(body);
  });
  listening.abort();
  owners.throwIfAborted();
  if (signal.aborted && xhr.status === 202) await withdraw(jobAddress(xhr.response.id));
  signal.throwIfAborted();
  if (xhr.status === 0) throw new ApiError("The connection closed before the upload was complete.");
  if (xhr.status >= 400) refuse(xhr.status, xhr.response);
  return xhr.response;
}

/** What has already gone counts as deleted. */
export async function remove(url, signal) {
  await request(url, { method: "DELETE", signal }).catch((error) => {
    if (error.status !== 404) throw error;
  });
}

/** Delete what was made although the user had cancelled it. */
export function withdraw(url) {
  return persistently(() => remove(url));
}

/** Follow a list's cursor until there are `count` items. Gives the last page, with all the `items`. */
export async function listPages(collection, query, count, signal) {
  const items = new Map();
  let page;
  do {
    const limit = Math.min(count - items.size, 500);
    page = await request(address(collection, { ...query, limit, cursor: page?.next }), { signal });
    for (const item of page[collection]) items.set(item.id, item);
  } while (page.next !== null && items.size < count);
  return { ...page, items: [...items.values()] };
}

export async function listAll(collections, signal) {
  const lists = collections.map((collection) => request(address(collection), { signal }));
  return Object.assign({}, ...(await Promise.all(lists)));
}

export function isActive(job) {
  return job.status === "queued" || job.status === "running";
}

export function hasPictures(job) {
  return !["none", "expired", "private"].includes(job.playback);
}

export function hasScoredPeople(job) {
  return job.kind === "score" && job.status === "succeeded" && !job.prototype;
}

/** Yield a job about once a second until the caller has seen enough, riding out a restart of the service. */
export async function* watchJob(id, signal) {
  while (true) {
    yield await persistently(() => request(jobAddress(id), { signal }), signal);
    await sleep(700, signal);
  }
}

export function isTemporary(error) {
  return error instanceof ApiError && ([0, 408, 429].includes(error.status) || error.status >= 500);
}

/** The result of `attempt`, however long the service is away. `onTrouble` hears of each failure. */
export async function persistently(attempt, signal, onTrouble) {
  while (true) {
    try {
      return await attempt();
    } catch (error) {
      if (!isTemporary(error)) throw error;
      onTrouble?.(error);
    }
    await sleep(RETRY_MS, signal);
  }
}

/** Run `work` after each pause, while the tab can be seen. */
export async function poll(milliseconds, work, signal) {
  while (true) {
    await sleep(milliseconds, signal);
    if (!document.hidden) await persistently(work, signal);
  }
}

export async function sleep(milliseconds, signal) {
  signal = withinSession(signal);
  await new Promise((resolve) => setTimeout(resolve, milliseconds));
  signal.throwIfAborted();
}

function withinSession(signal) {
  return signal ? AbortSignal.any([signal, session.signal]) : session.signal;
}

function refuse(status, problem, sent) {
  const { signal } = session;
  if (status === 401) session.end();
  signal.throwIfAborted();
  throw new ApiError(
    problem?.detail ? describeProblem(problem, sent) : `The service answered with status ${status}.`,
    status,
  );
}
