// A chart with a column for each day.

import { h, sized } from "../../base/dom.js";
import { DAY_MS, shortDay } from "../../base/format.js";
import { words } from "../../words/index.js";

/** A single event should not look like a peak. */
const LOWEST_TOP = 4;

/**
 * The days that the last `span` times 24 hours touch, oldest first.
 * @param {number} span
 * @param {number} utcOffsetMinutes
 */
export function daysOf(span, utcOffsetMinutes) {
  const now = Date.now() + utcOffsetMinutes * 60_000;
  return Array.from({ length: span + 1 }, (_, index) => new Date(now - (span - index) * DAY_MS).toISOString().slice(0, 10));
}

/**
 * @template {{ day: string }} Day
 * @param {object} chart
 * @param {string[]} chart.days
 * @param {Day[]} chart.records Quiet days have none.
 * @param {{ label: string, tone: string, of: (record: Day) => number }[]} chart.series Stacked, from the bottom.
 * @param {(value: number) => string} chart.format
 * @param {number} [chart.scale] For values that are not counts: the top of their range. They are drawn as dots.
 */
export function dayChart({ days, records, series, format, scale }) {
  const byDay = new Map(records.map((record) => [record.day, record]));
  const top = scale ?? Math.max(LOWEST_TOP, ...records.map((record) => series.reduce((sum, { of }) => sum + of(record), 0)));
  /** @param {Day} record */
  const describe = (record) => `${shortDay(record.day)}: ${series.map(({ label, of }) => `${label} ${format(of(record))}`).join(", ")}`;

  const columns = days.map((day) => {
    const record = byDay.get(day);
    const marks = record && series.map(({ tone, of }) => sized(h("i", { class: tone }), { size: of(record) / top }));
    return h("div", { title: record && describe(record) }, marks);
  });
  const label = records.map(describe).join("; ") || words.overview.quiet;
  const legend = series.length > 1 && series.map(({ label, tone }) => h("span", { class: `legend ${tone}` }, label));
  return h(
    "figure",
    { class: "chart" },
    h("div", { class: scale ? "plot dots" : "plot", role: "img", "aria-label": label, "data-top": format(top) }, columns),
    h("figcaption", {}, h("span", {}, shortDay(days[0] ?? "")), h("span", {}, legend), h("span", {}, shortDay(days.at(-1) ?? ""))),
  );
}
