// The report of a period, for the chosen project or for all.

/** @import { Report } from "../../base/protocol.js" */
import { query } from "../../base/api.js";
import { h } from "../../base/dom.js";
import { DAY_MS, dates } from "../../base/format.js";
import { withLabels } from "../../base/projects.js";
import { empty, hint } from "../../parts/blocks.js";
import { select } from "../../parts/controls.js";
import { region } from "../../parts/region.js";
import { words } from "../../words/index.js";
import { asksCard } from "./asks.js";
import { listMaker } from "./list.js";
import { loopsCard } from "./loops.js";
import { pitfallsCard } from "./pitfalls.js";
import { commandsCard, filesCard, lastSessionCard } from "./work.js";

const SPANS = [7, 30, 90, 365];

/** In days, or empty for all time. */
let span = "";

/** @param {Report["projects"]} projects */
function coverage(projects) {
  const turns = projects.reduce((sum, project) => sum + project.turns, 0);
  const sessions = projects.reduce((sum, project) => sum + project.sessions, 0);
  const period = dates(Math.min(...projects.map(({ first }) => first)), Math.max(...projects.map(({ last }) => last)));
  return hint(words.report.coverage({ turns, sessions, projects: projects.length, period }));
}

export function findingsPart() {
  const say = words.report;
  /** @type {Set<string>} */
  const unfolded = new Set();
  const view = region(async () => {
    const report = await withLabels(query("report", { since: span ? Date.now() - Number(span) * DAY_MS : null }));
    if (report.projects.length + report.loops.length === 0) return empty(span ? say.emptyPeriod : words.overview.empty);
    const lists = listMaker(report, unfolded);
    const cards = [
      lastSessionCard(report.projects, lists),
      asksCard(report.asks, lists),
      commandsCard(report.commands, lists),
      filesCard(report.files, lists),
      loopsCard(report.loops),
    ];
    return [
      report.projects.length > 0 && coverage(report.projects),
      pitfallsCard(report.pitfalls, lists),
      h("div", { class: "findings" }, cards),
    ];
  }, ["change", "loop"]);

  const spans = [["", words.allTime], ...SPANS.map((days) => [String(days), words.lastDays(days)])];
  const control = select(words.period, spans, span, (days) => {
    span = days;
    view.refresh();
  });
  return { control, content: view.element };
}
