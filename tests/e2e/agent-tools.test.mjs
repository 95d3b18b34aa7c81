// The agent's tools in four real harnesses: over MCP in Claude Code and Codex, and from the plugin in pi and DSH.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { installAgent, lastResult } from "./support/agents.mjs";
import { startModel, text } from "./support/model.mjs";
import { jsonLines, sandbox } from "./support/sandbox.mjs";
import { DECISION, NOTE, occurrences, QUESTION, REASON } from "./support/scenes.mjs";

async function setUp(t) {
  const box = sandbox(t);
  box.write(join(box.pawlHome, "backend.json"), JSON.stringify({ kind: "none" }));
  return { box, model: await startModel(t), json: async (...args) => jsonLines(await box.pawl(...args, "--json")) };
}

for (const [name, sandboxMode] of [["claude-code"], ["codex", "workspace-write"], ["codex", "read-only"], ["pi"], ["dsh"]]) {
  const title = sandboxMode ? `${name} under ${sandboxMode}` : name;

  test(`${title} finds the reason for what an earlier answer decided, and pawl does not learn its own answers`, async (t) => {
    const { box, model, json } = await setUp(t);
    const agent = await installAgent(name, box, model, sandboxMode);
    await agent.session(QUESTION, [[text(DECISION)]]);
    const [found] = await json("memory", "search", "parcel queue");
    assert.equal(found.harness, name);
    assert.ok(found.log.startsWith(box.home) && (await json("learn", found.log)).length === 1, found.log);
    const stored = occurrences(await box.pawl("export"), REASON);

    const calls = [
      agent.tool("search", { query: "why parcel queue Postgres" }),
      agent.tool("show", { id: found.id }),
      agent.tool("report", {}),
      agent.tool("show", { id: "000000000000" }),
    ];
    const { requests } = await agent.session("Remind me what we settled on", [...calls.map((call) => [call]), [text("I looked it up.")]]);
    assert.ok(!requests[0].raw.includes(REASON), "the reason came only from the tool");
    const [searched, shown, reported, refused] = requests.slice(1).map(lastResult);
    assert.ok(searched.includes(REASON) && searched.includes(found.id), searched);
    assert.ok(shown.includes(QUESTION) && shown.includes(DECISION), shown);
    assert.match(reported, /quoted history.*Turns: 1\. Sessions: 1\./);
    assert.match(refused, /000000000000/);
    if (requests[0].path.endsWith("/messages")) assert.match(refused, /"is_error":true/);

    await box.pawl("learn", "--all");
    assert.equal(occurrences(await box.pawl("export"), REASON), stored);
    assert.deepEqual(
      (await json("memory", "search", "warehouse daemon")).map(({ id }) => id),
      [found.id],
    );
  });
}

test("what Codex saves under read-only is recalled in pi as an agent's note, and is no preference", async (t) => {
  const { box, model, json } = await setUp(t);
  const writer = await installAgent("codex", box, model, "read-only");
  await writer.session("Look into the failed upload", [[writer.tool("remember", { text: NOTE })], [text("Saved.")]]);
  const notes = (await json("memory", "list")).filter(({ origin }) => origin === "agent");
  assert.deepEqual(
    notes.map(({ lessonBy, harness }) => [lessonBy, harness]),
    [["agent", "codex"]],
  );

  const reader = await installAgent("pi", box, model);
  const unrelated = await reader.session("Write a greeting for new colleagues");
  assert.ok(!unrelated.requests[0].raw.includes("courier gateway"), "a preference would be in every session");
  const [request] = (await reader.session("Compress the parcel manifests for the courier gateway")).requests;
  assert.match(request.raw, /quoted history.*agent.*courier gateway rejects gzip/);
  assert.doesNotMatch(await box.pawl("export"), /"type":"preference"/);
});
