// Keeps in this browser what the API does not return, such as a job's name and its photo.

import { BASE } from "./api.js";

const KEEP_MS = 7 * 24 * 3600 * 1000; // Results are kept for as long.

const database = new Promise((resolve, reject) => {
  const request = indexedDB.open(`coatcheck ${BASE.pathname}`);
  request.onupgradeneeded = () => request.result.createObjectStore("jobs").createIndex("until", "until");
  request.onsuccess = () => resolve(request.result);
  request.onerror = () => reject(request.error);
});

// If storage is full or blocked, the page still shows the result, without the name or the photo.
async function inStore(act) {
  try {
    const transaction = (await database).transaction("jobs", "readwrite");
    const request = act(transaction.objectStore("jobs"));
    await new Promise((resolve) => (transaction.oncomplete = transaction.onabort = resolve));
    return request.result;
  } catch {
    return undefined;
  }
}

export const keep = (id, facts) => inStore((store) => store.put({ ...facts, until: Date.now() + KEEP_MS }, id));
export const recall = async (id) => (await inStore((store) => store.get(id))) ?? {};
export const forget = (id) => inStore((store) => store.delete(id));
export const forgetAll = () => inStore((store) => store.clear());

inStore((store) => store.index("until").getAllKeys(IDBKeyRange.upperBound(Date.now()))).then((ids) => ids?.forEach(forget));
