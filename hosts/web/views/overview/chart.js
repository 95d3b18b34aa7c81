// A chart with a column for each day.

import { h, sized } from "../../base/dom.js";
import { DAY_MS, shortDay } from "../../base/format.js";
import { words } from "../../words/index.js";

/** A single event should not look like a peak. */
const LOWEST_TOP = 4;

/** @typedef {{ first: string, last: string }} Days Each such as `2026-03-14`. */

/**
 * The days that the last `span` times 24 hours touch.
 * @param {number} span
 * @param {number} utcOffsetMinutes
 * @returns {Days}
 */
export function lastDays(span, utcOffsetMinutes) {
  const now = Date.now() + utcOffsetMinutes * 60_000;
  /** @param {number} at */
  const dayOf = (at) => new Date(at).toISOString().slice(0, 10);
  return { first: dayOf(now - span * DAY_MS), last: dayOf(now) };
}

/**
 * @template {{ day: string }} Day
 * @param {object} chart
 * @param {Days} chart.days
 * @param {Day[]} chart.records Quiet days have none.
 * @param {{ label: string, tone: string, of: (record: Day) => number }[]} chart.series Stacked, from the bottom.
 * @param {(value: number) => string} chart.format
 * @param {number} [chart.scale] For values that are not counts: the top of their range. They are drawn as dots.
 */
export function dayChart({ days, records, series, format, scale }) {
  const top = scale ?? Math.max(LOWEST_TOP, ...records.map((record) => series.reduce((sum, { of }) => sum + of(record), 0)));
  /** @param {Day} record */
  const describe = (record) => `${shortDay(record.day)}: ${series.map(({ label, of }) => `${label} ${format(of(record))}`).join(", ")}`;

  /** @param {string} day */
  const indexOf = (day) => (Date.parse(day) - Date.parse(days.first)) / DAY_MS;
  const count = indexOf(days.last) + 1;
  const shown = records.filter(({ day }) => days.first <= day && day <= days.last);
  const columns = shown.map((record) => {
    const marks = series.map(({ tone, of }) => sized(h("i", { class: tone }), { size: of(record) / top }));
    return sized(h("div", { title: describe(record) }, marks), { at: indexOf(record.day) / count, width: 1 / count });
  });
  const label = records.map(describe).join("; ") || words.overview.quiet;
  const legend = series.length > 1 && series.map(({ label, tone }) => h("span", { class: `legend ${tone}` }, label));
  return h(
    "figure",
    { class: "chart" },
    h("div", { class: scale ? "plot dots" : "plot", role: "img", "aria-label": label, "data-top": format(top) }, columns),
    h("figcaption", {}, h("span", {}, shortDay(days.first)), h("span", {}, legend), h("span", {}, shortDay(days.last))),
  );
}
