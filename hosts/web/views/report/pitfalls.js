// The errors that return, and what the user can do about each.

/** @import { ReportedPitfall } from "../../base/protocol.js" */
/** @import { Waiting } from "../../parts/waiting.js" */
/** @import { Lists } from "./list.js" */
import { query } from "../../base/api.js";
import { h, withCode } from "../../base/dom.js";
import { ago } from "../../base/format.js";
import { badge, byline, toolbar } from "../../parts/blocks.js";
import { command } from "../../parts/command.js";
import { button, field } from "../../parts/controls.js";
import { ask } from "../../parts/dialog.js";
import { askToForget } from "../../parts/forget.js";
import { saveOver } from "../../parts/overwrite.js";
import { askAboutSecrets } from "../../parts/secrets.js";
import { askToShare } from "../../parts/share.js";
import { words } from "../../words/index.js";

const SHOWN_AT_FIRST = 5;
const TONES = /** @type {const} */ ({ unwarned: "plain", warned: "accent", stopped: "good", continues: "warn", gone: "good" });

/** @param {ReportedPitfall | undefined} pitfall */
const ownAdvice = (pitfall) => (pitfall?.edited && pitfall.fix) || "";

/** @param {ReportedPitfall} pitfall */
const quotedError = ({ error }) => h("blockquote", {}, h("code", {}, error));

/** @param {ReportedPitfall} pitfall */
function edit(pitfall) {
  const say = words.report.pitfalls;
  const { id, projectId } = pitfall;
  const project = { name: projectId };
  const input = h("textarea", { rows: 4 }, pitfall.fix);
  const opened = input.value;
  /** @param {Waiting} waiting */
  async function submit(waiting) {
    if (input.value === opened) return;
    const choice = await askAboutSecrets(input.value);
    await saveOver({
      seen: ownAdvice(pitfall),
      save: (was) => command("pitfalls.edit", { project, id, text: input.value, was, ...choice }, waiting),
      readNewer: async () => ({ text: ownAdvice((await query("report", { project })).pitfalls.find((newer) => newer.id === id)) }),
    });
  }
  const fields = [quotedError(pitfall), field(say.advice, input)];
  ask({ ...say.editForm, verb: words.save, fields, draftKey: `pitfalls.edit/${id}`, submit });
}

/** @param {ReportedPitfall} pitfall */
function actions(pitfall) {
  const say = words.report.pitfalls;
  const { id, projectId, state } = pitfall;
  const dismiss = () => askToForget(id, { name: projectId }, say.dismissForm, [quotedError(pitfall)]);
  const quiet = { class: "quiet" };
  return toolbar(
    button(words.edit, () => edit(pitfall), quiet),
    state !== "gone" && button(say.share, () => askToShare({ project: projectId, only: id }), quiet),
    button(say.dismissForm.verb, dismiss, quiet),
  );
}

/**
 * @param {ReportedPitfall[]} pitfalls
 * @param {Lists} lists
 */
export function pitfallsCard(pitfalls, lists) {
  const say = words.report.pitfalls;
  /** @param {ReportedPitfall} pitfall */
  function show(pitfall) {
    const { id, projectId, error, call, fix, edited, state } = pitfall;
    const remedy = fix ? [h("b", {}, edited ? say.yours : say.fix), " ", ...withCode(fix)] : [say.noFix, " ", h("code", {}, call)];
    const since = pitfall.warnedAt !== null && state !== "gone" && pitfall.sessionsSince > 0 && say.since(pitfall);
    return h(
      "div",
      { class: "pitfall", "data-key": `${projectId}/${id}`, tabindex: -1 },
      h("code", { class: "error", title: call }, error),
      badge(say.states[state], TONES[state]),
      h("p", { class: fix ? "remedy" : "remedy hint" }, remedy),
      byline(lists.projectLabel(pitfall), say.cost(pitfall), [say.lastMet, ago(pitfall.at)], since),
      actions(pitfall),
    );
  }
  return lists.card(say, pitfalls, SHOWN_AT_FIRST, show);
}
