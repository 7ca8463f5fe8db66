// The gateway's HTTP interface. Addresses are relative, so the page also works behind a path prefix.

const UNREACHABLE = "The service can’t be reached. Check that it is still running.";

/** Announces "unauthorized" when the gateway stops accepting this browser's cookie. */
export const session = new EventTarget();

export class ApiError extends Error {
  constructor(message, status = 0) {
    super(message);
    this.status = status;
  }
}

export function address(path, query = {}) {
  const given = Object.entries(query).filter(([, value]) => (value ?? "") !== "");
  return `v1/${path}${given.length ? `?${new URLSearchParams(given)}` : ""}`;
}

export function jobAddress(id, path = "", query = {}) {
  return address(`jobs/${encodeURIComponent(id)}${path}`, query);
}

export async function request(url, { method = "GET", json, headers = {}, signal } = {}) {
  const body = json && JSON.stringify(json);
  if (json) headers = { ...headers, "Content-Type": "application/json" };
  let response, text;
  try {
    response = await fetch(url, { method, body, headers, signal });
    text = await response.text();
  } catch (error) {
    throw signal?.aborted ? error : new ApiError(UNREACHABLE);
  }
  return readAnswer(response.status, response.headers.get("Content-Type"), text);
}

/** POST a file or form. `fetch` can't report how much has been sent. */
export async function upload(url, body, { headers, signal, onProgress }) {
  const xhr = new XMLHttpRequest();
  xhr.open("POST", url);
  for (const [name, value] of Object.entries(headers)) xhr.setRequestHeader(name, value);
  xhr.upload.onprogress = (event) => onProgress(event.loaded / event.total);
  signal.addEventListener("abort", () => xhr.abort());
  await new Promise((resolve, reject) => {
    xhr.onload = resolve;
    xhr.onabort = () => reject(signal.reason);
    xhr.onerror = () => reject(new ApiError("The connection closed before the upload was complete."));
    xhr.send(body);
  });
  return readAnswer(xhr.status, xhr.getResponseHeader("Content-Type"), xhr.responseText);
}

export async function listJobs(sort, count, signal) {
  const jobs = new Map();
  let cursor = null;
  do {
    const limit = Math.min(count - jobs.size, 500);
    const page = await request(address("jobs", { sort, limit, cursor }), { signal });
    for (const job of page.jobs) jobs.set(job.id, job);
    cursor = page.next;
  } while (cursor !== null && jobs.size < count);
  return { jobs: [...jobs.values()], hasMore: cursor !== null };
}

export async function listBaselines(signal) {
  const lists = ["profiles", "prototypes"].map((kind) => request(address(kind), { signal }));
  return Object.assign({}, ...(await Promise.all(lists)));
}

export function isActive(job) {
  return job.status === "queued" || job.status === "running";
}

/** Yield a job about once a second until the caller has seen enough, riding out a restart of the service. */
export async function* watchJob(id, signal) {
  while (true) {
    try {
      yield await request(jobAddress(id), { signal });
    } catch (error) {
      if (!isTemporary(error)) throw error;
    }
    await sleep(700, signal);
  }
}

export function isTemporary(error) {
  return error instanceof ApiError && [0, 429, 502, 503, 504].includes(error.status);
}

export async function sleep(milliseconds, signal) {
  await new Promise((resolve) => setTimeout(resolve, milliseconds));
  signal?.throwIfAborted();
}

function readAnswer(status, contentType, text) {
  const body = text && contentType?.includes("json") ? JSON.parse(text) : null;
  if (status < 400) return body;
  if (status === 401) session.dispatchEvent(new Event("unauthorized"));
  throw new ApiError(body?.detail ?? `The service answered with status ${status}.`, status);
}
