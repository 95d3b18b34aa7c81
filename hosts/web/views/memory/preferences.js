// Standing instructions. One that pawl inferred waits here for the user's approval.

/** @import { PreferenceItem } from "../../base/protocol.js" */
import { query } from "../../base/api.js";
import { ago } from "../../base/format.js";
import { projectOf, withLabels } from "../../base/projects.js";
import { addButton } from "../../parts/add.js";
import { badge, byline, empty, hint, spacer, toolbar } from "../../parts/blocks.js";
import { command } from "../../parts/command.js";
import { button } from "../../parts/controls.js";
import { pagedRows, pageOf, row, rowText } from "../../parts/rows.js";
import { words } from "../../words/index.js";
import { deleteButton } from "./delete.js";

/** @param {PreferenceItem} preference */
function preferenceRow(preference) {
  const say = words.preferences;
  const { id, text, active, at } = preference;
  const approve = () => command("preferences.approve", { id });
  return row(
    id,
    rowText(text, byline(ago(at), projectOf(preference))),
    !active && [badge(say.waiting, "warn"), button(say.approve, approve)],
    deleteButton(preference, text),
  );
}

export function preferencesPart() {
  const say = words.preferences;
  const list = pagedRows({
    async load({ cursor }) {
      const { items } = await withLabels(query("preferences.list"));
      const waitingFirst = items.toSorted((a, b) => Number(a.active) - Number(b.active));
      return pageOf(waitingFirst, cursor);
    },
    show: preferenceRow,
    whenEmpty: () => empty(say.empty),
    follows: ["change", "preference"],
  });
  return [toolbar(hint(say.about), spacer(), addButton("preferences.add", say.addForm, list.restart)), list.element];
}
