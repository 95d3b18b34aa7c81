// What the user keeps asking for, each with what would spare them the request.

/** @import { ReportedAsk } from "../../base/protocol.js" */
/** @import { Lists } from "./list.js" */
import { h, withCode } from "../../base/dom.js";
import { askToAdd } from "../../parts/add.js";
import { byline } from "../../parts/blocks.js";
import { command } from "../../parts/command.js";
import { button } from "../../parts/controls.js";
import { toast } from "../../parts/toast.js";
import { words } from "../../words/index.js";

const SHOWN_AT_FIRST = 2;

/** @param {ReportedAsk} ask */
async function accept({ offer, id, text, projectId }) {
  const say = words.report.asks;
  if (offer === "preference") {
    await askToAdd("preferences.add", words.preferences.addForm, { text, project: projectId, done: () => toast(say.added) });
  } else {
    await command("skills.collect", { id, project: { name: projectId } });
    toast(say.queued);
  }
}

/**
 * @param {ReportedAsk[]} asks
 * @param {Lists} lists
 */
export function asksCard(asks, lists) {
  const say = words.report.asks;
  return lists.card(say, asks, SHOWN_AT_FIRST, (ask) => [
    h("div", { class: "row-text" }, h("q", {}, withCode(ask.text)), byline(lists.projectLabel(ask), words.report.sessions(ask.sessions))),
    button(say.offers[ask.offer], () => accept(ask), { "data-key": `${ask.offer}/${ask.id}` }),
  ]);
}
