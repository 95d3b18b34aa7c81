// Changes to the library. Each can be undone, from its toast or from the history.

/** @import { SkillDetails } from "../../base/protocol.js" */
import { command } from "../../base/api.js";
import { h } from "../../base/dom.js";
import { hint, spacer, toolbar } from "../../parts/blocks.js";
import { button, field } from "../../parts/controls.js";
import { ask } from "../../parts/dialog.js";
import { toast } from "../../parts/toast.js";
import { words } from "../../words/index.js";

/** @param {string} id An entry of the ledger. */
export const undoButton = (id) =>
  button(words.skills.undo, async () => {
    await command("skills.undo", { id });
    toast(words.skills.undone);
  });

/** @param {SkillDetails} skill */
export function skillActions({ name, state, text, problems, similar }) {
  const say = words.skills;

  /** @param {"enable" | "merge" | "reject" | "archive" | "restore" | "edit"} action */
  async function change(action, fields = {}) {
    const { id, warnings } = await command(`skills.${action}`, { name, ...fields });
    toast([`${say.actions[action]} ${name}`, warnings.map(hint)], {
      tone: warnings.length > 0 ? "warn" : "good",
      action: undoButton(id),
    });
  }

  function reject() {
    const reason = h("input");
    const submit = () => change("reject", { reason: reason.value.trim() || null });
    ask({ ...say.rejectForm(name), fields: field(say.rejectReason, reason), isDestructive: true, submit });
  }

  function edit() {
    const file = h("textarea", { class: "source", rows: 16, required: true, spellcheck: "false" }, text);
    ask({ ...say.editForm(name), fields: field("SKILL.md", file), submit: () => change("edit", { text: file.value }) });
  }

  const archive = () => ask({ ...say.archiveForm(name), isDestructive: true, submit: () => change("archive") });
  const editButton = button(words.edit, edit);
  if (state === "enabled") return toolbar(editButton, spacer(), button(say.archive, archive, { class: "danger" }));
  if (state === "archived") return toolbar(button(say.restore, () => change("restore")));
  return toolbar(
    button(say.enable, () => change("enable"), { class: "primary", disabled: problems.length > 0 }),
    similar.map((into) => button(say.mergeInto(into), () => change("merge", { into }))),
    editButton,
    spacer(),
    button(say.reject, reject, { class: "danger" }),
  );
}
