// What an import would do, or has done.

/** @import { Outcome } from "./import-run.js" */
import { h, withCode } from "../../base/dom.js";
import { number } from "../../base/format.js";
import { callout, definitions, hint } from "../../parts/blocks.js";
import { words } from "../../words/index.js";

const REFUSALS_SHOWN = 50;

/**
 * @param {string} title
 * @param {Outcome} outcome
 */
export function report(title, { imported, skipped, refused, changes, journalDropped }) {
  const say = words.transfer;
  const changeLines = changes.map((change) => h("li", {}, withCode(change)));
  const refusalLines = refused.slice(0, REFUSALS_SHOWN).map(({ place, reason }) => h("li", {}, h("b", {}, place), " ", withCode(reason)));
  return [
    h("h3", {}, title),
    definitions("facts large", [
      [say.fresh, number(imported)],
      [say.skipped, number(skipped)],
      [say.refused, number(refused.length)],
    ]),
    changes.length > 0 && [callout(say.changes(changes.length), "warn"), h("ul", { class: "listing changes" }, changeLines)],
    refused.length > 0 && h("ul", { class: "listing refusals" }, refusalLines),
    refused.length > refusalLines.length && hint(say.more(refused.length - refusalLines.length)),
    journalDropped > 0 && callout(say.journalFull(journalDropped), "warn"),
  ].flat();
}
