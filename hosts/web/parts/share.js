// Writes what the user picks, or a skill, into a project's repository, after showing the diff.

/** @import { Shareable } from "../base/protocol.js" */
/** @import { ShareRequest } from "../base/api.js" */
/** @import { Waiting } from "./waiting.js" */
import { events, share } from "../base/api.js";
import { h, withCode } from "../base/dom.js";
import { kindOf } from "../base/errors.js";
import { named } from "../base/format.js";
import { knownProjects, likeliestProject } from "../base/projects.js";
import { words } from "../words/index.js";
import { badge, callout, hint } from "./blocks.js";
import { field, select } from "./controls.js";
import { ask } from "./dialog.js";
import { diffBlock } from "./diff.js";
import { region } from "./region.js";
import { toast } from "./toast.js";
import { untilUnlocked } from "./waiting.js";

/**
 * @param {Shareable} item
 * @param {boolean} isPicked
 */
function choice({ id, kind, text, personal, shared }, isPicked) {
  const say = words.share;
  const box = h("input", { type: "checkbox", value: id, checked: isPicked || shared, disabled: shared });
  const mark = shared ? badge(say.shared, "good") : personal && badge(say.personal, "warn");
  return h("li", {}, h("label", {}, box, h("span", {}, h("b", {}, named(say.kinds, kind)), " ", withCode(text), " ", mark)));
}

/**
 * @param {Shareable[]} items
 * @param {string | undefined} only The id to pick at first, in place of all that are not personal.
 */
function choices(items, only) {
  const say = words.share;
  if (items.length === 0) return [hint(say.nothingToPick)];
  const lines = items.map((item) => choice(item, only ? item.id === only : !item.personal));
  return [
    only && !items.some(({ id }) => id === only) && callout(say.notOffered, "warn"),
    h("ul", { class: "listing picks" }, lines),
    items.some(({ personal, shared }) => personal && !shared) && hint(say.aboutPersonal),
  ];
}

/** @param {HTMLElement} list */
const pickedIn = (list) => [...list.querySelectorAll("input")].filter((box) => box.checked && !box.disabled).map((box) => box.value);

/**
 * The diff of a request that may change, and what writes the very diff that is on show.
 * @param {() => ShareRequest} request
 */
function planFor(request) {
  const say = words.share;
  /** @type {WeakMap<Element, { asked: string, version: string }>} What each drawn diff stands for. */
  const drawn = new WeakMap();
  const outcome = region(async () => {
    const asked = request();
    const { diff, version, path, warnings } = await share(asked);
    const notes = warnings.map((warning) => callout(warning, "warn"));
    if (!diff) return [notes, hint(say.noChange)];
    const block = diffBlock(diff);
    drawn.set(block, { asked: JSON.stringify(asked), version });
    return [notes, h("figure", { class: "file" }, h("figcaption", {}, path), block)];
  });

  /** @returns {Promise<never>} */
  async function showAgain() {
    await outcome.refresh();
    throw new Error(outcome.element.querySelector(".diff") ? say.changed : say.nothingWritten);
  }

  /** @param {Waiting} waiting */
  async function write(waiting) {
    const [asked, block] = [request(), outcome.element.querySelector(".diff")];
    const shown = block && drawn.get(block);
    if (shown?.asked !== JSON.stringify(asked)) return showAgain();
    const writing = untilUnlocked(() => share({ ...asked, version: shown.version }), waiting);
    const { path } = await writing.catch((error) => (kindOf(error) === "changed" ? showAgain() : Promise.reject(error)));
    events.dispatchEvent(new Event("change"));
    toast(withCode(say.written(path)));
  }
  return { ...outcome, write };
}

/**
 * @param {object} [subject]
 * @param {string} [subject.project] Its id, if the user is not to choose.
 * @param {string} [subject.only] As for `choices`.
 * @param {string} [subject.skill] The name of a skill to write, in place of picked items.
 */
export async function askToShare({ project, only, skill } = {}) {
  const say = words.share;
  const projects = (await knownProjects()).filter(([id]) => !project || id === project);
  if (projects.length === 0) throw new Error(say.needsProject);
  const target = select(words.project, projects, project ?? likeliestProject(), () => content.refresh());

  /** @type {ReturnType<typeof planFor> | undefined} */
  let plan;
  const content = region(async () => {
    plan = undefined;
    const scope = { project: { name: target.value } };
    const list = h("div", { class: "region" }, !skill && choices((await share(scope)).items, only));
    const own = planFor(() => ({ ...scope, ...(skill ? { skill } : { ids: pickedIn(list) }) }));
    list.addEventListener("change", own.refresh);
    if (scope.project.name === target.value) plan = own;
    return [list, own.element];
  });

  /** @param {Waiting} waiting */
  async function submit(waiting) {
    if (!plan?.element.isConnected) throw new Error(say.nothingWritten);
    await plan.write(waiting);
  }
  ask({ ...(skill ? say.skillForm(skill) : say.form), fields: [field(words.project, target), content.element], submit });
}
