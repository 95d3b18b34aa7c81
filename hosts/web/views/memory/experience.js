// One experience: what the agent is told, why, and what it was learned from.

/** @import { ExperienceDetails, ExperienceItem, FoundExperience } from "../../base/protocol.js" */
/** @import { Waiting } from "../../parts/waiting.js" */
import { query } from "../../base/api.js";
import { h, withCode } from "../../base/dom.js";
import { ago, date, decimal, named, percent } from "../../base/format.js";
import { projectOf } from "../../base/projects.js";
import { badge, byline, definitions, hint, spacer, toolbar } from "../../parts/blocks.js";
import { command } from "../../parts/command.js";
import { button, field } from "../../parts/controls.js";
import { ask } from "../../parts/dialog.js";
import { saveOver } from "../../parts/overwrite.js";
import { foldingRow, rowText } from "../../parts/rows.js";
import { askAboutSecrets } from "../../parts/secrets.js";
import { words } from "../../words/index.js";
import { deleteButton } from "./delete.js";
import { matchLines } from "./match.js";

/** The agent's text begins with the task, which the row's title already gives. */
const TITLE_AGAIN = /^(Task: ".*?"\.\s*|Note: .*)/s;

const TONES = /** @type {const} */ ({ pass: "good", fail: "bad", unknown: "plain" });

/** @param {ExperienceItem} experience */
const harnessOf = ({ harness }) => harness && named(words.harnesses.names, harness);

/** @param {ExperienceDetails} experience */
function edit({ id, note, text, task }) {
  const say = words.memory;
  // Empty text restores pawl's own, and a lesson without a task has none.
  const input = h("textarea", { rows: 8, required: !task }, note ?? text);
  const opened = input.value;
  /** @param {Waiting} waiting */
  async function submit(waiting) {
    if (input.value === opened) return;
    const choice = await askAboutSecrets(input.value);
    await saveOver({
      seen: note ?? "",
      save: (was) => command("memory.edit", { id, text: input.value, was, ...choice }, waiting),
      async readNewer() {
        const newer = await query("memory.show", { id });
        return { text: newer.note ?? newer.text, version: newer.note ?? "" };
      },
    });
  }
  const advice = task ? say.editAdvice : say.addForm.advice;
  ask({ title: say.editTitle, advice, verb: words.save, fields: field(say.addForm.label, input), draftKey: `memory.edit/${id}`, submit });
}

/** @param {ExperienceDetails["obstacles"][0]} obstacle */
const obstacleLines = ({ error, fix, withheld }) =>
  h("div", {}, h("code", {}, error), hint(fix ? words.memory.fix(fix) : withheld ? words.memory.withheld(withheld) : words.memory.noFix));

/** @param {ExperienceDetails} experience */
function body(experience) {
  const say = words.memory;
  const { id, pinned, lastReason } = experience;
  /** @param {string} text */
  const code = (text) => h("div", {}, h("code", {}, text));
  return [
    definitions("sheet", [
      [say.told, h("blockquote", {}, withCode(experience.text))],
      [say.why, lastReason ? say.reason(lastReason) : say.neverRecalled],
      [say.task, experience.task !== experience.title && experience.task],
      [say.answer, experience.answer && h("blockquote", {}, withCode(experience.answer))],
      [say.errors, experience.obstacles.map(obstacleLines)],
      [say.edited, experience.files.filter(({ edited }) => edited).map(({ path }) => code(path))],
      [say.checks, experience.checks.map(code)],
      [say.log, experience.log && code(experience.log)],
    ]),
    definitions("facts", [
      [say.score, experience.score !== null && decimal(experience.score)],
      [say.confidence, percent(experience.confidence)],
      [say.writtenBy, named(say.authors, experience.lessonBy)],
      [words.harnesses.harness, harnessOf(experience)],
      [words.id, h("code", {}, id)],
    ]),
    toolbar(
      button(words.edit, () => edit(experience)),
      button(pinned ? say.unpin : say.pin, () => command("memory.edit", { id, pinned: !pinned }), { title: say.pinAdvice }),
      spacer(),
      deleteButton(experience, experience.title),
    ),
  ];
}

/**
 * @param {ExperienceItem | FoundExperience} experience
 * @param {string} searched
 */
export function experienceRow(experience, searched) {
  const say = words.memory;
  const { id, title, text, at, uses, verdict } = experience;
  const [project, recalled] = [projectOf(experience), uses > 0 && say.uses(uses)];
  const lines =
    "passage" in experience
      ? [matchLines(experience, searched), byline(date(at), project, harnessOf(experience), recalled, experience.log)]
      : [h("span", { class: "preview" }, withCode(text.replace(TITLE_AGAIN, ""))), byline(ago(at), project, recalled)];
  const kind = experience.score === null ? badge(say.lesson) : badge(say.verdicts[verdict], TONES[verdict]);
  const summary = [
    rowText(withCode(title), ...lines),
    experience.pinned && badge(say.pinned, "accent"),
    experience.lessonBy === "agent" ? badge(say.agentsNote, "warn") : kind,
  ];
  return foldingRow(id, summary, async () => body(await query("memory.show", { id })));
}
