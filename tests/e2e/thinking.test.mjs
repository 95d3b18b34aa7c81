// A model that thinks before it answers can still finish a lesson.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { test } from "node:test";
import { importPacked } from "./support/package.mjs";
import { built, jsonLines, sandbox } from "./support/sandbox.mjs";

const LESSON = "Set the time zone before the checkout tests.";
const ANSWER = JSON.stringify({ reusableLesson: LESSON });

/** What a model gives that thinks for `thought` tokens first. */
const replyWithin = (limit, thought) => (limit > thought ? { text: ANSWER, tokens: thought + 20 } : { text: "", tokens: limit });

async function learnWithEndpoint(t, thought) {
  const limits = [];
  const server = createServer(async (request, response) => {
    const { max_tokens: limit } = await json(request);
    const { text, tokens } = replyWithin(limit, thought);
    limits.push(limit);
    const choice = { message: { content: text, reasoning_content: "Let me see." }, finish_reason: text ? "stop" : "length" };
    response.end(JSON.stringify({ choices: [choice], usage: { prompt_tokens: 100, completion_tokens: tokens } }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close());

  const box = sandbox(t);
  await box.pawl("backend", "openai", "--url", `http://127.0.0.1:${server.address().port}/v1`, "--model", "thinker");
  const steps = [
    { tool: "bash", input: "npm test", ok: false, output: "Error: TZ is not set" },
    { tool: "bash", input: "TZ=UTC npm test", ok: true, output: "12 passed" },
  ];
  const turn = { id: "one", workspace: box.work, task: "Fix the failing checkout test", steps, answer: "Fixed.", end: "completed" };
  await box.pawl("learn", box.write(join(box.root, "turn.jsonl"), JSON.stringify(turn)));
  const [job] = jsonLines((await box.run(built("pawl"), ["jobs", "run", "--json"])).stdout);
  return { limits, job, memory: await box.pawl("export") };
}

test("the openai backend asks again with more room, and counts both calls", async (t) => {
  const { limits, job, memory } = await learnWithEndpoint(t, 3000);
  assert.deepEqual([job.ok, job.outputTokens, limits.length, memory.includes(LESSON)], [true, limits[0] + 3020, 2, true]);
});

test("the openai backend asks once if the limit is enough, and twice at most", async (t) => {
  assert.equal((await learnWithEndpoint(t, 100)).limits.length, 1);
  const { limits, job } = await learnWithEndpoint(t, Infinity);
  assert.deepEqual([job.ok, limits.length], [false, 2]);
});

/** Each plugin's way to its harness's model, where `respond(limit)` is the model. */
const PLUGINS = {
  async pi(respond) {
    function streamSimple(_model, _context, { maxTokens }) {
      const { text, tokens } = respond(maxTokens);
      const content = [{ type: "thinking", thinking: "Let me see." }, ...(text ? [{ type: "text", text }] : [])];
      return { result: async () => ({ content, stopReason: text ? "stop" : "length", usage: { input: 100, output: tokens } }) };
    }
    return (await importPacked("lib/pi/model.js")).askThrough({ model: {}, modelRegistry: { streamSimple } });
  },
  async dsh(respond) {
    function* stream({ maxTokens }) {
      const { text, tokens } = respond(maxTokens);
      yield { type: "reasoning-delta", text: "Let me see." };
      yield { type: "text-delta", text };
      yield { type: "usage", usage: { inputTokens: 100, outputTokens: tokens } };
      yield { type: "finish", reason: { kind: text ? "stop" : "max-tokens" } };
    }
    return (await importPacked("lib/dsh/model.js")).askThrough({ stream, resolveModelInfo: async () => ({}) }, {}, {});
  },
};

for (const [name, connect] of Object.entries(PLUGINS)) {
  test(`${name}'s own model is asked again with more room, once and only if it needs it`, async () => {
    async function ask(thought) {
      const model = await connect((limit) => replyWithin(limit, thought));
      const { text, inputTokens, outputTokens } = await model({ system: "", prompt: "", maxTokens: 600 }, new AbortController().signal);
      return [text, inputTokens, outputTokens];
    }
    assert.deepEqual(await ask(100), [ANSWER, 100, 120]);
    assert.deepEqual(await ask(3000), [ANSWER, 200, 3620]);
    assert.deepEqual(await ask(Infinity), ["", 200, 9200]);
  });
}
