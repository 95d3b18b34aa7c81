// Pieces of layout that the views share.

/** @import { Content } from "../base/dom.js" */
import { h, withCode } from "../base/dom.js";

/** @typedef {"plain" | "accent" | "good" | "warn" | "bad"} Tone */

/**
 * @param {string} text
 * @param {Tone} [tone]
 */
export const badge = (text, tone = "plain") => h("span", { class: `badge ${tone}` }, text);

/**
 * @param {string} title
 * @param {Content[]} content
 */
export const card = (title, ...content) => h("section", { class: "card", "aria-label": title }, h("h2", {}, title), ...content);

/** @param {string} text */
export const hint = (text) => h("p", { class: "hint" }, withCode(text));

/**
 * @param {string} text
 * @param {Tone} tone
 * @param {Content} [action]
 */
export const callout = (text, tone, action) =>
  h("div", { class: `callout ${tone}`, role: tone === "bad" && "alert" }, h("p", {}, withCode(text)), action);

/**
 * @param {{ title: string, advice: string }} state
 * @param {Content} [action]
 */
export const empty = ({ title, advice }, action) => h("div", { class: "empty" }, h("h2", {}, title), hint(advice), action);

/** @param {Content[]} controls */
export const toolbar = (...controls) => h("div", { class: "toolbar" }, ...controls);

export const spacer = () => h("span", { class: "spacer" });

/**
 * Short facts on one line.
 * @param {Content[]} parts
 */
export const byline = (...parts) => h("span", { class: "byline" }, ...parts.map((part) => part && h("span", {}, part)));

/**
 * Labelled values. Those without a value are left out.
 * @param {string} layout
 * @param {[string, Content][]} pairs
 */
export function definitions(layout, pairs) {
  const given = pairs.filter(([, value]) => (Array.isArray(value) ? value.length > 0 : value));
  return h("dl", { class: layout }, ...given.map(([label, value]) => h("div", {}, h("dt", {}, label), h("dd", {}, value))));
}

/**
 * A table whose rows become labelled blocks in a narrow panel. The first cell heads its row.
 * @param {string[]} headings
 * @param {Content[][]} rows
 */
export function table(headings, rows) {
  /** @param {Content[]} cells */
  const line = ([first, ...rest]) =>
    h("tr", {}, h("th", { scope: "row" }, first), ...rest.map((cell, index) => h("td", { "data-label": headings[index + 1] }, cell)));
  const head = h("tr", {}, ...headings.map((heading) => h("th", { scope: "col" }, heading)));
  return h("table", {}, h("thead", {}, head), h("tbody", {}, rows.map(line)));
}
