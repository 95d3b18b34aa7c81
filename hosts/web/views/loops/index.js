// The journal of cuts, reminders and denials, with its totals.

/** @import { JournalStats, NamedCount } from "../../base/protocol.js" */
import { chosenProject, query } from "../../base/api.js";
import { h, sized } from "../../base/dom.js";
import { DAY_MS, named, number } from "../../base/format.js";
import { withLabels } from "../../base/projects.js";
import { card, empty, spacer, toolbar } from "../../parts/blocks.js";
import { command } from "../../parts/command.js";
import { button, select } from "../../parts/controls.js";
import { ask } from "../../parts/dialog.js";
import { region } from "../../parts/region.js";
import { pagedRows } from "../../parts/rows.js";
import { words } from "../../words/index.js";
import { allowButton, pendingAllowance } from "./allowance.js";
import { entryRow } from "./entry.js";

const TOTALS_SHOWN = 4;
const SPANS = [1, 7, 30];

/**
 * @param {string} title
 * @param {NamedCount[]} tallies Largest first.
 * @param {Record<string, string>} names
 */
function totalsCard(title, tallies, names) {
  const lines = tallies.map(({ name, count }) => ({ name: named(names, name), count }));
  if (lines.length > TOTALS_SHOWN) {
    const count = lines.splice(TOTALS_SHOWN - 1).reduce((sum, line) => sum + line.count, 0);
    lines.push({ name: words.loops.others, count });
  }
  const most = Math.max(...lines.map(({ count }) => count));
  const bars = lines.map(({ name, count }) => sized(h("li", {}, h("span", {}, name), h("b", {}, number(count))), { size: count / most }));
  return card(title, h("ul", { class: "totals" }, bars));
}

export function loopsView() {
  const say = words.loops;
  const filters = { rule: "", action: "", model: "", days: "" };
  /** The id of an entry to open, as in `#/loops/bcdfgh`. */
  const wanted = location.hash.split("/")[2];
  const isFiltered = () => Object.values(filters).some(Boolean);

  function resetFilters() {
    Object.assign(filters, { rule: "", action: "", model: "", days: "" });
    return Promise.all([head.refresh(), list.restart()]);
  }

  /** @param {number} count */
  function clear(count) {
    const project = chosenProject();
    const advice = say.clearAdvice(count, project !== null);
    ask({
      ...say.clearForm,
      advice,
      isDestructive: true,
      submit: (waiting) => command("journal.clear", { project }, waiting),
      done: resetFilters,
    });
  }

  /**
   * @param {keyof typeof filters} name
   * @param {string[][]} options
   */
  const filter = (name, options) =>
    select(say.filters[name], [["", say.any[name]], ...options], filters[name], (value) => {
      filters[name] = value;
      list.restart();
    });

  /** @param {JournalStats} stats */
  function totalsAndFilters({ count, byRule, byAction, byModel }) {
    const tables = /** @type {const} */ ([
      ["rule", byRule, say.rules],
      ["action", byAction, say.actions],
      ["model", byModel, say.models],
    ]);
    const cards = tables.map(([name, tallies, names]) => totalsCard(say.totals[name], tallies, names));
    /** @type {(tallies: NamedCount[], names: Record<string, string>) => string[][]} */
    const optionsFor = (tallies, names) => tallies.map(({ name }) => [name, named(names, name)]);
    const spans = SPANS.map((days) => [String(days), words.lastDays(days)]);
    return [
      h("div", { class: "thirds" }, cards),
      h(
        "div",
        { class: "toolbar filters" },
        tables.map(([name, tallies, names]) => filter(name, optionsFor(tallies, names))),
        filter("days", spans),
        toolbar(
          spacer(),
          allowButton(),
          button(say.clear, () => clear(count), { class: "danger" }),
        ),
      ),
    ];
  }

  const head = region(async () => {
    // The list below reports a failure, and once is enough.
    const stats = await query("journal.stats").catch(() => undefined);
    return stats && stats.count > 0 && totalsAndFilters(stats);
  }, ["change", "loop"]);

  const list = pagedRows({
    async load(paging) {
      const { rule, action, model, days } = filters;
      const since = days ? Date.now() - Number(days) * DAY_MS : null;
      const request = { ...paging, rule: rule || null, action: action || null, model: model || null, exactModel: true, since };
      const page = await withLabels(query("journal.list", request));
      return { ...page, total: page.matched };
    },
    show: (entry, index) => entryRow(entry, wanted ? entry.id === wanted : index === 0),
    startAt: wanted ? ({ id }) => id === wanted : undefined,
    /** @returns {HTMLElement} */
    whenEmpty: () => (isFiltered() ? empty(say.noMatch, button(say.resetFilters, resetFilters)) : empty(say.empty)),
    follows: ["change", "loop"],
  });
  if (wanted) Promise.all([head.loaded, list.loaded]).then(() => list.element.querySelector("[open]")?.scrollIntoView({ block: "center" }));
  return [pendingAllowance(), head.element, list.element];
}
