// Asks before a text replaces one that the user has not seen.

import { h } from "../base/dom.js";
import { Cancelled, kindOf } from "../base/errors.js";
import { words } from "../words/index.js";
import { question } from "./question.js";

/** @param {string} text */
export const quoted = (text) => h("pre", { class: "quoted" }, text || words.saving.noText);

/**
 * Throws `Cancelled` unless the user chooses to overwrite `text`.
 * @param {string} text
 */
export async function askToOverwrite(text, wording = words.saving.changed) {
  if (!(await question(wording, quoted(text)))) throw new Cancelled();
}

/**
 * Saves over the version that the user saw. If there is a newer one, it is shown, and the user may save over that.
 * @template Answer
 * @param {object} edit
 * @param {string} edit.seen The `version` or `was` of the command.
 * @param {(seen: string) => Promise<Answer>} edit.save
 * @param {() => Promise<{ text: string, version?: string }>} edit.readNewer A text without a version is its own.
 */
export async function saveOver({ seen, save, readNewer }) {
  for (;;) {
    try {
      return await save(seen);
    } catch (error) {
      if (kindOf(error) !== "changed") throw error;
    }
    const { text, version = text } = await readNewer();
    await askToOverwrite(text);
    seen = version;
  }
}
