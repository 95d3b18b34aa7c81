// The buttons that change a skill. Each change can be undone, from its toast or from the history.

/** @import { SkillDetails } from "../../base/protocol.js" */
/** @import { Waiting } from "../../parts/waiting.js" */
import { preview } from "../../base/api.js";
import { h } from "../../base/dom.js";
import { Cancelled } from "../../base/errors.js";
import { ownerOf } from "../../base/projects.js";
import { spacer, toolbar } from "../../parts/blocks.js";
import { button, field } from "../../parts/controls.js";
import { ask } from "../../parts/dialog.js";
import { quoted } from "../../parts/overwrite.js";
import { question } from "../../parts/question.js";
import { askToShare } from "../../parts/share.js";
import { readWhenUnlocked } from "../../parts/waiting.js";
import { words } from "../../words/index.js";
import { editSkill } from "./edit.js";
import { change } from "./ledger.js";
import { mergeDraft } from "./merge.js";

/** @param {string} name */
function reject(name) {
  const say = words.skills;
  const input = h("input");
  /** @param {Waiting} waiting */
  async function submit(waiting) {
    const fields = { name, reason: input.value.trim() || null };
    // The log takes only a short, redacted reason, and the warnings say what is left of this one.
    const { warnings } = await readWhenUnlocked(() => preview("skills.reject", fields), waiting);
    if (warnings.length > 0 && !(await question(say.reasonChanges, warnings.map(quoted)))) throw new Cancelled();
    await change("reject", fields, waiting);
  }
  ask({ ...say.rejectForm(name), fields: field(say.rejectReason, input), draftKey: `skills.reject/${name}`, isDestructive: true, submit });
}

/** @param {string} name */
const archive = (name) =>
  ask({ ...words.skills.archiveForm(name), isDestructive: true, submit: (waiting) => change("archive", { name }, waiting) });

/** @param {SkillDetails} skill */
export function skillActions(skill) {
  const say = words.skills;
  const { name, state, problems, project } = skill;
  if (state === "archived") return toolbar(button(say.restore, () => change("restore", { name })));
  const edit = button(words.edit, () => editSkill(skill));
  const enableEverywhere = () => change("enable", { name, global: true });
  if (state === "enabled") {
    return toolbar(
      edit,
      project !== null && button(say.makeGlobal, enableEverywhere),
      button(say.write, () => askToShare({ skill: name, project: ownerOf(skill)?.id })),
      spacer(),
      button(say.archive, () => archive(name), { class: "danger" }),
    );
  }
  return toolbar(
    button(say.enable, () => change("enable", { name }), { class: "primary", disabled: problems.length > 0 }),
    project !== null && button(say.enableEverywhere, enableEverywhere, { disabled: problems.length > 0 }),
    button(say.merge, () => mergeDraft(skill)),
    edit,
    spacer(),
    button(say.reject, () => reject(name), { class: "danger" }),
  );
}
