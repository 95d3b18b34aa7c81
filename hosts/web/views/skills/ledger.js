// Makes a change to the library, and takes one back.

/** @import { Waiting } from "../../parts/waiting.js" */
import { named } from "../../base/format.js";
import { command } from "../../parts/command.js";
import { button } from "../../parts/controls.js";
import { toast } from "../../parts/toast.js";
import { words } from "../../words/index.js";

/** @param {string} id An entry of the ledger. */
export const undoButton = (id) =>
  button(words.skills.undo, async () => {
    await command("skills.undo", { id });
    toast(words.skills.undone);
  });

/**
 * @param {"enable" | "merge" | "reject" | "archive" | "restore" | "edit"} action
 * @param {{ name: string } & Record<string, unknown>} fields
 * @param {Waiting} [waiting]
 */
export async function change(action, fields, waiting) {
  const say = words.skills;
  const answer = await command(`skills.${action}`, fields, waiting);
  // If nothing changed, the id is that of an earlier change.
  if (answer.action) toast(`${named(say.actions, answer.action)} ${fields.name}`, { action: undoButton(answer.id) });
  else toast(say.unchanged);
}
