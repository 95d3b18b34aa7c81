// The editor of a skill's text.

/** @import { SkillDetails } from "../../base/protocol.js" */
/** @import { Waiting } from "../../parts/waiting.js" */
import { query } from "../../base/api.js";
import { h } from "../../base/dom.js";
import { field } from "../../parts/controls.js";
import { ask } from "../../parts/dialog.js";
import { saveOver } from "../../parts/overwrite.js";
import { askAboutSecrets } from "../../parts/secrets.js";
import { words } from "../../words/index.js";
import { change } from "./ledger.js";

/** @param {SkillDetails} skill */
export function editSkill(skill) {
  const { name, state } = skill;
  const input = h("textarea", { class: "source", rows: 16, required: true, spellcheck: "false" }, skill.text);
  const opened = input.value;
  // A text area turns every line end into LF.
  const lineEnd = skill.text.includes("\r\n") ? "\r\n" : "\n";

  /** @param {Waiting} waiting */
  async function submit(waiting) {
    if (input.value === opened) return;
    const text = input.value.replaceAll("\n", lineEnd);
    let replaced = skill;
    await saveOver({
      seen: skill.version,
      // Which lines count as changed depends on the text that is replaced.
      save: async (version) => change("edit", { name, state, text, version, ...(await askAboutSecrets(text, replaced)) }, waiting),
      async readNewer() {
        replaced = await query("skills.show", { name, state });
        return replaced;
      },
    });
  }
  ask({ ...words.skills.editForm(name), fields: field("SKILL.md", input), draftKey: `skills.edit/${state}/${name}`, submit });
}
