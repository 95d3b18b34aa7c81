// The cases of tests/stores, over each store of the Node and Python packages.

import assert from "node:assert/strict";
import { join } from "node:path";
import { after, describe, test } from "node:test";
import { makeTurns } from "./support/durability.mjs";
import { BINDINGS } from "./support/hosts.mjs";
import { startServer } from "./support/postgres.mjs";
import { sandbox } from "./support/sandbox.mjs";
import { openStore, put, remove } from "./support/stores.mjs";

const NOW = 1_750_000_000_000;
const server = startServer({ after });
const project = { name: "shop" };
const turns = makeTurns("turn", 4);
const event = (fields) => ({ harness: "test", session: "one", project, ...fields });

const CALLS = [
  ["learn", turns[0]],
  ["learn", turns[1]],
  ["handle", event({ type: "prompt", turn: "1", text: turns[0].task })],
  ["handle", event({ type: "cut", verdict: { rule: "cycle" } })],
  ["handle", event({ type: "turn-end", end: "completed", steps: turns[0].steps })],
];

const MORE_CALLS = [
  ["learn", turns[2]],
  ["recall", { project, text: turns[1].task }],
  ["command", { op: "settings.set", values: { "guard.mode": "watch" } }],
  ["plan", event({})],
  ["next-job", { model: true, files: true }],
  ["command", { op: "journal.clear" }],
  ["query", { op: "stats" }],
];

async function outcome(store, calls) {
  const answers = [];
  for (const call of calls) answers.push(await store.ask(...call, NOW));
  return { answers, contents: await store.contents() };
}

const inMemory = async (box, language, calls) => outcome(await openStore(box, language, ":memory:"), calls);

const ADDRESSES = {
  memory: () => ":memory:",
  SQLite: (box) => join(box.root, "store.sqlite"),
  PostgreSQL: () => server.database().url,
};

const CONTRACT = {
  async "scans in the order of bytes"(store) {
    await store.commit(["a/😀", "b", "a/b", "a/\uffff", "a/", "a/B", "a", "a%"].map((key) => put(key)));
    await store.ask("begin", "read");
    for (const [prefix, after, limit, expected] of [
      ["a/", null, 9, "a/ a/B a/b a/\uffff a/😀"],
      ["a/", null, 2, "a/ a/B"],
      ["a/", "a/", 1, "a/B"],
      ["a/", "a/C", 1, "a/b"],
      ["a/", "a/\uffff", 9, "a/😀"],
      ["a/", "0", 1, "a/"],
      ["a/", "z", 9, ""],
      ["a%", null, 9, "a%"],
      ["", null, 2, "a a%"],
      ["", null, 0, ""],
    ]) {
      const keys = (await store.ask("list", [prefix, after, limit])).map(([key]) => key);
      assert.equal(keys.join(" "), expected, `${prefix} after ${after}`);
    }
  },

  async "applies changes in order and takes them back"(store) {
    await store.commit([["a", "00ff"], put("b")]);
    const keys = ["c", "a", "b", "a"];
    await store.ask("begin", "write");
    await store.ask("write", [put("a", "1"), put("a", "2"), remove("b"), put("c", "3"), remove("d")]);
    assert.deepEqual(await store.ask("get", keys), ["33", "32", null, "32"]);
    await store.ask("rollback");
    await store.ask("begin", "read");
    assert.deepEqual([await store.ask("get", keys), await store.ask("get", [])], [[null, "00ff", "", "00ff"], []]);
    assert.equal((await store.attempt("write", [put("a", "4")])).err?.kind, "store");
  },

  async "keeps a value larger than a socket's buffers, and keys that look like syntax"(store) {
    const entries = [put("NULL"), put('u/"{a,b}\\', "'"), put("z", "large".repeat(1 << 20))];
    await store.commit(entries);
    await store.commit([]);
    assert.ok(JSON.stringify(await store.contents()) === JSON.stringify(entries));
  },

  async "gives the same answers and bytes for the same calls"(store, box, language) {
    const calls = [...CALLS, ...MORE_CALLS];
    const expected = await inMemory(box, language, calls);
    assert.ok(expected.contents.length > 20);
    assert.deepEqual(await outcome(store, calls), expected);
  },

  async "rolls a whole call back after a failure at any point"(store, box, language) {
    for (const call of CALLS) {
      const before = await store.contents();
      for (let failing = 0; ; failing++) {
        await store.ask("fail-after", failing);
        const { err } = await store.attempt(...call, NOW);
        if ((await store.ask("fail-after", -1)) >= 0) {
          assert.ok(!err && failing >= 4, JSON.stringify({ err, failing }));
          break;
        }
        assert.deepEqual([err?.message, await store.contents()], ["the disk is full", before], `failing at ${failing}`);
      }
    }
    assert.deepEqual(await store.contents(), (await inMemory(box, language, CALLS)).contents);
  },

  async "refuses a newer format untouched"(store) {
    await store.ask(...CALLS[0], NOW);
    await store.commit([put("format", [99])]);
    const before = await store.contents();
    for (const call of [...CALLS, ...MORE_CALLS]) {
      const { err } = await store.attempt(...call, NOW);
      assert.ok(err?.kind === "newer-format" && err.message.includes("99"), `${call[0]}: ${JSON.stringify(err)}`);
    }
    assert.deepEqual(await store.contents(), before);
  },
};

/** Each gets a function that opens one database, first in one language and then in the other. */
const TEAM = {
  async "members share projects and keep the rest"(open) {
    const [ada, bo] = [await open(), await open({ member: 'bo "{the,other}" \\ 波' })];
    await ada.commit([put("p/1/a", "ada"), put("u/settings", "ada"), put("u/only"), put("z")]);
    await bo.commit([put("u/settings", "bo"), remove("u/only")]);
    assert.deepEqual(await ada.contents(), [put("p/1/a", "ada"), put("u/only"), put("u/settings", "ada"), put("z")]);
    assert.deepEqual(await bo.contents(), [put("p/1/a", "ada"), put("u/settings", "bo"), put("z")]);
  },

  async "a writer holds up only writers to its own project"(open) {
    const [slow, other] = [await open(), await open({ waitMs: 50 })];
    await slow.ask("begin", "write");
    await slow.ask("get", ["u/settings", "p/1/a"]);

    await other.commit([put("p/2/a"), put("u/session/2")]);
    await other.ask("begin", "read");
    assert.deepEqual(await other.ask("get", ["p/1/a"]), [null]);
    await other.ask("rollback");
    await other.ask("begin", "write");
    assert.equal((await other.attempt("get", ["p/1/b"])).err?.kind, "busy");
    await other.ask("rollback");

    await slow.ask("write", [put("p/1/a")]);
    await slow.ask("commit");
    assert.deepEqual(await other.contents(), [put("p/1/a"), put("p/2/a"), put("u/session/2")]);
  },

  async "a personal record that changed meanwhile is a conflict"(open) {
    const [first, second] = [await open(), await open()];
    for (const [number, [read, next]] of [
      [["get", ["u/job/0"]], "write"],
      [["list", ["u/job/", null, 9]], "write"],
      [["list", ["u/job/", null, 9]], "commit"],
    ].entries()) {
      await first.ask("begin", "write");
      await first.ask(...read);
      await second.commit([put(`u/job/${number}`)]);
      assert.equal((await first.attempt(next, [put("p/1/a")])).err?.kind, "busy");
      await first.ask("rollback");
    }
  },
};

for (const language of BINDINGS) {
  for (const [kind, addressIn] of Object.entries(ADDRESSES)) {
    describe(`${language}'s store in ${kind}`, () => {
      for (const [name, check] of Object.entries(CONTRACT)) {
        test(name, async (t) => {
          const box = sandbox(t);
          await check(await openStore(box, language, addressIn(box)), box, language);
        });
      }
    });
  }

  describe(`${language} beside the other binding`, () => {
    for (const [name, check] of Object.entries(TEAM)) {
      test(name, (t) => {
        const [box, { url }] = [sandbox(t), server.database()];
        const languages = [language, ...BINDINGS.filter((other) => other !== language)];
        return check((options) => openStore(box, languages.shift(), url, options));
      });
    }
  });
}
