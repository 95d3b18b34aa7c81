// Waits for a locked store in the page, because a command that waits in the server cannot be cancelled.

import { Cancelled, kindOf } from "../base/errors.js";
import { words } from "../words/index.js";
import { button } from "./controls.js";
import { toast } from "./toast.js";

const RETRY_PAUSE_MS = 250;

/** A query that takes longer is taken to be waiting in the server. */
const SLOW_QUERY_MS = 1000;

/**
 * How the user is told of a wait, and ends it.
 * @typedef {object} Waiting
 * @property {AbortSignal} signal
 * @property {() => Element} announce Shows a notice, which is removed when the wait is over.
 */

/** @returns {Waiting} */
export function waitingInToast() {
  const controller = new AbortController();
  const action = button(words.cancel, () => controller.abort());
  return { signal: controller.signal, announce: () => toast(words.saving.waiting, { tone: "warn", action, stays: true, canClose: false }) };
}

/**
 * @template Answer
 * @param {() => Promise<Answer>} attempt
 * @param {Waiting} waiting
 */
export async function untilUnlocked(attempt, { signal, announce }) {
  /** @type {Element | undefined} */
  let notice;
  try {
    while (!signal.aborted) {
      try {
        return await attempt();
      } catch (error) {
        if (kindOf(error) !== "busy") throw error;
      }
      if (signal.aborted) break;
      notice ??= announce();
      await new Promise((resolve) => setTimeout(resolve, RETRY_PAUSE_MS));
    }
    throw new Cancelled();
  } finally {
    notice?.remove();
  }
}

/**
 * For the queries that lead up to a command. One that needs a sync meets the lock too, and may wait for it in the server.
 * @template Answer
 * @param {() => Promise<Answer>} read
 * @returns {Promise<Answer>}
 */
export async function readWhenUnlocked(read, { signal, announce } = waitingInToast()) {
  /** @type {Element | undefined} */
  let notice;
  const announceOnce = () => (notice ??= announce());
  const timer = setTimeout(announceOnce, SLOW_QUERY_MS);
  /** @type {Promise<never>} */
  const cancelled = new Promise((_, reject) => signal.addEventListener("abort", () => reject(new Cancelled())));
  try {
    return await Promise.race([untilUnlocked(read, { signal, announce: announceOnce }), cancelled]);
  } finally {
    clearTimeout(timer);
    notice?.remove();
  }
}
