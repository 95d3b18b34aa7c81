// One skill: its text or diff, its evidence and its health.

/** @import { SkillDetails, SkillItem, SkillHealth } from "../../base/protocol.js" */
import { query } from "../../base/api.js";
import { h } from "../../base/dom.js";
import { ago } from "../../base/format.js";
import { ownerOf } from "../../base/projects.js";
import { badge, byline, callout, definitions } from "../../parts/blocks.js";
import { diffBlock } from "../../parts/diff.js";
import { foldingRow, rowText } from "../../parts/rows.js";
import { words } from "../../words/index.js";
import { skillActions } from "./changes.js";

const TONES = /** @type {const} */ ({ good: "good", ok: "plain", idle: "warn", problem: "bad" });

/** @param {SkillDetails} skill */
function source({ state, path, text, diff, similar: [closest] }) {
  const say = words.skills;
  const isCandidate = state === "candidate";
  const comparison = isCandidate && (closest ? say.against(closest) : say.allNew);
  return h("figure", { class: "file" }, h("figcaption", {}, byline(path, comparison)), isCandidate ? diffBlock(diff) : h("pre", {}, text));
}

/**
 * @param {SkillDetails} skill
 * @param {SkillHealth | undefined} health
 */
function body(skill, health) {
  const say = words.skills;
  const turns = skill.turns.map((turn) => h("div", {}, h("code", {}, turn)));
  const failures = skill.failReasons.map((reason) => h("div", {}, reason));
  return [
    skill.problems.map((problem) => callout(say.problem(problem), "bad")),
    skill.warnings.map((warning) => callout(say.warning(warning), "warn")),
    source(skill),
    definitions("sheet", [
      [say.health, health && say.healthOf(health.score, say.advice[health.tier])],
      [say.failures, failures],
      [say.evidence, turns.length > 0 ? turns : skill.state === "candidate" && say.noEvidence],
    ]),
    skillActions(skill),
  ];
}

/**
 * @param {SkillItem} skill
 * @param {SkillHealth | undefined} health Only an enabled skill has one.
 * @param {boolean} isOpen
 */
export function skillRow(skill, health, isOpen) {
  const say = words.skills;
  const { name, state, uses } = skill;
  const project = ownerOf(skill)?.label ?? skill.project ?? words.allProjects;
  const usage = uses > 0 ? [say.usage(skill), ago(skill.lastUsed)] : [say.unused];
  const summary = [
    rowText(
      name,
      h("span", { class: "description" }, skill.description),
      byline(project, ...(state === "candidate" ? [ago(skill.at)] : usage)),
    ),
    state === "candidate" && skill.recurring && badge(say.recurring, "accent"),
    skill.problems.length > 0 && badge(say.invalid, "bad"),
    health && badge(say.tiers[health.tier], TONES[health.tier]),
  ];
  return foldingRow(`${state}/${name}`, summary, async () => body(await query("skills.show", { name, state }), health), isOpen);
}
