// Finds the items in a file, as editors and shells save it. The component recognises and judges each.

import { messageOf } from "../../base/errors.js";
import { words } from "../../words/index.js";

const FILE_MIB = 256;

/** The parser is given one line at a time, and so calls each the first. */
const OWN_LINE_NUMBER = / \(line 1 column \d+\)| at line 1\b/;

/** @typedef {{ order: number, place: string }} Place `place` is such as "Line 3". */
/** @typedef {Place & { item: unknown, bytes: number }} Found */
/** @typedef {Place & { reason: string }} Refusal */
/** @typedef {{ found: Found[], refused: Refusal[] }} Contents */

/**
 * @param {Uint8Array} bytes
 * @param {number[]} start
 */
const beginsWith = (bytes, start) => start.every((byte, index) => bytes[index] === byte);

/** @param {File} file */
async function bytesOf(file) {
  let size = 0;
  const limit = new TransformStream({
    transform(chunk, output) {
      size += chunk.length;
      output.enqueue(chunk);
      if (size > FILE_MIB << 20) output.terminate();
    },
  });
  const isGzipped = beginsWith(new Uint8Array(await file.slice(0, 2).arrayBuffer()), [0x1f, 0x8b]);
  const stream = isGzipped ? file.stream().pipeThrough(new DecompressionStream("gzip")) : file.stream();
  const buffer = await new Response(stream.pipeThrough(limit)).arrayBuffer().catch(() => {
    throw new Error(words.transfer.unreadable);
  });
  if (size > FILE_MIB << 20) throw new Error(words.transfer.tooLarge(FILE_MIB));
  return new Uint8Array(buffer);
}

/**
 * Drops a byte-order mark. Windows PowerShell's `>` writes UTF-16.
 * @param {Uint8Array} bytes
 */
function decode(bytes) {
  const encoding = beginsWith(bytes, [0xff, 0xfe]) ? "utf-16le" : beginsWith(bytes, [0xfe, 0xff]) ? "utf-16be" : "utf-8";
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    const lossy = new TextDecoder(encoding).decode(bytes);
    if (lossy.startsWith("SQLite format 3")) throw new Error(words.transfer.database);
    throw new Error(words.transfer.notText(lossy.slice(0, lossy.indexOf("\ufffd")).split("\n").length));
  }
}

/**
 * @param {string} text
 * @returns {{ item: unknown } | { error: string }}
 */
function parse(text) {
  try {
    return { item: JSON.parse(text) };
  } catch (error) {
    return { error: messageOf(error) };
  }
}

/**
 * @param {unknown} item
 * @param {number} order
 * @param {string} place
 * @returns {Found}
 */
const found = (item, order, place) => ({ item, order, place, bytes: new TextEncoder().encode(JSON.stringify(item)).length });

/**
 * A line that is not JSON costs only itself.
 * @param {string[]} lines
 */
function jsonLines(lines) {
  /** @type {Contents} */
  const contents = { found: [], refused: [] };
  for (const [order, line] of lines.entries()) {
    if (!line.trim()) continue;
    const place = words.transfer.line(order + 1);
    // Trimming also drops the byte-order mark of a file that was joined on.
    const parsed = parse(line.trim());
    if ("item" in parsed) contents.found.push(found(parsed.item, order, place));
    else contents.refused.push({ order, place, reason: words.transfer.notJson(parsed.error.replace(OWN_LINE_NUMBER, "")) });
  }
  return contents;
}

/**
 * Reads JSON Lines, a JSON document, or a list of preferences in Markdown.
 * @param {File} file
 * @returns {Promise<Contents>}
 */
export async function readItems(file) {
  const say = words.transfer;
  const text = decode(await bytesOf(file)).replace(/\r\n?/g, "\n");
  if (text.startsWith("SQLite format 3")) throw new Error(say.database);
  // UTF-16 without a byte-order mark can pass for UTF-8.
  if (text.includes("\0")) throw new Error(say.notText(text.slice(0, text.indexOf("\0")).split("\n").length));
  if (!text.trim()) throw new Error(say.emptyFile);
  if (/\.md$/i.test(file.name)) return { found: [found({ type: "preferences-file", text }, 0, file.name)], refused: [] };

  const lines = text.split("\n");
  const whole = parse(text);
  if ("item" in whole) {
    if (Array.isArray(whole.item)) return { found: whole.item.map((item, at) => found(item, at, say.item(at + 1))), refused: [] };
    const first = lines.findIndex((line) => line.trim());
    return { found: [found(whole.item, first, say.line(first + 1))], refused: [] };
  }
  // Read line by line, a broken document would be refused once for each.
  const isDocument = /^\s*(\[|\{\s*\n)/.test(text) && !/\.jsonl/i.test(file.name);
  if (isDocument) throw new Error(say.notJson(whole.error));
  return jsonLines(lines);
}
