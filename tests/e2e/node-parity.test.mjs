// The Node binding and the Rust shim give the same answers and store the same bytes.

import assert from "node:assert/strict";
import { globSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { test } from "node:test";
import { endless } from "./support/model.mjs";
import { enterSandbox, importPacked, setUp } from "./support/package.mjs";
import { built, jsonLines, ROOT } from "./support/sandbox.mjs";
import { addReport, failThenFix, TASK } from "./support/scenes.mjs";

const { MemoryStore, Pawl, projectAt, projectOf, replay } = await importPacked();

const fixtures = (pattern) => globSync(join(ROOT, "fixtures", pattern)).sort();
const readLines = (file) => jsonLines(readFileSync(file, "utf8"));
const TRANSCRIPTS = [
  ...fixtures("transcripts/*/*.jsonl"),
  ...fixtures("transcripts/codex/older/*"),
  ...fixtures("transcripts/dsh/*/*.zstd"),
];

/** Runs the command with a recording, and returns its output and the recording's path. */
async function recordInRust(box, ...args) {
  const file = join(box.root, "rust.jsonl");
  const { code, stdout, stderr } = await box.run(built("pawl"), args, { env: { PAWL_RECORD: file } });
  assert.ok(code === 0 || (code === 1 && args[0] === "scan"), stderr);
  return { file, stdout };
}

async function assertBothReplay(box, file) {
  assert.deepEqual(await replay(file), { calls: readLines(file).length, difference: null });
  await box.pawl("replay", file);
}

function dump(path) {
  const database = new DatabaseSync(path, { readOnly: true });
  const rows = database.prepare("SELECT key, hex(value) AS value FROM kv ORDER BY key").all();
  database.close();
  return rows;
}

test("every stream fixture gets the command's verdict, in deltas of any size", async (t) => {
  const box = enterSandbox(t);
  const files = fixtures("streams/*.jsonl");
  const expected = jsonLines((await recordInRust(box, "scan", "--json", ...files)).stdout);
  assert.ok(expected.some(({ loop }) => loop) && expected.some(({ loop }) => !loop));
  const record = join(box.root, "node.jsonl");
  const pawl = new Pawl({ record });
  const place = (id, { rule = null, offset = null, onset = null, period = null } = {}) => ({ id, rule, offset, onset, period });

  for (const units of [1, 7, 1000]) {
    const verdicts = files.flatMap(readLines).map(({ id, channel, text }) => {
      const watch = pawl.watch();
      let verdict;
      for (let at = 0; at < text.length && !verdict; at += units) verdict = watch.feed(channel, text.slice(at, at + units));
      verdict ??= watch.flush();
      watch.close();
      return place(id, verdict);
    });
    assert.deepEqual(
      verdicts,
      expected.map((line) => place(line.id, line)),
    );
  }
  await assertBothReplay(box, record);
});

test("all that the command does with the fixtures replays in Node", async (t) => {
  const box = enterSandbox(t);
  const turns = fixtures("turns/*.jsonl");
  await recordInRust(box, "scan", ...fixtures("{streams,calls}/*.jsonl"), ...fixtures("demo/*"), ...turns, ...TRANSCRIPTS);
  await recordInRust(box, "learn", ...turns, ...TRANSCRIPTS);
  await recordInRust(box, "recall", "--project", "shop", "checkout total is off by a cent");
  const { file } = await recordInRust(box, "export");
  const calls = new Set(readLines(file).map((line) => line.call));
  for (const call of ["feed-chunk", "evaluate-turn", "select-experiences", "query"]) assert.ok(calls.has(call), call);
  assert.deepEqual(await replay(file), { calls: readLines(file).length, difference: null });
});

test("the same turns, oversized ones too, leave the same SQLite rows", async (t) => {
  const box = enterSandbox(t);
  const lines = (count) => Array.from({ length: count }, (_, line) => `第 ${line} 行 🎉`).join("\n");
  const huge = (id, steps) => ({
    id,
    workspace: box.work,
    task: `Read the ${id} log`,
    steps,
    final: "é".repeat(200_001),
    end: "completed",
  });
  const step = (output) => ({ tool: "bash", input: "cat log", ok: false, output });
  const oversized = [
    huge("long", [step(lines(40_000)), step(`a${"🎉".repeat(90_000)}\n`)]),
    huge("wide", Array(80).fill(step(lines(12_000)))),
  ];
  const turns = [...fixtures("turns/*.jsonl").flatMap(readLines), ...oversized];
  const { file } = await recordInRust(box, "learn", box.write("turns.jsonl", turns.map((turn) => JSON.stringify(turn)).join("\n")));
  const inRust = readLines(file).filter((line) => line.call === "evaluate-turn");

  const [store, record] = ["node.sqlite", "node.jsonl"].map((name) => join(box.root, name));
  const pawl = new Pawl({ store, record });
  for (const [index, { workspace, final, ...turn }] of turns.entries()) {
    const { input, now } = inRust[index];
    pawl.evaluateTurn({ ...turn, project: projectOf(workspace), answer: final, details: JSON.parse(input.details) ?? undefined }, now);
  }
  pawl.selectExperiences({ project: { name: "shop" }, text: turns[0].task });
  pawl.close();

  const inNode = readLines(record);
  const texts = ({ answer, steps }) => JSON.stringify([answer, steps.map((step) => step.output)]);
  for (const [index, { input }] of inRust.entries()) assert.ok(texts(inNode[index].input) === texts(input), `${input.id} is cut alike`);
  assert.deepEqual(dump(store), dump(join(box.pawlHome, "store.sqlite")));
  await assertBothReplay(box, record);
});

test("a plugin's session replays in the command", async (t) => {
  const { box, model, agent } = await setUp(t, "pi");
  const file = join(box.root, "session.jsonl");
  addReport(box);
  model.queue([endless("reasoning")], ...failThenFix(agent));
  const { stderr } = await agent.ask(TASK, { env: { PAWL_RECORD: file } });
  assert.equal(stderr.match(/will hold raw text/g).length, 1);
  assert.ok(readLines(file).some((line) => line.call === "handle" && line.input.includes('"cut"')));
  await assertBothReplay(box, file);
});

test("a replay names the first difference, and the line of a damaged recording", async (t) => {
  const box = enterSandbox(t);
  const record = join(box.root, "node.jsonl");
  new Pawl({ store: new MemoryStore(), record }).command({ op: "memory.add", text: "Run the linter first" });
  const [line] = readLines(record);
  const part = Object.keys(line.writes)[0];
  const replayOf = (text) => replay(box.write("changed.jsonl", `\n${text}\n`));

  const { difference } = await replayOf(JSON.stringify({ ...line, writes: { ...line.writes, [part]: "AA==" } }));
  assert.deepEqual(difference, { line: 2, call: "command", part, recorded: "AA==", replayed: line.writes[part] });
  assert.equal((await replayOf(JSON.stringify({ ...line, output: { ok: "{}" } }))).difference.part, "output");
  await assert.rejects(replayOf("{ broken"), /changed\.jsonl, line 2/);
});

test("a folder is the same project to both", async (t) => {
  const box = enterSandbox(t);
  const git = (...args) => box.succeed("git", ["-c", "user.name=Test", "-c", "user.email=test@example.com", ...args]);
  const [tree, link, nested] = [join(box.root, "tree"), join(box.root, "link"), join(box.work, "src")];
  box.write("src/main.c", "");
  symlinkSync(nested, link);
  async function assertAgree(folder) {
    const { file } = await recordInRust(box, "recall", "--project", folder, "anything");
    const found = Object.entries(projectAt(folder)).map(([field, value]) => [field, value ?? null]);
    assert.deepEqual(Object.fromEntries(found), readLines(file).findLast((line) => line.call === "select-experiences").input.project);
  }

  for (const folder of [link, join(box.root, "missing")]) await assertAgree(folder);
  await git("init", "--quiet");
  await git("commit", "--quiet", "--allow-empty", "--message", "First");
  await git("worktree", "add", "--quiet", tree);
  await git("remote", "add", "fork", "https://example.com/me/shop.git");
  await assertAgree(link);
  await git("remote", "add", "origin", "git@example.com:team/shop.git");
  await git("config", "pawl.project", "the shop");
  for (const folder of [nested, tree]) await assertAgree(folder);
  assert.deepEqual(projectAt(tree), {
    name: "the shop",
    folder: tree,
    repository: join(box.work, ".git"),
    remote: "git@example.com:team/shop.git",
  });
});
