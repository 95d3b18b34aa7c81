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

/**
 * @param {string} label
 * @param {string} base
 * @param {Record<string, string>} titles By name.
 * @param {string} current
 */
export function tabs(label, base, titles, current) {
  const links = Object.entries(titles).map(([name, title]) =>
    h("a", { href: `${base}/${name}`, "data-key": `${base}/${name}`, "aria-current": name === current && "page" }, title, h("span")),
  );
  return h("nav", { class: "tabs", "aria-label": label }, links);
}

/**
 * Says on each link how many things wait for the user there.
 * @param {Record<string, number>} counts By the link's address.
 */
export function markWaiting(counts) {
  for (const [address, count] of Object.entries(counts)) {
    document.querySelector(`.tabs [href="${address}"] span`)?.replaceChildren(count > 0 ? number(count) : "");
  }
}
