// Work that leaving the page would lose: text that is not saved, and an import under way. While there is any, the browser asks first.

import { isEmbedded } from "./choices.js";

/** A harness removes its panel without asking. So there, and only there, the work is also kept in the tab's storage. */
const STORAGE_KEY = "pawl.unfinished";

/** @returns {[string, unknown][]} */
function stored() {
  try {
    return isEmbedded ? JSON.parse(sessionStorage.getItem(STORAGE_KEY) ?? "[]") : [];
  } catch {
    return [];
  }
}

const all = new Map(stored());

function store() {
  if (!isEmbedded) return;
  try {
    sessionStorage.setItem(STORAGE_KEY, JSON.stringify([...all]));
  } catch {}
}

/**
 * @template Work
 * @typedef {{ get: () => Work | undefined, set: (work: Work) => void, clear: () => void }} Unfinished
 */

/**
 * The place of one piece of work. It outlasts the elements that show the work.
 * @template Work
 * @param {string} key
 * @returns {Unfinished<Work>}
 */
export function unfinished(key) {
  return {
    get: () => /** @type {Work | undefined} */ (all.get(key)),
    set(work) {
      all.set(key, work);
      store();
    },
    clear() {
      all.delete(key);
      store();
    },
  };
}

export function askBeforeLeaving() {
  addEventListener("beforeunload", (event) => {
    if (all.size > 0) event.preventDefault();
  });
}
