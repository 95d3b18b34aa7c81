// Deletes an experience, a preference or a fact, after saying what goes with it.

/** @import { Dependant } from "../../base/protocol.js" */
import { chosenProject, preview } from "../../base/api.js";
import { h } from "../../base/dom.js";
import { named } from "../../base/format.js";
import { projectOf } from "../../base/projects.js";
import { byline } from "../../parts/blocks.js";
import { command } from "../../parts/command.js";
import { button } from "../../parts/controls.js";
import { ask } from "../../parts/dialog.js";
import { readWhenUnlocked } from "../../parts/waiting.js";
import { words } from "../../words/index.js";

/** @param {Dependant[]} also */
function dependants(also) {
  const say = words.memory;
  const lines = also.map(({ kind, text }) => h("li", {}, h("b", {}, named(say.dependants, kind)), " ", text));
  return lines.length > 0 ? [h("p", {}, say.alsoGoes), h("ul", { class: "listing" }, lines)] : [];
}

/**
 * @param {{ id: string } & Parameters<typeof projectOf>[0]} item
 * @param {string} text What is to be forgotten, as the user knows it.
 */
export function deleteButton(item, text) {
  async function confirm() {
    const [fields, scope] = [{ ids: [item.id] }, { project: chosenProject() }];
    const { also } = await readWhenUnlocked(() => preview("memory.forget", fields, scope));
    ask({
      ...words.memory.deleteForm,
      fields: [h("blockquote", {}, text), byline(projectOf(item)), dependants(also)],
      isDestructive: true,
      submit: (waiting) => command("memory.forget", { ...fields, ...scope }, waiting),
    });
  }
  return button(words.memory.delete, confirm, { class: "danger" });
}
