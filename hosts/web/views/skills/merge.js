// Merges a draft into an enabled skill, after showing what that very command does.

/** @import { SkillDetails } from "../../base/protocol.js" */
/** @import { Waiting } from "../../parts/waiting.js" */
import { preview, query } from "../../base/api.js";
import { kindOf } from "../../base/errors.js";
import { callout } from "../../parts/blocks.js";
import { field, select } from "../../parts/controls.js";
import { ask } from "../../parts/dialog.js";
import { diffBlock } from "../../parts/diff.js";
import { region } from "../../parts/region.js";
import { readWhenUnlocked } from "../../parts/waiting.js";
import { words } from "../../words/index.js";
import { change } from "./ledger.js";

/**
 * The enabled skills, with the draft's namesake and those like it first.
 * @param {SkillDetails} draft
 */
async function targetsOf({ name, similar }) {
  const enabled = (await query("skills.list")).items.filter(({ state }) => state === "enabled").map((skill) => skill.name);
  return [...new Set([name, ...similar, ...enabled])].filter((target) => enabled.includes(target));
}

/**
 * @param {string} name
 * @param {string} into
 * @param {boolean} replace
 */
async function planOf(name, into, replace) {
  const { version } = await query("skills.show", { name: into, state: "enabled" });
  const fields = { name, into, replace, version };
  const { diff, warnings } = await preview("skills.merge", fields);
  return { fields, diff, warnings };
}

/** @param {SkillDetails} draft */
export async function mergeDraft(draft) {
  const say = words.skills;
  const targets = await readWhenUnlocked(() => targetsOf(draft));
  if (targets.length === 0) throw new Error(say.nothingToMergeInto);
  const options = targets.map((target) => [target, target]);
  const into = select(say.mergeTarget, options, "", () => outcome.refresh());
  const how = select(say.mergeHow, Object.entries(say.mergeWays), "replace", () => outcome.refresh());
  const plan = () => planOf(draft.name, into.value, how.value === "replace");

  /** @type {WeakMap<Element, Awaited<ReturnType<typeof plan>>>} The plan that each drawn diff stands for. */
  const plans = new WeakMap();
  const outcome = region(async () => {
    const planned = await plan();
    const block = diffBlock(planned.diff);
    plans.set(block, planned);
    return [planned.warnings.map((warning) => callout(say.warning(warning), "warn")), block];
  });

  /** @returns {Promise<never>} */
  async function showAgain() {
    await outcome.refresh();
    throw new Error(say.mergeChanged);
  }

  /** @param {Waiting} waiting */
  async function submit(waiting) {
    const block = outcome.element.querySelector(".diff");
    const shown = block && plans.get(block);
    // `version` guards the enabled skill only, and the draft may have been edited too.
    const current = await readWhenUnlocked(plan, waiting);
    if (JSON.stringify(current) !== JSON.stringify(shown)) return showAgain();
    await change("merge", current.fields, waiting).catch((error) => (kindOf(error) === "changed" ? showAgain() : Promise.reject(error)));
  }
  ask({ ...say.mergeForm(draft.name), fields: [field(say.mergeTarget, into), field(say.mergeHow, how), outcome.element], submit });
}
