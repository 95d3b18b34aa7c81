// The histories' secrets were replaced before they were published, so nearly every redaction in them is false.

import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { historyTurns } from "../corpus.mjs";
import { printTable } from "../table.mjs";
import { SCANNERS } from "./scanners.mjs";
import { redactedSpans } from "./spans.mjs";

/** @typedef {{ turn: string, field: string, text: string }} Entry */

const FIELDS = ["task", "answer", "input", "output"];
/** detect-secrets reads a sample of this size in about a minute. */
const EVERY_NTH = 10;
const CONTEXT_LENGTH = 60;

/**
 * @param {string} corpus
 * @returns {Entry[]}
 */
function readEntries(corpus) {
  const entries = [];
  for (const { id: turn, task, final, steps } of historyTurns(corpus)) {
    entries.push({ turn, field: "task", text: task }, { turn, field: "answer", text: final });
    for (const { input, output } of steps) entries.push({ turn, field: "input", text: input }, { turn, field: "output", text: output });
  }
  return entries.filter(({ text }) => text);
}

/**
 * pawl drops terminal escapes, raw or written out, and that is not a redaction.
 * @param {string} text
 */
const withoutEscapes = (text) => stripVTControlCharacters(text).replace(/\\u001b\[[\d;?]*[A-Za-z]/g, "");

/**
 * @param {string} title
 * @param {Entry[]} entries
 * @param {number[]} counts The finds in each entry.
 */
function row(title, entries, counts) {
  const millions = entries.reduce((sum, { text }) => sum + text.length, 0) / 1e6;
  const finds = counts.reduce((sum, count) => sum + count, 0);
  const changed = counts.filter((count) => count > 0).length / entries.length;
  return [title, entries.length, millions.toFixed(2), finds, (finds / millions).toFixed(1), `${(100 * changed).toFixed(2)}%`];
}

/**
 * A line counts once, however many rules and file types report it.
 * @param {import("./scanners.mjs").Find[]} finds
 */
const countLines = (finds) => new Set(finds.map(({ firstLine }) => firstLine)).size;

/**
 * @param {Entry} entry
 * @param {import("./spans.mjs").Span} span
 */
function sampleLine({ turn, field, text }, { start, end }) {
  const before = text.slice(Math.max(0, start - CONTEXT_LENGTH), start);
  return `${JSON.stringify({ turn, field, before, span: text.slice(start, end), after: text.slice(end, end + CONTEXT_LENGTH) })}\n`;
}

/**
 * Prints what pawl redacts in the corpus's histories, and what the scanners find there.
 * @param {import("./spans.mjs").Redact} redact
 * @param {string} corpus
 * @param {string} [samplesFile] Gets each redacted span with its surroundings, as JSON Lines.
 */
export async function falseRedactions(redact, corpus, samplesFile) {
  if (!existsSync(join(corpus, "histories"))) return console.log(`No corpus at ${corpus}: false redactions are skipped.\n`);
  const entries = readEntries(corpus).map((entry) => {
    const [text, redacted] = [entry.text, redact(entry.text)].map(withoutEscapes);
    return { ...entry, text, spans: redactedSpans(text, redacted) };
  });
  if (samplesFile) writeFileSync(samplesFile, entries.flatMap((entry) => entry.spans.map((span) => sampleLine(entry, span))).join(""));

  const spanCounts = (some) => some.map(({ spans }) => spans.length);
  const rows = [];
  for (const field of FIELDS) {
    const ofField = entries.filter((entry) => entry.field === field);
    rows.push(row(`pawl, ${field}s`, ofField, spanCounts(ofField)));
  }
  rows.push(row("pawl, all", entries, spanCounts(entries)));

  const sample = entries.filter((_, index) => index % EVERY_NTH === 0);
  rows.push(row("pawl, the sample", sample, spanCounts(sample)));
  for (const { name, scan } of SCANNERS) {
    const report = await scan(sample.map(({ text }) => text));
    const withoutEntropy = report.map((finds) => finds.filter(({ byEntropy }) => !byEntropy));
    rows.push(row(`${name}, the sample`, sample, report.map(countLines)));
    rows.push(row(`${name}, the sample, entropy aside`, sample, withoutEntropy.map(countLines)));
  }
  console.log(`False redactions in the histories. The sample is one text in ${EVERY_NTH}. A scanner's find is a line that it reports.\n`);
  printTable(["Tool and texts", "Texts", "Million characters", "Finds", "Per million characters", "Texts with a find"], rows);
}
