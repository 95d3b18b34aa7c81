// Draws a unified diff.

import { h } from "../base/dom.js";

/** The two lines that name a file. */
const HEADER = /^--- a\/.*\n\+\+\+ b\/(.*)\n/gm;

/** @param {string} line */
const lineOf = (line) => h(line.startsWith("+") ? "ins" : line.startsWith("-") ? "del" : "span", {}, line);

/**
 * A diff of several files names each of them.
 * @param {string} diff
 */
export function diffBlock(diff) {
  const hasSeveral = [...diff.matchAll(HEADER)].length > 1;
  const lines = diff
    .replace(HEADER, hasSeveral ? "$1\n" : "")
    .trimEnd()
    .split("\n");
  return h("pre", { class: "diff" }, lines.map(lineOf));
}
