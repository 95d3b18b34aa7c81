// What the plugin and the log reader do in opencode only. `scenarios.test.mjs` has what all harnesses share.

import assert from "node:assert/strict";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { describe, test } from "node:test";
import { call, endless, LOOP_UNIT, pause, startModel, text } from "./support/model.mjs";
import { opencode } from "./support/opencode.mjs";
import { unpacked } from "./support/package.mjs";
import { eventually, jsonLines, sandbox } from "./support/sandbox.mjs";
import { addReport, assertAnswered, CORRECTION, failThenFix, holdsLoop, occurrences, TASK } from "./support/scenes.mjs";

const SESSION_TABLES = ["session", "message", "part", "session_v2", "session_message"];

const DELEGATIONS = {
  1: (prompt) => call("task", { description: "Look", prompt, subagent_type: "general" }),
  2: (prompt) => call("subagent", { description: "Look", prompt, agent: "general" }),
};

/** opencode's model does no jobs unless `hasJobs`. */
async function setUp(t, version, { api, hasJobs } = {}) {
  const box = sandbox(t);
  const model = await startModel(t);
  const agent = opencode(box, model.url, version, api);
  box.write(join(agent.folder, "plugins/pawl.js"), `export { default } from "${unpacked()}/lib/opencode/index.js";`);
  if (!hasJobs) box.write(join(box.pawlHome, "backend.json"), JSON.stringify({ kind: "none" }));
  const json = async (...args) => jsonLines(await box.pawl(...args, "--json"));
  const turns = async () => jsonLines(await box.pawl("export")).filter(({ type }) => type === "turn");
  return { box, model, agent, json, turns };
}

function query(path, sql, ...values) {
  const database = new DatabaseSync(path);
  try {
    return database.prepare(sql).all(...values);
  } finally {
    database.close();
  }
}

/** Makes any read of the other tables fail, by overwriting their first pages. Returns their names. */
function ruinOtherTables(path) {
  const kept = "SELECT value FROM json_each(?)";
  const others = `SELECT tbl_name, rootpage FROM sqlite_schema WHERE rootpage > 0 AND tbl_name NOT LIKE 'sqlite%' AND tbl_name NOT IN (${kept})`;
  const tables = query(path, others, JSON.stringify(SESSION_TABLES));
  const [{ page_size: size }] = query(path, "PRAGMA page_size");
  const bytes = readFileSync(path);
  for (const { rootpage } of tables) bytes.fill(0xff, (rootpage - 1) * size, rootpage * size);
  writeFileSync(path, bytes);
  return tables.map(({ tbl_name }) => tbl_name);
}

describe("opencode", { concurrency: 2 }, () => {
  for (const version of [1, 2]) {
    test(`${version}: a sub-agent's loop is retried, the budget ends a turn, and the log is read without its logins`, async (t) => {
      const { box, model, agent, json, turns } = await setUp(t, version);
      const write = call("write", { [version === 1 ? "filePath" : "path"]: "notes.txt", content: LOOP_UNIT.repeat(400) });
      model.queue([DELEGATIONS[version]("Look at the ledger")], [write], [text("It balances.")], ...Array(3).fill([endless("text")]));

      const { code, stderr } = await agent.headless(TASK);
      assert.equal(code, 1);
      assert.match(stderr, /pawl cut a loop in the model's answer \(/);
      assert.deepEqual(
        model.requests.map(({ raw }) => occurrences(raw, CORRECTION)),
        [0, 0, 1, 0, 1, 2],
      );
      assert.ok(!existsSync(join(box.work, "notes.txt")));
      assert.deepEqual(
        (await json("journal")).map(({ action, channel }) => `${action} ${channel}`),
        ["stopped text", "retried text", "retried text", "retried tool"],
      );

      model.queue([text("Going on.")]);
      assertAnswered(await agent.headless("What comes next?", { resume: true }), "Going on.");
      assert.ok(model.requests.at(-1).raw.includes("It balances.") && !model.requests.some(holdsLoop));

      const live = await turns();
      assert.deepEqual(live.map(({ outcome }) => outcome.end).sort(), ["completed", "completed", "error"]);
      assert.equal(new Set(live.map(({ session }) => session)).size, 1);
      assert.ok(ruinOtherTables(agent.database).includes("credential"));
      assert.throws(() => query(agent.database, "SELECT * FROM credential"), /malformed/);
      const ids = (items) => items.map(({ id }) => id).sort();
      assert.deepEqual(ids(await json("learn", "--all")), ids(live));
      assert.deepEqual(box.faults(), []);
    });
  }

  // Both versions get the same frames from the plugin, so each API is tried in one.
  for (const [version, api] of [
    [1, "@ai-sdk/anthropic"],
    [2, "@ai-sdk/openai"],
    [2, "@ai-sdk/google"],
  ]) {
    test(`${version}: a loop is cut and kept out of history over ${api}`, async (t) => {
      const { model, agent } = await setUp(t, version, { api });
      model.queue([endless("reasoning")], [text("Recovered.")]);
      assertAnswered(await agent.headless(TASK), "Recovered.");
      const [looped, retried] = model.requests;
      assert.ok(looped.hungUp && retried.raw.includes(CORRECTION) && !holdsLoop(retried));
    });
  }

  test("1: equal calls in one response draw a reminder before opencode's own check, and a call before a cut stays", async (t) => {
    const { box, model, agent } = await setUp(t, 1);
    // A tool that throws has no hook for its result.
    const read = call("read", { filePath: "missing.ini" });
    const hasRun = () => eventually("the call", () => existsSync(join(box.work, "made")));
    model.queue([agent.shell("touch made"), pause(hasRun), endless("reasoning")], [read, read], [text("It is missing.")]);

    assertAnswered(await agent.headless(TASK), "It is missing.");
    const holding = (words) => model.requests.map(({ raw }) => raw.includes(words));
    assert.deepEqual(holding("Repeating it will not help"), [false, false, true]);
    assert.deepEqual(holding("touch made"), [false, true, true]);
    assert.ok(!model.requests.some(holdsLoop));
  });

  test("1: the next session does the jobs, which send nothing of opencode's and leave no session", async (t) => {
    const { box, model, agent, json } = await setUp(t, 1, { hasJobs: true });
    addReport(box);
    box.write("AGENTS.md", "The vault opens at noon.");
    const jobsDone = () => eventually("the jobs", async () => (await json("jobs", "list")).length === 0);
    model.queue(...failThenFix(agent), [pause(jobsDone), text("Hello.")]);

    await agent.headless(TASK);
    assert.equal(model.sideRequests.length, 0);
    assertAnswered(await agent.headless("Say hello"), "Hello.");
    assert.match(model.sideRequests[0].body.messages[0].content, /^You write the lesson/);
    assert.ok(model.requests[0].raw.includes("vault") && !model.sideRequests.some(({ raw }) => raw.includes("vault")));
    assert.equal(query(agent.database, "SELECT id FROM session").length, 2);
    assert.deepEqual(box.faults(), []);
  });
});
