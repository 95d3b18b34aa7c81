// The button that deletes an experience, a preference or a fact.

import { chosenProject } from "../../base/api.js";
import { h } from "../../base/dom.js";
import { projectOf } from "../../base/projects.js";
import { byline } from "../../parts/blocks.js";
import { button } from "../../parts/controls.js";
import { askToForget } from "../../parts/forget.js";
import { words } from "../../words/index.js";

/**
 * @param {{ id: string } & Parameters<typeof projectOf>[0]} item
 * @param {string} text What is to be forgotten, as the user knows it.
 */
export function deleteButton(item, text) {
  const say = words.memory;
  const confirm = () => askToForget(item.id, chosenProject(), say.deleteForm, [h("blockquote", {}, text), byline(projectOf(item))]);
  return button(say.delete, confirm, { class: "danger" });
}
