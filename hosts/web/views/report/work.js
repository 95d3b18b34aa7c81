// How the work goes: where it stopped, how it is checked, and the files that it returns to.

/** @import { Report } from "../../base/protocol.js" */
/** @import { Lists } from "./list.js" */
import { h, withCode } from "../../base/dom.js";
import { ago, named } from "../../base/format.js";
import { byline } from "../../parts/blocks.js";
import { words } from "../../words/index.js";

const SESSIONS_AT_FIRST = 2;
const LINES_AT_FIRST = 4;

/**
 * @param {Report["projects"]} projects
 * @param {Lists} lists
 */
export function lastSessionCard(projects, lists) {
  const say = words.report.lastSession;
  const newestFirst = projects.filter(({ lastTitle }) => lastTitle).toSorted((a, b) => b.last - a.last);
  return lists.card(say, newestFirst, SESSIONS_AT_FIRST, (project) =>
    h(
      "div",
      { class: "row-text" },
      h("p", {}, withCode(project.lastTitle ?? "")),
      project.undone && h("p", {}, h("b", {}, say.undone), " ", withCode(project.undone)),
      byline(lists.projectLabel(project), ago(project.last)),
    ),
  );
}

/**
 * @param {Report["commands"]} commands
 * @param {Lists} lists
 */
export function commandsCard(commands, lists) {
  const say = words.report.commands;
  return lists.card(say, commands, LINES_AT_FIRST, (row) => [
    h("span", {}, h("code", {}, row.command)),
    byline(lists.projectLabel(row), named(say.goals, row.goal)),
  ]);
}

/**
 * @param {Report["files"]} files
 * @param {Lists} lists
 */
export function filesCard(files, lists) {
  return lists.card(words.report.files, files, LINES_AT_FIRST, (file) => [
    h("span", {}, h("code", {}, file.path)),
    byline(lists.projectLabel(file), words.report.sessions(file.sessions)),
  ]);
}
