// Links between views, and between the parts of one. The address holds the place, as `#/memory/facts`.

import { h } from "../base/dom.js";
import { number } from "../base/format.js";

/**
 * The name at a depth of the address if it is one of `table`'s, and otherwise its first.
 * @template {string} Name
 * @param {Record<Name, unknown>} table
 * @param {number} depth
 */
export function placeIn(table, depth) {
  const names = /** @type {Name[]} */ (Object.keys(table));
  return /** @type {Name} */ (names.find((name) => name === location.hash.split("/")[depth]) ?? names[0]);
}

/** @type {Map<string, string>} What each link says of the things that wait behind it, by its address. */
const waiting = new Map();

/**
 * @param {string} label
 * @param {string} base
 * @param {Record<string, string>} titles By name.
 * @param {string} current
 */
export function tabs(label, base, titles, current) {
  const links = Object.entries(titles).map(([name, title]) => {
    const href = `${base}/${name}`;
    return h("a", { href, "data-key": href, "aria-current": name === current && "page" }, title, h("span", {}, waiting.get(href)));
  });
  return h("nav", { class: "tabs", "aria-label": label }, links);
}

/**
 * Says how many things wait for the user in a part of a view, on the links to both.
 * @param {string} view
 * @param {string} part
 * @param {number} count
 */
export function markWaiting(view, part, count) {
  const text = count > 0 ? number(count) : "";
  for (const href of [`#/${view}`, `#/${view}/${part}`]) {
    waiting.set(href, text);
    document.querySelector(`.tabs [href="${href}"] span`)?.replaceChildren(text);
  }
}
