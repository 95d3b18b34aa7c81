// Puts records straight into a SQLite store, for states that no call leads to.

import assert from "node:assert/strict";
import { DatabaseSync } from "node:sqlite";

const sized = (marker, size) => Buffer.from([marker, size >> 8, size & 0xff]);

/** MessagePack, for flags, small whole numbers, and short texts, lists and maps. */
function pack(value) {
  if (typeof value === "boolean") return Buffer.from([value ? 0xc3 : 0xc2]);
  if (typeof value === "number") {
    assert.equal(value, value & 0xffff);
    return sized(0xcd, value);
  }
  if (typeof value === "string") return Buffer.concat([sized(0xda, Buffer.byteLength(value)), Buffer.from(value)]);
  if (Array.isArray(value)) return Buffer.concat([sized(0xdc, value.length), ...value.map(pack)]);
  const fields = Object.entries(value);
  return Buffer.concat([sized(0xde, fields.length), ...fields.flat().map(pack)]);
}

export function putRecord(store, key, value) {
  const database = new DatabaseSync(store);
  database.prepare("INSERT OR REPLACE INTO kv VALUES (?, ?)").run(key, pack(value));
  database.close();
}
