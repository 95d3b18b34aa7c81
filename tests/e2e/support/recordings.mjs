// The fixtures, and what the hosts leave behind after working on them.

import assert from "node:assert/strict";
import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { built, jsonLines, ROOT } from "./sandbox.mjs";

export const fixtures = (pattern) => globSync(join(ROOT, "fixtures", pattern)).sort();

export const readLines = (file) => jsonLines(readFileSync(file, "utf8"));

/** Pieces of `units` UTF-16 units, which may split a surrogate pair. */
export const deltasOf = (text, units) => text.match(new RegExp(`[^]{1,${units}}`, "g")) ?? [];

/** Runs the command with a recording, and returns its output and the recording's path. */
export async function recordInRust(box, args, input) {
  const file = join(box.root, "rust.jsonl");
  const { code, stdout, stderr } = await box.run(built("pawl"), args, { env: { PAWL_RECORD: file }, input });
  assert.ok(code === 0 || (code === 1 && args[0] === "scan"), stderr);
  return { file, stdout };
}

/** Every row of a SQLite store. */
export function dump(path) {
  const database = new DatabaseSync(path, { readOnly: true });
  const rows = database.prepare("SELECT key, typeof(value) AS type, hex(value) AS value FROM kv ORDER BY key").all();
  database.close();
  return rows;
}
