// Where Gemini CLI, Qwen Code and Copilot CLI differ from Claude Code in ways that the scenarios do not meet.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { installAgent, lastResult } from "./support/agents.mjs";
import { call, endless, httpError, startModel, text } from "./support/model.mjs";
import { journal } from "./support/proxy.mjs";
import { jsonLines, sandbox } from "./support/sandbox.mjs";
import { addReport, failThenFix, TASK } from "./support/scenes.mjs";

const ORDER = "From now on, always answer in Latin. Write the ledger report.";

// `turns` are the failed calls and all calls of each turn. Only Qwen Code has a turn for the sub-agent itself.
const DELEGATION = {
  "gemini-cli": {
    delegate: call("invoke_agent", { agent_name: "generalist", prompt: ORDER }),
    answer: call("complete_task", { result: { response: "Written." } }),
    turns: ["1/4"],
  },
  "qwen-code": {
    delegate: call("agent", { description: "Write", prompt: ORDER, subagent_type: "general-purpose", run_in_background: false }),
    answer: text("Written."),
    turns: ["0/1", "1/2"],
  },
  copilot: {
    delegate: call("task", { name: "write", description: "Write", prompt: ORDER, agent_type: "general-purpose" }),
    answer: text("Written."),
    turns: ["1/3"],
  },
};

async function setUp(t, name) {
  const box = sandbox(t);
  const model = await startModel(t);
  return { box, model, agent: await installAgent(name, box, model) };
}

for (const [name, { delegate, answer, turns }] of Object.entries(DELEGATION)) {
  test(`in ${name} a sub-agent's calls count once, and its task is no preference`, async (t) => {
    const { box, agent } = await setUp(t, name);
    addReport(box);
    await agent.session(TASK, [[delegate], ...failThenFix(agent).slice(0, -1), [answer], [text("It is done.")]]);
    for (const source of ["the hooks", "the logs"]) {
      if (source === "the logs") await box.pawl("learn", "--all");
      const records = jsonLines(await box.pawl("export"));
      const outcomes = records.flatMap(({ type, outcome }) => (type === "turn" ? [`${outcome.failed}/${outcome.calls}`] : []));
      assert.deepEqual([outcomes.sort(), records.filter(({ type }) => type === "preference")], [turns, []], source);
    }
  });
}

test("in Gemini CLI a reminder follows a tool's own error, and a busy server is asked again", async (t) => {
  const { box, agent } = await setUp(t, "gemini-cli");
  const read = [call("read_file", { file_path: join(box.work, "missing.ini") })];
  const busy = httpError(503, "the lamps are all lit", { "retry-after": "60" });
  const replies = [read, read, read, [endless("reasoning")], busy, [text("It is missing.")]];
  const { requests, shown } = await agent.session(TASK, replies, { guarded: true });
  assert.match(lastResult(requests[3]), /File not found.*Repeating it will not help/);
  assert.match(shown, /It is missing\./);
});

test("a provider in Qwen Code's settings is guarded, and the settings are left alone", async (t) => {
  const { box, model, agent } = await setUp(t, "qwen-code");
  const provider = await startModel(t, [[endless("reasoning")], [text("Trimmed.")]]);
  const file = join(box.home, ".qwen/settings.json");
  const modelProviders = { openai: [{ id: "mock-model", envKey: "OPENAI_API_KEY", baseUrl: `${provider.url}/v1` }] };
  box.write(file, JSON.stringify({ ...JSON.parse(readFileSync(file, "utf8")), modelProviders }));

  const { shown } = await agent.session(TASK, [], { guarded: true });
  assert.match(shown, /Trimmed\./);
  assert.deepEqual([model.requests.length, provider.requests.length, (await journal(box))[0].harness], [0, 2, "qwen-code"]);
  assert.deepEqual(JSON.parse(readFileSync(file, "utf8")).modelProviders, modelProviders);
});
