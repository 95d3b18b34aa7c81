// The forms that experiences, preferences and facts share.

import { command } from "../../base/api.js";
import { project } from "../../base/choices.js";
import { h } from "../../base/dom.js";
import { knownProjects } from "../../base/projects.js";
import { button, field, optionsOf } from "../../parts/controls.js";
import { ask } from "../../parts/dialog.js";
import { words } from "../../words/index.js";

/** The component keeps no more of a lesson. */
export const LESSON_CHARS = 2000;

/**
 * @param {string} id
 * @param {string} text What is to be forgotten, as the user knows it.
 */
export function deleteButton(id, text) {
  const submit = () => command("memory.forget", { ids: [id] });
  const confirm = () => ask({ ...words.memory.deleteForm, fields: h("blockquote", {}, text), isDestructive: true, submit });
  return button(words.memory.delete, confirm, { class: "danger" });
}

/**
 * Adds a text of the user's own, to one project or to all.
 * @param {"memory.add" | "preferences.add"} op
 * @param {{ title: string, advice: string, label: string }} form
 * @param {() => unknown} done
 */
export function addButton(op, { title, advice, label }, done) {
  async function open() {
    const text = h("textarea", { rows: 4, required: true, maxlength: LESSON_CHARS });
    const scope = h("select", {}, optionsOf([["", words.allProjects], ...(await knownProjects())], project.get()));
    const submit = () => command(op, { text: text.value, project: scope.value ? { name: scope.value } : null });
    ask({ title, advice, verb: words.save, fields: [field(label, text), field(words.project, scope)], submit, done });
  }
  return button(title, open, { class: "primary" });
}
