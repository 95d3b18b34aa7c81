// The library of skills, shelf by shelf, and the history of its changes.

/** @import { LedgerEntry, SkillItem, SkillHealth } from "../../base/protocol.js" */
import { query } from "../../base/api.js";
import { h } from "../../base/dom.js";
import { ago, named } from "../../base/format.js";
import { withLabels } from "../../base/projects.js";
import { badge, byline, empty, hint } from "../../parts/blocks.js";
import { pagedRows, pageOf, row, rowText } from "../../parts/rows.js";
import { placeIn, tabs } from "../../parts/tabs.js";
import { words } from "../../words/index.js";
import { undoButton } from "./ledger.js";
import { skillRow } from "./skill.js";

/** @param {SkillItem["state"]} state */
function shelf(state) {
  const say = words.skills;
  const room = h("p", { class: "hint" });
  /** @type {SkillHealth[]} */
  let health = [];
  const list = pagedRows({
    async load({ cursor }) {
      const skills = (await withLabels(query("skills.list"))).items.filter((skill) => skill.state === state);
      if (state === "enabled") {
        const { items, enabled, limit } = await query("skills.health");
        health = items;
        room.textContent = enabled > 0 ? say.room(enabled, limit) : "";
      }
      return pageOf(skills, cursor);
    },
    show(skill, index) {
      const own = health.find(({ name }) => name === skill.name);
      return skillRow(skill, own, state === "candidate" && index === 0);
    },
    whenEmpty: () => empty(say.empty[state]),
    follows: ["change", "skill"],
  });
  return [state === "candidate" ? hint(say.about) : room, list.element];
}

/** @param {LedgerEntry} entry */
function ledgerRow({ id, at, action, name, summary, undoable, undone }) {
  const say = words.skills;
  // Most summaries begin with what the title says: a verb and the name.
  const afterVerb = summary.slice(summary.indexOf(" ") + 1);
  const detail = name && afterVerb.startsWith(name) ? afterVerb.slice(name.length).replace(/^:? /, "") : summary;
  return row(
    id,
    rowText(`${named(say.actions, action)} ${name}`, byline(ago(at), detail)),
    undone && badge(say.wasUndone),
    undoable && undoButton(id),
  );
}

function history() {
  const list = pagedRows({
    load: (paging) => query("skills.log", paging),
    show: ledgerRow,
    whenEmpty: () => empty(words.skills.empty.history),
    follows: ["change", "skill"],
  });
  return [list.element];
}

const PARTS = { candidates: () => shelf("candidate"), enabled: () => shelf("enabled"), archived: () => shelf("archived"), history };

export function skillsView() {
  const part = placeIn(PARTS, 2);
  return [tabs(words.views.skills, "#/skills", words.skills.parts, part), PARTS[part]()];
}
