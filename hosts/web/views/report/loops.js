// The loops of the report's projects together, and what they wasted.

/** @import { ReportedLoops } from "../../base/protocol.js" */
import { h } from "../../base/dom.js";
import { named, number } from "../../base/format.js";
import { byline, card, hint } from "../../parts/blocks.js";
import { words } from "../../words/index.js";

const RULES_SHOWN = 3;

/** @param {ReportedLoops[]} rows */
function commonestRules(rows) {
  /** @type {Map<string, number>} */
  const counts = new Map();
  for (const { name, count } of rows.flatMap(({ byRule }) => byRule)) counts.set(name, (counts.get(name) ?? 0) + count);
  return [...counts].sort((a, b) => b[1] - a[1]).slice(0, RULES_SHOWN);
}

/** @param {ReportedLoops[]} rows */
export function loopsCard(rows) {
  const say = words.report.loops;
  if (rows.length === 0) return card(say.title, hint(say.none));
  /** @param {"count" | "stopped" | "characters" | "calls"} field */
  const total = (field) => rows.reduce((sum, row) => sum + row[field], 0);
  return card(
    say.title,
    h("p", {}, say.counts(total("count"), total("stopped")), " ", say.waste(total("characters"), total("calls"))),
    byline(...commonestRules(rows).map(([rule, count]) => `${named(words.loops.rules, rule)} ${number(count)}`)),
  );
}
