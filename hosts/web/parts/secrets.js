// Asks what to do with typed text that seems to hold a secret.

import { query } from "../base/api.js";
import { h } from "../base/dom.js";
import { Cancelled } from "../base/errors.js";
import { words } from "../words/index.js";
import { question } from "./question.js";

/** What the component puts in a secret's place. */
export const REDACTED = "[redacted]";

/** @typedef {{ before: string, secret: string, after: string }} Finding A secret, with the rest of its first and last line. */

/**
 * Finds what each mark in `redacted` stands for. If the two texts do not line up, the whole text is one finding.
 * @param {string} text
 * @param {string} redacted
 * @returns {Finding[]}
 */
function findings(text, redacted) {
  if (redacted === text) return [];
  const whole = [{ before: "", secret: text, after: "" }];
  const [head = "", ...kept] = redacted.split(REDACTED);
  if (!text.startsWith(head) || !text.endsWith(kept.at(-1) ?? "")) return whole;
  const found = [];
  let start = head.length;
  for (const [index, part] of kept.entries()) {
    const end = index === kept.length - 1 ? text.length - part.length : text.indexOf(part, start + 1);
    if (end < start) return whole;
    const before = text.slice(0, start).split("\n").at(-1) ?? "";
    const after = text.slice(end).split("\n", 1)[0] ?? "";
    found.push({ before, secret: text.slice(start, end), after });
    start = end + part.length;
  }
  return found.filter(({ secret }) => secret !== REDACTED);
}

/**
 * Gives the fields that carry the user's choice in a command. Throws `Cancelled` if the user goes back.
 * @param {string} text
 * @param {{ path: string, text: string }} [file] The library's file that `text` replaces. Its unchanged lines are not asked about.
 * @returns {Promise<{ asTyped?: true }>}
 */
export async function askAboutSecrets(text, file) {
  const redacted = await query("redact", { text, typed: true, path: file?.path });
  const found = findings(text, redacted.text).filter(({ before, secret, after }) => !file?.text.includes(before + secret + after));
  if (found.length === 0) return {};
  const lines = found.map(({ before, secret, after }) => h("div", {}, before, h("del", {}, secret), after));
  const answer = await question(words.saving.secret, h("pre", { class: "quoted" }, lines));
  if (!answer) throw new Cancelled();
  return answer === "keep" ? { asTyped: true } : {};
}
