// What pawl has done lately, and whether it helps.

/** @import { Status } from "../../base/protocol.js" */
import { query } from "../../base/api.js";
import { h } from "../../base/dom.js";
import { moment } from "../../base/format.js";
import { callout, empty, hint, spacer, toolbar } from "../../parts/blocks.js";
import { select } from "../../parts/controls.js";
import { region } from "../../parts/region.js";
import { words } from "../../words/index.js";
import { activity } from "./activity.js";
import { benefit } from "./benefit.js";
import { harnesses } from "./harnesses.js";

const SPANS = [7, 30, 90];
let span = 30;

/** @param {Status} status */
function warnings({ enabled, jobs }) {
  const say = words.overview;
  const off = /** @type {const} */ (["guard", "memory", "skills"]).filter((part) => !enabled[part]).map((part) => say.parts[part]);
  return [
    off.length > 0 && callout(say.switchedOff(off), "warn", h("a", { href: "#/settings" }, words.views.settings)),
    jobs.pausedUntil !== null && callout(say.paused(moment(jobs.pausedUntil), jobs.lastError?.message ?? ""), "warn"),
  ];
}

export function overviewView() {
  const say = words.overview;
  const view = region(async () => {
    const [stats, status] = await Promise.all([query("stats", { days: span }), query("status")]);
    const spans = SPANS.map((days) => [String(days), words.lastDays(days)]);
    const picker = select(words.period, spans, String(span), (days) => {
      span = Number(days);
      view.refresh();
    });
    const isUnused = stats.total + stats.days.length + stats.spending.length + status.harnesses.length === 0;
    const heading = toolbar(hint(say.holdings(stats.total, stats.withLessons)), spacer(), picker);
    return [
      warnings(status),
      isUnused ? empty(say.empty) : [heading, activity(stats, status, span)],
      benefit(stats.holdout),
      harnesses(status.harnesses),
    ];
  }, ["change", "loop"]);
  return view.element;
}
