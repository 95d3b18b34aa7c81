// The form that adds a lesson or a preference.

/** @import { Waiting } from "./waiting.js" */
import { project as chosen } from "../base/choices.js";
import { h } from "../base/dom.js";
import { knownProjects } from "../base/projects.js";
import { words } from "../words/index.js";
import { command } from "./command.js";
import { button, field, optionsOf } from "./controls.js";
import { ask } from "./dialog.js";
import { askAboutSecrets } from "./secrets.js";

/** @typedef {"memory.add" | "preferences.add"} Op */
/** @typedef {{ title: string, advice: string, label: string }} Wording */

/**
 * Adds a text of the user's own, to one project or to all.
 * @param {Op} op
 * @param {Wording} wording
 * @param {{ text?: string, project?: string, done: () => unknown }} options `text` and `project` are what the form begins with.
 */
export async function askToAdd(op, { title, advice, label }, { text = "", project = chosen.get(), done }) {
  const input = h("textarea", { rows: 4, required: true }, text);
  const scope = h("select", {}, optionsOf([["", words.allProjects], ...(await knownProjects())], project));
  /** @param {Waiting} waiting */
  async function submit(waiting) {
    const choice = await askAboutSecrets(input.value);
    await command(op, { text: input.value, project: scope.value ? { name: scope.value } : null, ...choice }, waiting);
  }
  const fields = [field(label, input), field(words.project, scope)];
  ask({ title, advice, verb: words.save, fields, draftKey: `${op}/${text}`, submit, done });
}

/**
 * @param {Op} op
 * @param {Wording} wording
 * @param {() => unknown} done
 */
export const addButton = (op, wording, done) => button(wording.title, () => askToAdd(op, wording, { done }), { class: "primary" });
