// Calls the API that served this file, under whatever stage or domain that is.

export const BASE = new URL("../../", import.meta.url);
const KEY = `coatcheck key for ${BASE.pathname}`; // The stages of one gateway share an origin.
const GZIP_FROM_BYTES = 256 * 1024;

export const key = {
  get: () => localStorage.getItem(KEY),
  set: (value) => localStorage.setItem(KEY, value),
  forget: () => localStorage.removeItem(KEY),
};

export class ApiError extends Error {
  constructor(status, message, details, retryAfter = 0) {
    super(message);
    Object.assign(this, { status, details, retryAfter });
  }

  get mayPass() {
    return this.status === 0 || this.status === 429 || this.status >= 500;
  }
}

/** Fetches without the API key, which must not be sent to the bucket. */
export async function reach(url, options = {}) {
  const reply = await fetch(url, options).catch(() => {
    options.signal?.throwIfAborted();
    throw new ApiError(0, "The service cannot be reached. Check your connection and try again.");
  });
  if (reply.ok) return reply;
  const body = await reply.json().catch(() => ({}));
  const message = body.message ?? `The request failed with status ${reply.status}. Please try again.`;
  throw new ApiError(reply.status, message, body.details, Number(reply.headers.get("Retry-After")));
}

export async function send(path, options = {}) {
  try {
    const headers = { Authorization: `Bearer ${key.get()}`, ...options.headers };
    return await reach(new URL(path, BASE), { ...options, headers });
  } catch (error) {
    if (error.status === 401) dispatchEvent(new Event("keyrefused"));
    throw error;
  }
}

export const get = async (path, signal) => (await send(path, { signal })).json();

/** Posts JSON or a file. If no answer comes, it tries once more with the same idempotency key. */
export async function post(path, content, signal) {
  const body = content instanceof Blob ? content : new Blob([JSON.stringify(content ?? {})]);
  const headers = {
    "Content-Type": content instanceof Blob ? "application/octet-stream" : "application/json",
    "Idempotency-Key": crypto.getRandomValues(new Uint32Array(4)).join("-"),
  };
  const options = { method: "POST", body, headers, signal };
  if (body.size > GZIP_FROM_BYTES && content.type !== "application/gzip") {
    options.body = await new Response(body.stream().pipeThrough(new CompressionStream("gzip"))).blob();
  }
  if (options.body !== body || content?.type === "application/gzip") headers["Content-Type"] = "application/gzip";
  const reply = await send(path, options).catch((error) => {
    if (error.status !== 0) throw error;
    return send(path, options);
  });
  return reply.json();
}
