// What the API does not give back, such as a job's name and its photo, kept by job in this browser.

import { BASE } from "./api.js";

const KEEP_MS = 7 * 24 * 3600 * 1000; // as long as a result

const database = new Promise((resolve, reject) => {
  const request = indexedDB.open(`coatcheck ${BASE.pathname}`);
  request.onupgradeneeded = () => request.result.createObjectStore("jobs").createIndex("until", "until");
  request.onsuccess = () => resolve(request.result);
  request.onerror = () => reject(request.error);
});

// A full or blocked store costs the name or the photo, never the result.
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
