// Sends a command, and tells the user what came with its answer.

/** @import { Commands } from "../base/protocol.js" */
import { chosenProject, tryCommand } from "../base/api.js";
import { h, withCode } from "../base/dom.js";
import { words } from "../words/index.js";
import { toast } from "./toast.js";
import { untilUnlocked, waitingInToast } from "./waiting.js";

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
