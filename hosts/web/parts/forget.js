// Forgets one thing, after saying what goes with it.

/** @import { Dependant } from "../base/protocol.js" */
/** @import { Form } from "../words/en.js" */
import { preview } from "../base/api.js";
import { h } from "../base/dom.js";
import { named } from "../base/format.js";
import { words } from "../words/index.js";
import { command } from "./command.js";
import { ask } from "./dialog.js";
import { readWhenUnlocked } from "./waiting.js";

/** @param {Dependant[]} also */
function dependants(also) {
  const say = words.memory;
  const lines = also.map(({ kind, text }) => h("li", {}, h("b", {}, named(say.dependants, kind)), " ", text));
  return lines.length > 0 ? [h("p", {}, say.alsoGoes), h("ul", { class: "listing" }, lines)] : [];
}

/**
 * @param {string} id
 * @param {{ name: string } | null} project
 * @param {Form} wording
 * @param {HTMLElement[]} subject What is to be forgotten, as the user knows it.
 */
export async function askToForget(id, project, wording, subject) {
  const { also } = await readWhenUnlocked(() => preview("memory.forget", { ids: [id] }, { project }));
  ask({
    ...wording,
    fields: [subject, dependants(also)],
    isDestructive: true,
    submit: (waiting) => command("memory.forget", { ids: [id], project }, waiting),
  });
}
