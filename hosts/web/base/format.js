// Numbers and times in the page's language.

import { words } from "../words/index.js";
import { h } from "./dom.js";

export const DAY_MS = 86_400_000;

/** @type {[Intl.RelativeTimeFormatUnit, number][]} */
const UNITS = [
  ["year", 365 * DAY_MS],
  ["month", 30 * DAY_MS],
  ["day", DAY_MS],
  ["hour", 3_600_000],
  ["minute", 60_000],
];

/** @param {number} value */
export const number = (value) => value.toLocaleString(words.locale);

/** @param {number} value */
export const decimal = (value) => value.toFixed(2);

/** @param {number} share */
export const percent = (share) => share.toLocaleString(words.locale, { style: "percent", maximumFractionDigits: 1 });

/**
 * With its year, unless that is this one.
 * @param {string} day Such as `2026-03-14`.
 */
export function shortDay(day) {
  const year = day.startsWith(String(new Date().getFullYear())) ? undefined : "numeric";
  return new Date(day).toLocaleDateString(words.locale, { year, month: "short", day: "numeric", timeZone: "UTC" });
}

/** @param {number} at */
export const date = (at) => new Date(at).toLocaleDateString(words.locale, { dateStyle: "medium" });

/** @type {(first: number, last: number) => string} */
export const dates = (first, last) => [...new Set([date(first), date(last)])].join(" – ");

/** @param {number} at */
export const moment = (at) => new Date(at).toLocaleString(words.locale, { dateStyle: "medium", timeStyle: "short" });

/**
 * How long ago, with the exact time as its tooltip.
 * @param {number | null} at
 */
export function ago(at) {
  if (!at) return words.never;
  const elapsed = Date.now() - at;
  const [unit, length] = UNITS.find(([, length]) => Math.abs(elapsed) >= length) ?? [];
  const text = unit && length ? new Intl.RelativeTimeFormat(words.locale).format(-Math.trunc(elapsed / length), unit) : words.justNow;
  return h("time", { title: moment(at) }, text);
}

/**
 * A name from the component in the page's language. One that this page does not know is shown as it is.
 * @param {Record<string, string>} names
 * @param {string} name
 */
export const named = (names, name) => (Object.hasOwn(names, name) && names[name]) || name;
