// Expands forms into texts with invented secrets. `fixtures/README.md` describes the format.

import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { MARKER } from "./spans.mjs";

/** @typedef {{ id: string, by: string, text: string, secret: string }} Form */
/** @typedef {{ form: Form, text: string, before: string, secret: string, after: string, randomParts: string[] }} Case */

export const KINDS = ["prefix", "label", "other"];

const SLOT = "@@";
/** So many characters of a secret in a row are a leak. */
const LEAK_LENGTH = 6;

const DIGITS = "0123456789";
const SMALL = "abcdefghijklmnopqrstuvwxyz";
const CAPITALS = SMALL.toUpperCase();
const ALPHABETS = {
  hex: `${DIGITS}abcdef`,
  HEX: `${DIGITS}ABCDEF`,
  alnum: CAPITALS + SMALL + DIGITS,
  lower: SMALL,
  upper: CAPITALS + DIGITS,
  digits: DIGITS,
  base64: `${CAPITALS}${SMALL}${DIGITS}+/`,
  url64: `${CAPITALS}${SMALL}${DIGITS}-_`,
};
const PLACEHOLDER = new RegExp(`\\{(${Object.keys(ALPHABETS).join("|")}):(\\d+)\\}`, "g");

/**
 * @param {string} file
 * @returns {Form[]}
 */
export function readForms(file) {
  const lines = readFileSync(file, "utf8").split("\n");
  const forms = lines.filter((line) => line.trim()).map((line) => JSON.parse(line));
  for (const { id, by, text, secret } of forms) {
    if (!id || !secret || !KINDS.includes(by) || text?.split(SLOT).length !== 2) {
      throw new Error(`the form ${id} needs an id, a secret, a "by" of ${KINDS.join(" or ")}, and a text with one ${SLOT}`);
    }
  }
  return forms;
}

/**
 * @param {Form} form
 * @param {number} seed
 * @returns {Case}
 */
export function expand(form, seed) {
  const randomParts = [];
  const secret = form.secret.replace(PLACEHOLDER, (_, name, length) => {
    const alphabet = ALPHABETS[name];
    const hash = createHash("shake256", { outputLength: Number(length) }).update(`${form.id} ${seed} ${randomParts.length}`);
    const part = Array.from(hash.digest(), (byte) => alphabet[byte % alphabet.length]).join("");
    randomParts.push(part);
    return part;
  });
  const [before, after] = form.text.split(SLOT);
  return { form, text: before + secret + after, before, secret, after, randomParts };
}

/**
 * @param {string} part
 * @returns {string[]} Every run of `LEAK_LENGTH` characters.
 */
const runsOf = (part) => Array.from({ length: part.length - LEAK_LENGTH + 1 }, (_, start) => part.slice(start, start + LEAK_LENGTH));

/**
 * Whether `whole` becomes `part` by losing characters.
 * @param {string} part
 * @param {string} whole
 */
function isSubsequence(part, whole) {
  let matched = 0;
  for (let index = 0; index < whole.length; index++) {
    if (whole[index] === part[matched]) matched++;
  }
  return matched === part.length;
}

/**
 * Whether no run of the secret's random parts is left. A secret with no such run must be gone to the last character.
 * @param {Case} example
 * @param {string} redacted
 */
export function isCaught({ before, after, randomParts }, redacted) {
  const runs = randomParts.flatMap(runsOf);
  if (runs.length > 0) return !runs.some((run) => redacted.includes(run));
  return isSubsequence(redacted.replaceAll(MARKER, ""), before + after);
}
