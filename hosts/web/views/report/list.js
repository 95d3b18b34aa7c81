// The report's lists. Each shows its first few rows until the user asks for all, so that the report fits a screen.

/** @import { Content } from "../../base/dom.js" */
/** @import { Report } from "../../base/protocol.js" */
import { fill, h } from "../../base/dom.js";
import { projectOf } from "../../base/projects.js";
import { card, hint } from "../../parts/blocks.js";
import { button } from "../../parts/controls.js";
import { words } from "../../words/index.js";

/** @typedef {{ project: string, projectId: string }} Row */
/** @typedef {ReturnType<typeof listMaker>} Lists */

/**
 * @param {Report} report
 * @param {Set<string>} unfolded The titles of the lists that show all their rows. It outlasts a redraw.
 */
export function listMaker(report, unfolded) {
  const hasSeveralProjects = new Set([...report.projects, ...report.commands, ...report.pitfalls].map((row) => row.projectId)).size > 1;

  /**
   * A row's project, unless the whole report is about one.
   * @param {Row} row
   */
  const projectLabel = (row) => hasSeveralProjects && projectOf({ project: row.projectId, projectName: row.project });

  /**
   * @template Item
   * @param {{ title: string, none: string }} wording
   * @param {Item[]} items
   * @param {number} shownAtFirst
   * @param {(item: Item) => Content} show
   */
  function listCard({ title, none }, items, shownAtFirst, show) {
    if (items.length === 0) return card(title, hint(none));
    const list = h("ul", { class: "findings-list" });
    const toggle = button("", flip, { class: "quiet more", "data-key": title });
    function draw() {
      const isUnfolded = unfolded.has(title);
      const shown = isUnfolded ? items : items.slice(0, shownAtFirst);
      fill(list, ...shown.map((item) => h("li", {}, show(item))));
      fill(toggle, isUnfolded ? words.report.showFewer : words.report.showAll(items.length));
    }
    function flip() {
      if (!unfolded.delete(title)) unfolded.add(title);
      draw();
    }
    draw();
    return card(title, items.length > shownAtFirst && toggle, list);
  }
  return { projectLabel, card: listCard };
}
