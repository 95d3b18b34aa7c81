// What pawl has done lately, and whether it helps.

/** @import { Status } from "../../base/protocol.js" */
import { query } from "../../base/api.js";
import { h } from "../../base/dom.js";
import { date, moment } from "../../base/format.js";
import { callout, empty, hint, spacer, toolbar } from "../../parts/blocks.js";
import { select } from "../../parts/controls.js";
import { region } from "../../parts/region.js";
import { words } from "../../words/index.js";
import { activity } from "./activity.js";
import { benefit } from "./benefit.js";
import { harnesses } from "./harnesses.js";

const SPANS = [7, 30, 90];
const USUAL_SPAN = 30;

/** In days. No log is that old. */
const ALL_TIME = 36_500;

/** @type {number | undefined} */
let chosenSpan;

/** Until the user chooses a period, it is the last month, or all time if every turn is older. */
async function statsOfPeriod() {
  const span = chosenSpan ?? USUAL_SPAN;
  const stats = await query("stats", { days: span });
  if (chosenSpan || stats.turns > 0 || stats.lastTurn === null) return { span, stats };
  return { span: ALL_TIME, stats: await query("stats", { days: ALL_TIME }) };
}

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
    const [{ span, stats }, status] = await Promise.all([statsOfPeriod(), query("status")]);
    const spans = [...SPANS.map((days) => [String(days), words.lastDays(days)]), [String(ALL_TIME), words.allTime]];
    const picker = select(words.period, spans, String(span), (days) => {
      chosenSpan = Number(days);
      view.refresh();
    });
    const isUnused = stats.lastTurn === null && stats.total + stats.days.length + stats.spending.length + status.harnesses.length === 0;
    const heading = toolbar(hint(say.holdings(stats.total, stats.withLessons)), spacer(), picker);
    const quiet = stats.turns === 0 && stats.lastTurn !== null && hint(say.lastTurn(date(stats.lastTurn)));
    return [
      warnings(status),
      isUnused ? empty(say.empty) : [heading, quiet, activity(stats, status, span === ALL_TIME ? undefined : span)],
      benefit(stats.holdout),
      harnesses(status.harnesses),
    ];
  }, ["change", "loop"]);
  return view.element;
}
