// The job actions that all pages share.

import { get, post, reach, send } from "./api.js";
import { forget, keep, recall } from "./memory.js";

const MAX_FAILED_POLLS = 8;

export const isOpen = (job) => job.status === "PENDING" || job.status === "PROCESSING";
export const read = (id, signal) => get(`jobs/${id}`, signal);
export const resultOf = async (job, signal) => job.result ?? (await reach(job.resultUrl, { signal })).json();
export const fileOf = async (id, name, signal) => (await send(`jobs/${id}/files/${encodeURIComponent(name)}`, { signal })).blob();
export const exportOf = async (id, signal) => (await send(`jobs/${id}/export.csv`, { signal })).blob();

/** Polls, one request at a time, and gives the job once it has ended. */
export async function watch(job, { seconds, signal, onChange }) {
  let failures = 0;
  let wait = seconds;
  while (isOpen(job)) {
    onChange(job);
    await sleep(wait, signal);
    try {
      job = await read(job.jobId, signal);
      [failures, wait] = [0, seconds];
    } catch (error) {
      if (!error.mayPass || ++failures === MAX_FAILED_POLLS) throw error;
      wait = Math.max(seconds, error.retryAfter);
    }
  }
  return job;
}

export async function cancel(id) {
  await post(`jobs/${id}/cancel`).catch((error) => {
    if (error.status !== 409) throw error; // A 409 means that the job had already ended.
  });
}

export async function retry(id) {
  const { jobId } = await post(`jobs/${id}/retry`);
  await keep(jobId, await recall(id));
  return jobId;
}

export async function erase(id) {
  await send(`jobs/${id}`, { method: "DELETE" });
  await forget(id);
}

export function sleep(seconds, signal) {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const stop = () => reject(signal.reason);
    signal.addEventListener("abort", stop, { once: true });
    setTimeout(() => resolve(signal.removeEventListener("abort", stop)), seconds * 1000);
  });
}
