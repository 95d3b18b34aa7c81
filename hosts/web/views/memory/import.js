// Imports a file after a preview. The work goes on while the user looks at another view.

/** @import { Content } from "../../base/dom.js" */
/** @import { Unfinished } from "../../base/unfinished.js" */
/** @import { Contents } from "./import-file.js" */
import { chosenProject, preview } from "../../base/api.js";
import { fill, h, withCode } from "../../base/dom.js";
import { Cancelled, messageOf } from "../../base/errors.js";
import { knownProjects } from "../../base/projects.js";
import { unfinished } from "../../base/unfinished.js";
import { callout, card, hint, toolbar } from "../../parts/blocks.js";
import { command } from "../../parts/command.js";
import { button } from "../../parts/controls.js";
import { toast } from "../../parts/toast.js";
import { words } from "../../words/index.js";
import { readItems } from "./import-file.js";
import { report } from "./import-report.js";
import { runImport } from "./import-run.js";

/** @typedef {{ name: string, contents: Contents, project: { name: string } | null, asTyped: boolean }} Job */

/** @type {Unfinished<{ name: string, imported: number, total: number }>} */
const underWay = unfinished("import");

/** These outlast the card, which is made anew at each visit. */
const stage = h("div", { class: "region", tabindex: -1, "aria-live": "polite" });
const input = h("input", { type: "file", hidden: true, onchange: openFile });
const choose = h("button", { type: "button", onclick: () => input.click() });

const stageLink = () => h("a", { href: "#/memory/transfer" }, words.loops.show);

/**
 * Shows a bar while `work` runs, and then what it returns. A failure is also shown wherever the user has gone.
 * @param {(progress: HTMLProgressElement) => Promise<Content>} work
 * @param {(error: unknown) => string} explain
 */
async function show(work, explain) {
  const progress = h("progress", { "aria-label": words.transfer.working });
  fill(stage, progress);
  stage.focus();
  choose.disabled = true;
  try {
    fill(stage, await work(progress));
  } catch (error) {
    const message = explain(error);
    fill(stage, callout(message, "bad"));
    if (!stage.isConnected) toast(withCode(message), { tone: "bad", action: stageLink() });
  }
  choose.disabled = false;
}

/** @param {Job} job */
async function apply({ name, contents, project, asTyped }) {
  const say = words.transfer;
  const state = { name, imported: 0, total: contents.found.length };
  /** @param {unknown[]} items */
  async function send(items) {
    const answer = await command("import", { items, project, asTyped });
    state.imported += answer.imported;
    underWay.set(state);
    return answer;
  }
  /** @param {HTMLProgressElement} progress */
  async function work(progress) {
    const outcome = await runImport("import", contents, send, progress);
    if (!stage.isConnected) toast(say.done(name), { action: stageLink(), stays: true });
    return report(say.done(name), outcome);
  }
  underWay.set(state);
  await show(work, (error) => [say.stopped(state), error instanceof Cancelled ? "" : say.cause(messageOf(error))].join(" "));
  underWay.clear();
}

/**
 * @param {Job} job
 * @param {HTMLProgressElement} progress
 * @returns {Promise<Content>}
 */
async function previewOf(job, progress) {
  const say = words.transfer;
  const { name, contents, project, asTyped } = job;
  const outcome = await runImport("preview", contents, (items) => preview("import", { items }, { project, asTyped }), progress);
  const label = project && new Map(await knownProjects()).get(project.name);
  const toggle = () => show((bar) => previewOf({ ...job, asTyped: !asTyped }, bar), failureOf(name));
  const keepSecrets = h("label", { class: "toolbar" }, h("input", { type: "checkbox", checked: asTyped, onchange: toggle }), say.asTyped);
  function cancel() {
    fill(stage);
    choose.focus();
  }
  const count = outcome.imported;
  const confirm = button(say.confirm(count), () => apply(job), { class: "primary", disabled: count === 0 });
  return [
    report(say.preview(name), outcome),
    hint(say.destination(label ?? words.allProjects)),
    (asTyped || outcome.changes.length > 0) && keepSecrets,
    toolbar(confirm, button(words.cancel, cancel)),
  ];
}

/** @type {(name: string) => (error: unknown) => string} */
const failureOf = (name) => (error) => `${name}: ${messageOf(error)}`;

function openFile() {
  const file = input.files?.[0];
  if (!file) return;
  // So that the same file, once mended, can be chosen again.
  input.value = "";
  const job = { name: file.name, project: chosenProject(), asTyped: false };
  show(async (progress) => previewOf({ ...job, contents: await readItems(file) }, progress), failureOf(file.name));
}

/** Reports an import that was under way when a harness closed its panel. */
export function reportInterruptedImport() {
  const state = underWay.get();
  if (state) toast(words.transfer.stopped(state), { tone: "bad" });
  underWay.clear();
}

export function importCard() {
  const say = words.transfer;
  choose.textContent = say.choose;
  return card(say.import, hint(say.importAbout(chosenProject() !== null)), toolbar(choose, input), stage);
}
