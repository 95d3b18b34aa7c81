// One experience: what the agent is told, why, and what it was learned from.

/** @import { ExperienceDetails, ExperienceItem, FoundExperience } from "../../base/protocol.js" */
/** @import { Waiting } from "../../parts/waiting.js" */
import { query } from "../../base/api.js";
import { h, withCode } from "../../base/dom.js";
import { ago, decimal, named, percent } from "../../base/format.js";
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

/** The agent's text begins with the task, which the row's title already gives. */
const TITLE_AGAIN = /^(Task: ".*?"\.\s*|Note: .*)/s;

const TONES = /** @type {const} */ ({ pass: "good", fail: "bad", unknown: "plain" });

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
      [say.errors, experience.obstacles.map(obstacleLines)],
      [say.edited, experience.files.filter(({ edited }) => edited).map(({ path }) => code(path))],
      [say.checks, experience.checks.map(code)],
    ]),
    definitions("facts", [
      [say.score, experience.score !== null && decimal(experience.score)],
      [say.confidence, percent(experience.confidence)],
      [say.writtenBy, named(say.authors, experience.lessonBy)],
      [words.harnesses.harness, experience.harness && named(words.harnesses.names, experience.harness)],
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

/** @param {ExperienceItem & Partial<FoundExperience>} experience */
export function experienceRow(experience) {
  const say = words.memory;
  const { id, title, text, reason, uses, verdict } = experience;
  const match =
    reason &&
    h("span", { class: experience.clearsFloor ? "match" : "hint" }, say.match(say.reason(reason), experience.clearsFloor === true));
  const summary = [
    rowText(
      withCode(title),
      h("span", { class: "preview" }, withCode(text.replace(TITLE_AGAIN, ""))),
      match,
      byline(ago(experience.at), projectOf(experience), uses > 0 && say.uses(uses)),
    ),
    experience.pinned && badge(say.pinned, "accent"),
    experience.score === null ? badge(say.lesson) : badge(say.verdicts[verdict], TONES[verdict]),
  ];
  return foldingRow(id, summary, async () => body(await query("memory.show", { id })));
}
