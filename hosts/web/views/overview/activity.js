// Cuts, scores, help and model spending, day by day.

/** @import { Stats, Status } from "../../base/protocol.js" */
/** @import { Days } from "./chart.js" */
import { h } from "../../base/dom.js";
import { decimal, number } from "../../base/format.js";
import { card, hint } from "../../parts/blocks.js";
import { words } from "../../words/index.js";
import { dayChart, lastDays } from "./chart.js";

/**
 * @template Item
 * @param {Item[]} items
 * @param {(item: Item) => number} of
 */
const sum = (items, of) => items.reduce((total, item) => total + of(item), 0);

/**
 * @param {string} title
 * @param {string} figure
 * @param {string} detail
 * @param {HTMLElement | HTMLElement[]} chart
 */
const figureCard = (title, figure, detail, chart) =>
  card(title, h("div", { class: "headline" }, h("strong", {}, figure), hint(detail)), chart);

/**
 * @param {Stats} stats
 * @param {Days} days
 */
function cuts({ days: records }, days) {
  const say = words.overview;
  const chart = dayChart({ days, records, format: number, series: [{ label: say.cuts, tone: "warn", of: (day) => day.cuts }] });
  return figureCard(say.cuts, number(sum(records, (day) => day.cuts)), say.cutsDetail, chart);
}

/**
 * @param {Stats} stats
 * @param {Days} days
 */
function scores({ days: all, avgScore, verdicts }, days) {
  const say = words.overview;
  const records = all.filter((day) => day.turns > 0);
  const series = [{ label: say.score, tone: "accent", of: (/** @type {Stats["days"][0]} */ day) => day.avgScore }];
  const average = avgScore > 0 ? decimal(avgScore) : "–";
  const chart = dayChart({ days, records, series, format: decimal, scale: 1 });
  return figureCard(say.score, average, say.scoreOf, [hint(say.verdicts(verdicts)), chart]);
}

/**
 * @param {Stats} stats
 * @param {Days} days
 */
function help({ days: records }, days) {
  const say = words.overview;
  const [recalls, hints] = [sum(records, (day) => day.recalls), sum(records, (day) => day.hints)];
  const chart = dayChart({
    days,
    records,
    format: number,
    series: [
      { label: say.recalls, tone: "accent", of: (day) => day.recalls },
      { label: say.hints, tone: "second", of: (day) => day.hints },
    ],
  });
  return figureCard(say.help, number(recalls + hints), say.helpDetail(recalls, hints), chart);
}

/**
 * @param {Stats} stats
 * @param {Status["jobs"]} jobs
 * @param {Days} days
 */
function spending({ spending: records }, jobs, days) {
  const say = words.overview;
  /** @param {Exclude<keyof Stats["spending"][0], "day">} field */
  const total = (field) => sum(records, (day) => day[field]);
  // Not every backend counts tokens.
  const hasTokens = total("inputTokens") > 0 && records.every((day) => day.inputTokens > 0 || day.calls === day.failed);
  const volume = hasTokens
    ? say.tokens(total("inputTokens"), total("outputTokens"))
    : say.characters(total("inputChars"), total("outputChars"));
  const chart = dayChart({
    days,
    records,
    format: number,
    series: [
      { label: say.answered, tone: "second", of: (day) => day.calls - day.failed },
      { label: say.failed, tone: "bad", of: (day) => day.failed },
    ],
  });
  return figureCard(say.spending, number(total("calls")), `${volume} · ${say.today(jobs.today, jobs.cap)}`, chart);
}

/**
 * From the first day on which anything happened to the last.
 * @param {Stats} stats
 * @returns {Days}
 */
function coveredDays({ days, spending }) {
  const all = [...days, ...spending].map(({ day }) => day).sort();
  const today = lastDays(0, 0).last;
  return { first: all[0] ?? today, last: all.at(-1) ?? today };
}

/**
 * @param {Stats} stats
 * @param {Status} status
 * @param {number | undefined} span In days, or none for all time.
 */
export function activity(stats, { jobs }, span) {
  const days = span ? lastDays(span, -new Date().getTimezoneOffset()) : coveredDays(stats);
  // The cap on model calls, and so their record, goes by UTC days.
  const utcDays = span ? lastDays(span, 0) : days;
  return h("div", { class: "grid" }, cuts(stats, days), scores(stats, days), help(stats, days), spending(stats, jobs, utcDays));
}
