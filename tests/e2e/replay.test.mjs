// Recordings made by any host replay in all three, with the same results and the same bytes in the store.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { test } from "node:test";
import { BINDINGS, startHost } from "./support/hosts.mjs";
import { endless } from "./support/model.mjs";
import { setUp } from "./support/package.mjs";
import { dump, fixtures, readLines, recordInRust } from "./support/recordings.mjs";
import { built, sandbox } from "./support/sandbox.mjs";
import { addReport, failThenFix, TASK } from "./support/scenes.mjs";
import { tour } from "./support/tour.mjs";

const WATCH_CALLS = ["open", "feed-chunk", "drop"];
const STORE_CALLS = ["evaluate-turn", "select-experiences", "handle", "plan", "next-job", "complete-job", "query", "command"];

const callsIn = (file) => [...new Set(readLines(file).map((line) => line.call))].sort();

/** Returns a function that replays a file in each host, and gives `{ok}` or `{err}` by language. */
function replayers(box) {
  const hosts = BINDINGS.map((language) => [language, startHost(box, language)]);
  async function inRust(file) {
    const { code, stdout, stderr } = await box.run(built("pawl"), ["replay", "--json", file]);
    if (code === 2) return { err: { message: stderr } };
    const ok = JSON.parse(stdout);
    assert.equal(code, ok.difference ? 1 : 0);
    return { ok };
  }
  return async (file) => {
    const answers = [["rust", inRust(file)], ...hosts.map(([language, host]) => [language, host.attempt("replay", file)])];
    return Object.fromEntries(await Promise.all(answers.map(async ([language, answer]) => [language, await answer])));
  };
}

const inAll = (ok) => ({ rust: { ok }, node: { ok }, python: { ok } });

async function assertAllReplay(box, file) {
  assert.deepEqual(await replayers(box)(file), inAll({ calls: readLines(file).length, difference: null }));
}

test("Node and Python tour every call alike, and both recordings replay everywhere", async (t) => {
  const box = sandbox(t);
  const [node, python] = await Promise.all(
    BINDINGS.map(async (language) => {
      const [store, record] = ["sqlite", "jsonl"].map((ending) => join(box.root, `${language}.${ending}`));
      const host = startHost(box, language, { PAWL_STORE: store, PAWL_RECORD: record });
      const answers = await tour(host);
      assert.equal((await host.stop()).match(/will hold raw text/g).length, 1);
      return { answers, rows: dump(store), record };
    }),
  );
  assert.deepEqual(python.answers, node.answers);
  assert.deepEqual(python.rows, node.rows);
  for (const { record, rows } of [node, python]) {
    assert.deepEqual(callsIn(record), [...WATCH_CALLS, ...STORE_CALLS].sort());
    await assertAllReplay(box, record);
    // The replays were held to the recorded writes, so those must be what the store really holds.
    const written = Object.entries(Object.assign({}, ...readLines(record).map((line) => line.writes)));
    assert.deepEqual(
      new Map(written.filter(([, value]) => value !== null)),
      new Map(rows.map(({ key, value }) => [key, Buffer.from(value, "hex").toString("base64")])),
    );
  }
  t.diagnostic(`${readLines(python.record).length} calls, ${python.rows.length} rows`);
});

test("all that the command does with the fixtures replays everywhere", async (t) => {
  const box = sandbox(t);
  const turns = fixtures("turns/*.jsonl");
  const logs = ["*/*.jsonl", "codex/older/*", "dsh/*/*.zstd"].flatMap((pattern) => fixtures(`transcripts/${pattern}`));
  await recordInRust(box, ["scan", ...fixtures("{streams,calls}/*.jsonl"), ...fixtures("demo/*.txt"), ...turns, ...logs]);
  await recordInRust(box, ["learn", ...turns, ...logs]);
  await recordInRust(box, ["recall", "--project", "shop", "checkout total is off by a cent"]);
  for (const events of fixtures("transcripts/*/hooks/tool-failure-then-fix.jsonl")) {
    for (const event of readLines(events)) {
      const payload = { ...event, cwd: box.work, transcript_path: join(dirname(events), "..", basename(events)) };
      await recordInRust(box, ["hook", basename(join(events, "../.."))], JSON.stringify(payload));
    }
  }
  const { file, stdout } = await recordInRust(box, ["export"]);
  await recordInRust(box, ["import", box.write("export.jsonl", stdout)]);
  for (const call of [...WATCH_CALLS, "evaluate-turn", "select-experiences", "handle", "query", "command"])
    assert.ok(callsIn(file).includes(call), call);
  await assertAllReplay(box, file);
  t.diagnostic(`${readLines(file).length} calls`);
});

test("a plugin's session replays everywhere", async (t) => {
  const { box, model, agent } = await setUp(t, "pi");
  const file = join(box.root, "session.jsonl");
  addReport(box);
  model.queue([endless("reasoning")], ...failThenFix(agent));
  const { stderr } = await agent.ask(TASK, { env: { PAWL_RECORD: file } });
  assert.equal(stderr.match(/will hold raw text/g).length, 1);
  assert.ok(readLines(file).some((line) => line.call === "handle" && line.input.includes('"cut"')));
  await assertAllReplay(box, file);
});

test("every host names the same first difference, and the line of a damaged recording", async (t) => {
  const box = sandbox(t);
  const record = join(box.root, "python.jsonl");
  const host = startHost(box, "python", { PAWL_RECORD: record });
  await host.ask("command", { op: "memory.add", text: "Run the linter first" });
  await host.ask("scan", { channel: "reasoning", deltas: [readFileSync(fixtures("demo/*.txt")[0], "utf8")] });
  const [add, open, feed, drop] = readLines(record);
  const replay = replayers(box);
  // The blank line counts in a line's number, but not as a call.
  const replayOf = (...lines) => replay(box.write("changed.jsonl", `\n${lines.map((line) => JSON.stringify(line)).join("\n")}\n`));
  const differs = (line, call, part, recorded, replayed) => inAll({ calls: 4, difference: { line, call, part, recorded, replayed } });

  const [key, value] = Object.entries(add.writes).at(-1);
  const { [key]: _, ...otherWrites } = add.writes;
  const later = { ...feed, output: { ok: { ...feed.output.ok, offset: feed.output.ok.offset + 1 } } };
  const withAdd = (change) => replayOf({ ...add, ...change }, open, later, drop);
  assert.deepEqual(await withAdd({}), differs(4, "feed-chunk", "output", later.output, feed.output));
  assert.deepEqual(await withAdd({ writes: { ...add.writes, [key]: "AA==" } }), differs(2, "command", key, "AA==", value));
  assert.deepEqual(await withAdd({ writes: otherWrites }), differs(2, "command", key, null, value));
  assert.deepEqual(await withAdd({ output: { ok: "{}" } }), differs(2, "command", "output", { ok: "{}" }, add.output));

  for (const damaged of ["{ broken", JSON.stringify({ ...add, call: "dance" }), JSON.stringify({ ...add, now: undefined })]) {
    for (const [language, { err }] of Object.entries(await replay(box.write("damaged.jsonl", `\n${damaged}\n`))))
      assert.match(err.message, /damaged\.jsonl.*line 2/, language);
  }
});
