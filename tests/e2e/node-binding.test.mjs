// The packed binding, as an embedder uses it.

import assert from "node:assert/strict";
import { copyFileSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { test } from "node:test";
import { LOOP_UNIT } from "./support/model.mjs";
import { enterSandbox, importPacked } from "./support/package.mjs";
import { built, ROOT, sandbox } from "./support/sandbox.mjs";

const { MemoryStore, Pawl, PawlError, SqliteStore } = await importPacked();

const LOOP = LOOP_UNIT.repeat(200);
const project = { name: "shop" };
const step = { tool: "bash", input: "TZ=UTC npm test", ok: true, output: "12 passed" };
const failed = { tool: "bash", input: "npm test", ok: false, output: "Error: TZ is not set" };
const turn = { id: "one", project, task: "Fix the failing checkout test", steps: [failed, step], answer: "Fixed.", end: "completed" };
const failsWith = (kind, message) => (error) => error instanceof PawlError && error.kind === kind && message.test(error.message);

test("npm installs the tarball alone, the manual's example runs, and its types check", async (t) => {
  const box = sandbox(t);
  box.write("package.json", '{ "type": "module" }');
  await box.succeed("npm", ["install", "--offline", "--no-audit", "--no-fund", built("pawl.tgz")]);
  const manifest = JSON.parse(readFileSync(join(box.work, "node_modules/pawl/package.json"), "utf8"));
  assert.deepEqual([manifest.dependencies, manifest.scripts], [undefined, undefined]);

  const example = join(ROOT, "hosts/node/examples/embed.mjs");
  assert.ok(readFileSync(join(ROOT, "docs/reference/node.md"), "utf8").includes(readFileSync(example, "utf8")));
  copyFileSync(example, join(box.work, "embed.ts"));
  copyFileSync(example, join(box.work, "embed.mjs"));
  const first = await box.run("node", ["embed.mjs"]);
  assert.match(first.stdout, /^\ncut at delta \d+\n(pass|unknown)\n$/);
  assert.equal(first.stderr, "");
  assert.match(await box.succeed("node", ["embed.mjs"]), /From earlier tasks.*TZ=UTC/s);
  assert.match(await box.pawl("recall", "the checkout test fails"), /TZ=UTC/);

  const options = [
    "--noEmit",
    "--strict",
    "--noImplicitAny",
    "false",
    "--module",
    "nodenext",
    "--types",
    "node",
    "--typeRoots",
    join(ROOT, "node_modules/@types"),
  ];
  await box.succeed(join(ROOT, "node_modules/.bin/tsc"), [...options, "embed.ts"]);
});

test("a surrogate pair that is split between deltas counts as one character", (t) => {
  enterSandbox(t);
  const text = "🎉 Hooray, the build is green 𝟙 ".repeat(400);
  const verdictOf = (deltas) => {
    const watch = new Pawl().watch();
    return deltas.map((delta) => watch.feed("text", delta)).find(Boolean) ?? watch.flush();
  };
  const whole = verdictOf([text]);
  assert.ok(whole.evidence.includes("🎉"));
  assert.deepEqual(verdictOf(text.split("")), whole);
  assert.deepEqual(verdictOf([text.repeat(100)]), whole, "a delta past the size limit is split");
});

test("10,000 streams, some cancelled and some cut, leave the component's memory as it was", (t) => {
  enterSandbox(t);
  const pawl = new Pawl();
  const run = (count) => {
    for (let stream = 0; stream < count; stream++) {
      const watch = pawl.watch();
      watch.feed("reasoning", LOOP.slice(0, stream % 100 === 0 ? LOOP.length : 300));
      if (stream % 2) watch.flush();
      watch.close();
    }
    return pawl.memoryBytes;
  };
  const warm = run(100);
  assert.ok(warm > 0);
  assert.equal(run(10_000), warm);
});

test("after a trap the watches are dead, and the next call gets a new instance", (t) => {
  enterSandbox(t);
  const pawl = new Pawl();
  const watches = [];
  const exhaustMemory = () => {
    for (;;) watches[watches.push(pawl.watch()) - 1].feed("text", LOOP.slice(0, 300));
  };
  assert.throws(exhaustMemory, failsWith("trap", /the component trapped/));
  assert.throws(() => watches[0].feed("text", LOOP), failsWith("trap", /ended with its instance/));
  watches[0].close();
  assert.ok(pawl.watch().feed("text", LOOP));
  assert.equal(pawl.evaluateTurn(turn).calls, 2);
});

test("a call whose store fails keeps nothing, and can be run again", (t) => {
  const box = enterSandbox(t);
  for (const store of [new MemoryStore(), new SqliteStore(join(box.root, "store.sqlite"))]) {
    const write = store.write.bind(store);
    t.mock.method(store, "write").mock.mockImplementationOnce((changes) => {
      write(changes);
      throw new PawlError("store", "the disk is full");
    });
    const pawl = new Pawl({ store });
    assert.throws(() => pawl.evaluateTurn(turn), failsWith("store", /the disk is full/));
    assert.deepEqual(store.scan("", undefined, 10), []);
    assert.ok(pawl.evaluateTurn(turn).experience);
    pawl.close();
  }
});

test("both stores sort keys by their UTF-8, and tell an empty value from a missing one", (t) => {
  const box = enterSandbox(t);
  const keys = ["a/", "a/b", "a/\uffff", "a/😀"];
  for (const store of [new MemoryStore(), new SqliteStore(join(box.root, "store.sqlite"))]) {
    store.write(["a", "a0", "gone", ...keys].reverse().map((key) => ({ key, value: new Uint8Array() })));
    store.write([{ key: "gone" }]);
    const scan = (after, limit) => store.scan("a/", after, limit).map((entry) => entry.key);
    assert.deepEqual([scan(undefined, 9), scan("a/b", 1), scan("", 1), scan("b", 9)], [keys, [keys[2]], [keys[0]], []]);
    assert.deepEqual(
      store.getMany(["a", "gone"]).map((value) => value?.length),
      [0, undefined],
    );
    store.close();
  }
});

test("a locked store refuses a write and still answers a read", (t) => {
  const box = enterSandbox(t);
  const path = join(box.root, "store.sqlite");
  const pawl = new Pawl({ store: new SqliteStore(path, 10) });
  pawl.evaluateTurn(turn);
  const holder = new DatabaseSync(path);
  holder.exec("BEGIN IMMEDIATE");
  assert.throws(() => pawl.evaluateTurn({ ...turn, id: "two" }), failsWith("busy", /locked by another process/));
  assert.equal(pawl.selectExperiences({ project, text: turn.task }).items.length, 1);
  holder.close();
  pawl.close();
});

test("without PAWL_HOME the store is private, in the platform's folder for data", (t) => {
  const box = enterSandbox(t);
  delete process.env.PAWL_HOME;
  const pawl = new Pawl();
  pawl.evaluateTurn(turn);
  const modeOf = (name) => statSync(join(box.home, ".local/share/pawl", name)).mode & 0o777;
  assert.deepEqual(["", "store.sqlite", "store.sqlite-wal"].map(modeOf), [0o700, 0o600, 0o600]);
  pawl.close();
});

test("what is forgotten leaves the store's files", (t) => {
  const box = enterSandbox(t);
  const pawl = new Pawl();
  const files = () => ["", "-wal"].map((ending) => readFileSync(join(box.pawlHome, `store.sqlite${ending}`), "latin1")).join();
  pawl.evaluateTurn(turn);
  assert.ok(files().includes(turn.task));
  while (pawl.command({ op: "memory.forget", all: true }).more);
  assert.ok(!files().includes(turn.task));
  pawl.close();
});

test("the SE_* variables that name settings reach the component", (t) => {
  const record = join(enterSandbox(t).root, "calls.jsonl");
  Object.assign(process.env, { SE_MAX_CANDIDATES: "7", SE_LLM_CMD: "llm" });
  new Pawl({ store: new MemoryStore(), record }).nextJob({ files: true });
  assert.deepEqual(JSON.parse(JSON.parse(readFileSync(record, "utf8")).input).settings, { SE_MAX_CANDIDATES: "7" });
});

test("bad input is refused with its cause, and odd text is not", (t) => {
  enterSandbox(t);
  const pawl = new Pawl({ store: new MemoryStore() });
  assert.throws(() => pawl.watch({ "guard.preset": "hasty" }), failsWith("invalid", /guard\.preset/));
  assert.throws(() => pawl.watch().feed("thinking", "x"), failsWith("invalid", /not thinking/));
  assert.throws(() => pawl.watch().feed("text", undefined), failsWith("invalid", /must be a string/));
  assert.throws(() => pawl.evaluateTurn({ ...turn, answer: undefined }), failsWith("invalid", /the answer of a turn/));
  assert.throws(() => pawl.evaluateTurn({ ...turn, project: "shop" }), failsWith("invalid", /a project is needed/));
  assert.throws(() => pawl.evaluateTurn(turn, -1), failsWith("invalid", /Unix milliseconds/));
  assert.throws(() => pawl.query({ op: "nonsense" }), failsWith("invalid", /nonsense/));
  assert.throws(() => new Pawl({ store: "postgres://127.0.0.1:1/pawl" }).evaluateTurn(turn), failsWith("store", /ECONNREFUSED/));

  const caller = { harness: "test", session: "one", project };
  assert.deepEqual(pawl.handle({ ...caller, type: "prompt", turn: "one", text: "half a pair: \ud83d" }), []);
  assert.deepEqual(pawl.handle({ ...caller, type: "tool-result", ...step, output: "line\n".repeat(20 << 20) }), []);
});
