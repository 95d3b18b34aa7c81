// The events that the plugins keep while the store is busy, and the page's console beside a lock.

import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { linkSync, readFileSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { test } from "node:test";
import { keptFiles, lockStore } from "./support/busy.mjs";
import { LOOP_UNIT } from "./support/model.mjs";
import { enterSandbox, importPacked } from "./support/package.mjs";
import { putRecord } from "./support/records.mjs";
import { eventually } from "./support/sandbox.mjs";
import { inSession } from "./support/session.mjs";

const { Pawl } = await importPacked();
const { runCommand } = await importPacked("lib/plugin/command.js");
const { PageConsole } = await importPacked("lib/dsh/web/console.js");

const TASK = "Fix the rounding of marzipan discounts in the checkout total";

const hash = (text) => createHash("sha256").update(text).digest("hex").slice(0, 16);
const storeOf = (box) => join(box.pawlHome, "store.sqlite");

/** The path of a kept event of `inSession`'s default session, older than any real one. */
const earlyPath = (box, count) =>
  join(box.pawlHome, "pending", hash(storeOf(box)), `${hash("test\none")}.0000000000001-1-${String(count).padStart(6, "0")}.json`);

function withStore(t) {
  const box = enterSandbox(t);
  box.write(join(box.pawlHome, "backend.json"), JSON.stringify({ kind: "none" }));
  const pawl = new Pawl();
  pawl.command({ op: "settings.set", values: { language: "en" } });
  pawl.close();
  return box;
}

function openPage(t) {
  const page = new PageConsole();
  t.after(() => page.close());
  return page;
}

function work(session, turn = "first") {
  const call = (command, ok, output) =>
    session.report({ type: "tool-result", tool: "bash", input: JSON.stringify({ command }), ok, output });
  session.report({ type: "prompt", turn, text: TASK });
  call("npm test", false, "Error: TZ is not set");
  call("TZ=UTC npm test", true, "12 passing");
  session.report({ type: "turn-end", end: "completed", answer: "Discounts are now rounded once." });
}

const isCut = (session) =>
  session.guard(session.plan({}), { attempt: 0, details: {} }).feed("reasoning", LOOP_UNIT.repeat(400)) !== undefined;

/** Asks the binding, which handles no kept event. */
function storedTurns() {
  const pawl = new Pawl();
  const { items } = pawl.query({ op: "projects.list" });
  pawl.close();
  return items.reduce((sum, { turns }) => sum + turns, 0);
}

test("kept events are private files, named by store, session and time", async (t) => {
  const box = withStore(t);
  lockStore(t, box);
  await inSession(box, work);
  const files = keptFiles(box);
  assert.deepEqual(
    files.slice(0, 5).map((file) => JSON.parse(readFileSync(file, "utf8")).type),
    ["start", "prompt", "tool-result", "tool-result", "turn-end"],
  );
  for (const file of files) {
    assert.equal(dirname(file), dirname(earlyPath(box, 0)));
    assert.match(basename(file), new RegExp(`^${hash("test\none")}\\.\\d{13}-${process.pid}-\\d{6}\\.json$`));
  }
  assert.deepEqual(
    [files[0], dirname(files[0]), dirname(dirname(files[0]))].map((path) => statSync(path).mode & 0o777),
    [0o600, 0o700, 0o700],
  );
  assert.deepEqual(box.faults(), []);
});

test("a session waits for the lock once, and catches up on its timer", async (t) => {
  const box = withStore(t);
  const unlock = lockStore(t, box);
  await inSession(box, async (session) => {
    const began = performance.now();
    for (let count = 0; count < 10; count++) session.report({ type: "step", reasoning: `Thought ${count}` });
    assert.ok(performance.now() - began < 10 * 250);
    work(session);
    unlock();
    await eventually("the kept events to be handled", () => keptFiles(box).length === 0);
    assert.equal(storedTurns(), 1);
  });
});

test("later sessions handle what a closed one kept, and an event that is handled twice counts once", async (t) => {
  const box = withStore(t);
  const unlock = lockStore(t, box);
  await inSession(box, work);
  const copies = keptFiles(box).map((file) => [file, readFileSync(file)]);
  unlock();
  for (let round = 0; round < 2; round++) {
    for (const [file, bytes] of copies) box.write(file, bytes);
    await eventually("other sessions to handle them", () => inSession(box, () => keptFiles(box).length === 0, {}, "other"));
    assert.equal(storedTurns(), 1);
  }
  assert.deepEqual(box.faults(), []);
});

test("/pawl sees the kept events", async (t) => {
  const box = withStore(t);
  await inSession(box, work, {}, "earlier");
  const unlock = lockStore(t, box);
  await inSession(box, (session) => {
    session.report({ type: "prompt", turn: "again", text: TASK });
    assert.match(runCommand(session, "why").text, /Recalled \w+: /);
    assert.ok(isCut(session));
    runCommand(session, "off");
    assert.match(runCommand(session, "").text, /pawl is off for this session/);
    assert.ok(!isCut(session));
    unlock();
    assert.match(runCommand(session, "wrong").text, /marked as a false alarm/);
  });
});

test("a kept file that is no event is deleted with a fault, and costs no other event", async (t) => {
  const box = withStore(t);
  box.write(earlyPath(box, 1), '{"type": "prom');
  box.write(earlyPath(box, 2), '{"type": "prompt", "harness": 7}');
  const unlock = lockStore(t, box);
  await inSession(box, (session) => {
    work(session);
    unlock();
  });
  assert.deepEqual([keptFiles(box), storedTurns()], [[], 1]);
  assert.equal(box.faults().filter((message) => /^the kept event .* was deleted/.test(message)).length, 2);
});

test("a kept event stays if the store fails in another way", async (t) => {
  const box = withStore(t);
  const unlock = lockStore(t, box);
  await inSession(box, work);
  const before = keptFiles(box);
  unlock();
  putRecord(storeOf(box), "format", 1000);
  await inSession(box, () => {});
  assert.deepEqual(keptFiles(box), before);
  assert.equal(box.faults().length, 1);
});

/** Fills the default session's kept events up to `total`, with copies of its first. */
function fillTo(box, total) {
  const files = keptFiles(box);
  for (let count = files.length; count < total; count++) linkSync(files[0], earlyPath(box, count));
}

test("past 300 kept events nothing is injected, but loops are cut and events are kept", async (t) => {
  const box = withStore(t);
  await inSession(box, work, {}, "earlier");
  const unlock = lockStore(t, box);
  const injections = [];
  const overflow = (session) => {
    fillTo(box, 301);
    assert.ok(isCut(session));
    work(session, "second");
    unlock();
  };
  await inSession(box, overflow, { inject: (text) => injections.push(text) });
  assert.deepEqual([injections, keptFiles(box), storedTurns(), box.faults()], [[], [], 2, []]);
});

test("past 20,000 kept events no more are kept", async (t) => {
  const box = withStore(t);
  lockStore(t, box);
  await inSession(box, (session) => {
    fillTo(box, 20_000);
    work(session);
  });
  assert.equal(keptFiles(box).length, 20_000);
  assert.match(box.faults().join(), /holds 20000 events that wait for the store/);
});

test("if even reading is busy, loops are cut and events are kept without private words", async (t) => {
  const box = withStore(t);
  const holder = new DatabaseSync(storeOf(box));
  holder.exec("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE");
  await inSession(box, (session) => {
    assert.ok(isCut(session));
    work(session);
    session.report({ type: "prompt", turn: "second", text: "Log in as <private>quillonvarga77</private>" });
    session.report({ type: "tool-result", tool: "bash", input: '{"command":"login quillonvarga77"}', ok: true, output: "Welcome" });
    session.report({ type: "turn-end", end: "completed", answer: "Done." });
    for (const file of keptFiles(box)) assert.doesNotMatch(readFileSync(file, "utf8"), /quillonvarga/);
    holder.close();
  });
  assert.deepEqual([keptFiles(box), storedTurns(), box.faults()], [[], 2, []]);
});

test("forgetting on the page reaches kept events", async (t) => {
  const box = withStore(t);
  const unlock = lockStore(t, box);
  await inSession(box, work);
  unlock();
  const { forgotten } = await openPage(t).command({ op: "memory.forget", all: true });
  assert.ok(forgotten > 0);
  assert.deepEqual([keptFiles(box), readFileSync(storeOf(box)).includes("marzipan")], [[], false]);
});

test("the page's command waits for the lock, unless it asks not to", async (t) => {
  const box = withStore(t);
  const page = openPage(t);
  const add = (text, fields) => page.command({ op: "memory.add", project: { name: "shop" }, text, ...fields });
  const unlock = lockStore(t, box);
  const began = performance.now();
  await assert.rejects(add("Shelf one holds the crates", { wait: false }), { kind: "busy" });
  assert.ok(performance.now() - began < 1000);

  setTimeout(unlock, 600);
  await add("Shelf two holds the barrels");
  await add("Shelf three holds the sacks", { wait: false });
  const { items } = page.query({ op: "memory.list" });
  assert.deepEqual(items.map(({ text }) => /Shelf (\w+)/.exec(text)[1]).sort(), ["three", "two"]);
});
