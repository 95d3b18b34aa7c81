// Sends a command. The page waits for a locked store itself, because a request that waits in the server cannot be cancelled.

/** @import { Commands } from "../base/protocol.js" */
import { chosenProject, tryCommand } from "../base/api.js";
import { h, withCode } from "../base/dom.js";
import { Cancelled, kindOf } from "../base/errors.js";
import { words } from "../words/index.js";
import { button } from "./controls.js";
import { toast } from "./toast.js";

const RETRY_PAUSE_MS = 250;

/**
 * How the user is told of a wait, and ends it.
 * @typedef {object} Waiting
 * @property {AbortSignal} signal
 * @property {() => Element} announce Shows a notice, which is removed when the wait is over.
 */

/** @returns {Waiting} */
function waitingInToast() {
  const controller = new AbortController();
  const action = button(words.cancel, () => controller.abort());
  return { signal: controller.signal, announce: () => toast(words.saving.waiting, { tone: "warn", action, stays: true, canClose: false }) };
}

/**
 * @template Answer
 * @param {() => Promise<Answer>} attempt
 * @param {Waiting} waiting
 */
async function untilUnlocked(attempt, { signal, announce }) {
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
 * Shows the answer's warnings until they are closed. Throws `Cancelled` if the user ends the wait in time.
 * @template {keyof Commands} Op
 * @param {Op} op
 * @returns {Promise<Commands[Op]["answer"]>}
 */
export async function command(op, fields = {}, waiting = waitingInToast()) {
  const request = { project: chosenProject(), ...fields };
  const answer = await untilUnlocked(() => tryCommand(op, request), waiting);
  const { warnings = [] } = /** @type {{ warnings?: string[] }} */ (answer);
  const notes = waiting.signal.aborted ? [words.saving.tooLate, ...warnings] : warnings;
  const lines = notes.map((note) => h("p", {}, withCode(note)));
  if (lines.length > 0) toast(lines, { tone: "warn", stays: true });
  return answer;
}
