// The form that adds a lesson or a preference.

/** @import { Waiting } from "../../parts/waiting.js" */
import { project } from "../../base/choices.js";
import { h } from "../../base/dom.js";
import { knownProjects } from "../../base/projects.js";
import { command } from "../../parts/command.js";
import { button, field, optionsOf } from "../../parts/controls.js";
import { ask } from "../../parts/dialog.js";
import { askAboutSecrets } from "../../parts/secrets.js";
import { words } from "../../words/index.js";

/**
 * Adds a text of the user's own, to one project or to all.
 * @param {"memory.add" | "preferences.add"} op
 * @param {{ title: string, advice: string, label: string }} form
 * @param {() => unknown} done
 */
export function addButton(op, { title, advice, label }, done) {
  async function open() {
    const text = h("textarea", { rows: 4, required: true });
    const scope = h("select", {}, optionsOf([["", words.allProjects], ...(await knownProjects())], project.get()));
    /** @param {Waiting} waiting */
    async function submit(waiting) {
      const choice = await askAboutSecrets(text.value);
      await command(op, { text: text.value, project: scope.value ? { name: scope.value } : null, ...choice }, waiting);
    }
    ask({ title, advice, verb: words.save, fields: [field(label, text), field(words.project, scope)], draftKey: op, submit, done });
  }
  return button(title, open, { class: "primary" });
}
