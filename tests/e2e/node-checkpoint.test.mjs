// The Node store on a SQLite with the WAL-reset bug. This Node's may have the fix, so the tests give it an older number.

import assert from "node:assert/strict";
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { test } from "node:test";
import { importPacked } from "./support/package.mjs";
import { sandbox } from "./support/sandbox.mjs";

const { SqliteStore } = await importPacked();
const { hasWalResetBug } = await importPacked("lib/store/checkpoint.js");

function oldStore(t) {
  const { prepare } = DatabaseSync.prototype;
  t.mock.method(DatabaseSync.prototype, "prepare", function (sql) {
    return prepare.call(this, sql.replace("sqlite_version()", "'3.47.2'"));
  });
  const path = join(sandbox(t).pawlHome, "store.sqlite");
  const store = new SqliteStore(path, 0);
  t.after(() => store.close());
  return { path, store, logBytes: () => statSync(`${path}-wal`).size };
}

function put(store, key, value) {
  store.begin("write");
  store.write([{ key, value }]);
  store.commit();
}

test("the versions with the bug are known", () => {
  const [affected, fixed] = [
    ["3.40.1", "3.44.5", "3.45.9", "3.50.6", "3.51.2"],
    ["3.44.6", "3.50.7", "3.51.3", "3.53.0", "4.0.0"],
  ];
  assert.deepEqual([...affected, ...fixed].filter(hasWalResetBug), affected);
});

test("the log stays short when each writer makes one commit beside a connection that stays open", (t) => {
  const { path, store, logBytes } = oldStore(t);
  put(store, "first", Buffer.from("1"));
  const sizes = Array.from({ length: 60 }, (_, index) => {
    const brief = new SqliteStore(path, 0);
    put(brief, `key ${index}`, Buffer.alloc(200_000, index));
    brief.close();
    return logBytes();
  });
  assert.ok(Math.max(...sizes) <= 4 << 20 && sizes.includes(0), sizes.join());
  assert.equal(store.scan("key ", undefined, 100).length, 60);
});

test("a purge waits for another writer, and then leaves nothing of what was deleted", (t) => {
  const { path, store, logBytes } = oldStore(t);
  put(store, "secret", Buffer.from("the lantern's password"));
  put(store, "secret", undefined);
  const writer = new SqliteStore(path, 0);
  writer.begin("write");
  assert.throws(() => store.purge(), { kind: "busy" });
  writer.close();
  store.purge();
  assert.deepEqual([logBytes(), readFileSync(path).includes("password")], [0, false]);
});
