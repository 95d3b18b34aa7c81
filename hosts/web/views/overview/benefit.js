// The holdout: turns that were given experience against those from which it was withheld.

/** @import { Holdout, HoldoutMeasure } from "../../base/protocol.js" */
/** @import { Waiting } from "../../parts/waiting.js" */
import { h, sized } from "../../base/dom.js";
import { decimal, named, percent } from "../../base/format.js";
import { badge, card, hint, table, toolbar } from "../../parts/blocks.js";
import { command } from "../../parts/command.js";
import { button } from "../../parts/controls.js";
import { ask } from "../../parts/dialog.js";
import { words } from "../../words/index.js";

const SUGGESTED_SHARE = 0.2;
const SHARES = ["corrections", "passes"];
const TONES = /** @type {const} */ ({ better: "good", worse: "bad", none: "plain" });

/**
 * The interval, with no difference in the middle. Each has its own scale, as the measures have different units.
 * @param {HoldoutMeasure} measure
 */
function intervalPlot({ low, high, difference, effect }) {
  const reach = 1.1 * Math.max(Math.abs(low), Math.abs(high)) || 1;
  /** @param {number} value */
  const place = (value) => (1 + value / reach) / 2;
  return sized(h("span", { class: `interval ${TONES[effect]}` }), { low: place(low), high: place(high), at: place(difference) });
}

/** @param {HoldoutMeasure} measure */
function measureCells(measure) {
  const say = words.benefit;
  const isShare = SHARES.includes(measure.name);
  /** @param {number} value */
  const digits = (value) => (isShare ? (100 * value).toFixed(1) : decimal(value));
  /** @param {number} value */
  const format = (value) => `${digits(value)}${isShare ? "%" : ""}`;
  /** @param {number} value */
  const signed = (value) => `${value < 0 ? "−" : "+"}${digits(Math.abs(value))}`;
  return [
    named(say.measures, measure.name),
    format(measure.given),
    format(measure.withheld),
    [intervalPlot(measure), say.interval(signed(measure.low), signed(measure.high), isShare)],
    badge(say.effects[measure.effect], TONES[measure.effect]),
  ];
}

/** @param {Holdout} holdout */
function notEnough({ share, given, withheld, needed }) {
  const say = words.benefit;
  /** @type {(label: string, count: number) => HTMLElement} */
  const arm = (label, count) =>
    h("label", {}, h("span", {}, label), h("span", {}, say.turnsOf(count, needed)), h("progress", { value: count, max: needed }));
  /** @param {Waiting} waiting */
  const submit = (waiting) => command("settings.set", { values: { holdout: SUGGESTED_SHARE } }, waiting);
  const start = () => ask({ title: say.start, advice: say.cost(percent(SUGGESTED_SHARE)), verb: say.start, submit });
  return [
    h("p", {}, h("strong", {}, say.notEnough), " ", share > 0 ? say.running(percent(share), needed) : say.off),
    share + given + withheld > 0 && h("div", { class: "arms" }, arm(say.given, given), arm(say.withheld, withheld)),
    share === 0 && toolbar(button(say.start, start)),
  ];
}

/** @param {Holdout} holdout */
export function benefit(holdout) {
  const say = words.benefit;
  if (!holdout.enough) return card(say.title, notEnough(holdout));
  const headings = [say.measure, say.given, say.withheld, say.difference, say.effect];
  return card(say.title, table(headings, holdout.measures.map(measureCells)), hint(say.method(holdout.given, holdout.withheld)));
}
