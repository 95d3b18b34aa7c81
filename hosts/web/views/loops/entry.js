// One entry of the journal.

/** @import { JournalEntry } from "../../base/protocol.js" */
import { download, h, jsonLines } from "../../base/dom.js";
import { ago, moment, named, number } from "../../base/format.js";
import { projectOf } from "../../base/projects.js";
import { badge, byline, definitions, hint, toolbar } from "../../parts/blocks.js";
import { command } from "../../parts/command.js";
import { button } from "../../parts/controls.js";
import { ask } from "../../parts/dialog.js";
import { foldingRow, rowText } from "../../parts/rows.js";
import { words } from "../../words/index.js";

/** @type {Record<string, "warn" | "bad">} */
const TONES = { retried: "warn", stopped: "bad", denied: "bad" };

const EXACT_RULES = ["cycle", "flood"];

/** A shorter unit would be drawn as stripes. */
const SHORTEST_MARKED_UNIT = 12;

/** @param {JournalEntry} entry */
const isOfStream = ({ channel }) => channel !== "calls" && channel !== "steps";

/**
 * The text before the onset, then the repeated text, with a mark for each round of an exact cycle.
 * @param {JournalEntry} entry
 */
function excerpt(entry) {
  const { lead, evidence, rule, period, onset } = entry;
  if (!evidence) return hint(words.loops.noText);
  const characters = [...evidence];
  const unit = rule === "cycle" && period >= SHORTEST_MARKED_UNIT ? period : characters.length;
  const rounds = Array.from({ length: Math.ceil(characters.length / unit) }, (_, round) =>
    h("mark", {}, characters.slice(round * unit, (round + 1) * unit).join("")),
  );
  const flag = isOfStream(entry) && h("span", { class: "onset" }, words.loops.onset(onset));
  const gap = (/** @type {boolean} */ isThere) => isThere && h("span", { class: "lead" }, "…");
  // The sample of an inexact repetition is taken near the cut, not at the onset.
  const sample = [gap(isOfStream(entry) && !EXACT_RULES.includes(rule)), ...rounds, gap(isOfStream(entry))];
  return h("pre", { class: "excerpt" }, lead && [gap(onset > [...lead].length), h("span", { class: "lead" }, lead)], flag, sample);
}

/** @param {JournalEntry} entry */
function falseAlarmActions({ id, wrong }) {
  const say = words.loops;
  if (!wrong) {
    const mark = () => ask({ ...say.wrongForm, submit: (waiting) => command("journal.wrong", { id }, waiting) });
    return toolbar(button(say.wrong, mark));
  }
  async function saveCase() {
    const marked = await command("journal.wrong", { id });
    download(`pawl-case-${id}.jsonl`, [jsonLines([marked.case])]);
  }
  const unmark = () => command("journal.wrong", { id, undo: true });
  return toolbar(button(say.saveCase, saveCase), button(say.unmark, unmark), hint(say.aboutCase));
}

/** @param {JournalEntry} entry */
function body(entry) {
  const say = words.loops;
  const thresholds = Object.entries(entry.thresholds).map(([name, value]) => [h("code", {}, name), ` ${value}`]);
  return [
    h("p", {}, say.reason(entry)),
    excerpt(entry),
    definitions("facts", [
      [say.time, moment(entry.at)],
      [say.cutAt, isOfStream(entry) && number(entry.offset)],
      [say.unit, entry.period > 0 && number(entry.period)],
      [words.harnesses.harness, entry.harness && named(words.harnesses.names, entry.harness)],
      [say.preset, entry.preset],
      [say.session, entry.session],
      [words.id, h("code", {}, entry.id)],
    ]),
    definitions("facts", [[say.thresholds, thresholds.length > 0 && byline(...thresholds)]]),
    falseAlarmActions(entry),
  ];
}

/**
 * @param {JournalEntry} entry
 * @param {boolean} isOpen
 */
export function entryRow(entry, isOpen) {
  const say = words.loops;
  const summary = [
    rowText(
      named(say.rules, entry.rule),
      h("span", { class: "preview" }, entry.evidence),
      byline(ago(entry.at), named(say.channels, entry.channel), entry.model, entry.projectName && projectOf(entry)),
    ),
    entry.wrong && badge(say.falseAlarm, "accent"),
    badge(named(say.actions, entry.action), TONES[entry.action]),
  ];
  return foldingRow(entry.id, summary, async () => body(entry), isOpen);
}
