// The vendors' own client libraries read healthy, spliced and stopped streams from `pawl proxy`.

import assert from "node:assert/strict";
import { test } from "node:test";
import Anthropic from "@anthropic-ai/sdk";
import OpenAI from "openai";
import { call, ENDLESS_CHARS, endless, httpError, LOOP_UNIT, pause, reasoning, startModel, text } from "./support/model.mjs";
import { journal, startProxy } from "./support/proxy.mjs";
import { sandbox } from "./support/sandbox.mjs";

const messages = [{ role: "user", content: "Fix the lantern." }];
const openAi = (url, options) => new OpenAI({ baseURL: `${url}/v1`, apiKey: "key", maxRetries: 0, ...options });

// `stream` starts a request with the library's accumulating helper, and `read` gives what a program would take from it.
const CLIENTS = {
  "Anthropic Messages": {
    stream: (url, options) =>
      new Anthropic({ baseURL: url, apiKey: "key", maxRetries: 0, ...options }).messages.stream({
        model: "mock",
        max_tokens: 1000,
        messages,
        output_config: { effort: "high" },
      }),
    async read(stream) {
      const { content, stop_reason } = await stream.finalMessage();
      const calls = content.filter((block) => block.type === "tool_use").map((block) => block.input);
      return { text: content.map((block) => block.text ?? "").join(""), calls, end: stop_reason };
    },
    effort: (body) => body.output_config.effort,
    ends: { normal: "end_turn", call: "tool_use", truncated: "max_tokens", afterCall: "tool_use" },
  },
  "Chat Completions": {
    stream: (url, options) => openAi(url, options).chat.completions.stream({ model: "mock", messages, reasoning_effort: "high" }),
    async read(stream) {
      const [{ message, finish_reason }] = (await stream.finalChatCompletion()).choices;
      const calls = finish_reason === "tool_calls" ? message.tool_calls.map((call) => JSON.parse(call.function.arguments)) : [];
      return { text: message.content ?? "", calls, end: finish_reason };
    },
    effort: (body) => body.reasoning_effort,
    ends: { normal: "stop", call: "tool_calls", truncated: "length", afterCall: "length" },
  },
  Responses: {
    stream: (url, options) => openAi(url, options).responses.stream({ model: "mock", input: messages, reasoning: { effort: "high" } }),
    async read(stream) {
      const { output, output_text, status } = await stream.finalResponse();
      const calls = output.filter((item) => item.type === "function_call" && item.status === "completed");
      return { text: output_text, calls: calls.map((call) => JSON.parse(call.arguments)), end: status };
    },
    effort: (body) => body.reasoning.effort,
    ends: { normal: "completed", call: "completed", truncated: "incomplete", afterCall: "completed" },
  },
};

/** Client options that keep the bytes of the request and the response in `seen`. */
const recording = (seen) => ({
  async fetch(url, request) {
    const response = await fetch(url, request);
    Object.assign(seen, { request: request.body, response: response.clone().text() });
    return response;
  },
});

for (const [name, client] of Object.entries(CLIENTS)) {
  test(name, async (t) => {
    const box = sandbox(t);
    const model = await startModel(t, [], { side: false });
    const proxy = await startProxy(box, model.url);

    /** Asks once, and checks that exactly these replies were used. */
    async function ask(...replies) {
      const before = model.requests.length;
      model.queue(...replies);
      const answer = await client.read(client.stream(proxy.url));
      const requests = model.requests.slice(before);
      assert.equal(requests.length, replies.length);
      await Promise.all(requests.map((request) => request.closed));
      return { ...answer, requests };
    }

    await t.test("a healthy exchange is the same, byte for byte, as without the proxy", async () => {
      const reply = [reasoning("The wick is short. 灯芯太短。"), text("I will trim it. 🏮"), call("trim", { millimetres: 2 })];
      const [direct, proxied] = [{}, {}];
      model.queue(reply, reply);
      const expected = await client.read(client.stream(model.url, recording(direct)));
      assert.deepEqual(await client.read(client.stream(proxy.url, recording(proxied))), expected);
      // The model numbers its responses.
      const port = new URL(model.url).port;
      assert.equal(await proxied.response, (await direct.response).replaceAll(`${port}_1`, `${port}_2`));
      assert.equal(model.requests[1].raw, proxied.request);
      assert.deepEqual(await journal(box), []);
    });

    await t.test("a loop in reasoning is cut, and a corrected retry at a lower effort is spliced in", async () => {
      const retry = [reasoning("Trim it."), text("Trimming."), call("trim", { millimetres: 2 })];
      const { text: said, calls, end, requests } = await ask([endless("reasoning")], retry);
      assert.match(said, /^pawl cut a loop in the model's reasoning .*\n\nTrimming\.$/);
      assert.deepEqual([calls, end], [[{ millimetres: 2 }], client.ends.call]);
      assert.ok(requests[0].hungUp && requests[0].sentChars < ENDLESS_CHARS / 2);
      assert.match(requests[1].raw, /Fix the lantern.*repeat itself/);
      assert.ok(!requests[1].raw.includes(LOOP_UNIT));
      assert.deepEqual([client.effort(requests[0].body), client.effort(requests[1].body)], ["high", "low"]);
      const [entry] = await journal(box);
      assert.deepEqual([entry.action, entry.channel, entry.harness, entry.model], ["retried", "reasoning", "proxy", "mock"]);
      assert.equal(entry.projectName, "work");
      assert.ok(proxy.stderr.includes(entry.id));
    });

    await t.test("a loop in the answer is cut too", async () => {
      const { text: said, end } = await ask([endless("text")], [text("Trimmed.")]);
      assert.match(said, /pawl cut a loop in the model's answer .*\n\nTrimmed\.$/);
      assert.equal(end, client.ends.normal);
    });

    await t.test("text in <think> tags is reasoning, even if a tag is split between deltas", async () => {
      const { text: said } = await ask([endless("text", LOOP_UNIT, `${" ".repeat(9)}<think>`)], [text("Trimmed.")]);
      assert.equal((await journal(box))[0].channel, "reasoning");
      assert.doesNotMatch(said, /<think>(?!.*<\/think>\s*pawl cut)/s);
    });

    await t.test("when the retries are spent, the stream ends normally with a notice", async () => {
      const loop = [endless("reasoning")];
      const { text: said, end, requests } = await ask(loop, loop, loop);
      assert.equal(end, client.ends.normal);
      assert.ok(requests.every((request) => request.hungUp));
      assert.equal(requests[2].raw, requests[1].raw);
      const entries = (await journal(box)).slice(0, 3);
      assert.deepEqual(
        entries.map((entry) => entry.action),
        ["stopped", "retried", "retried"],
      );
      assert.ok(said.includes(entries[0].id));
    });

    await t.test("a retry that fails ends the stream normally, and says so", async () => {
      const { text: said, end } = await ask([endless("reasoning")], httpError(503));
      assert.match(said, /the retry failed: the server answered 503/);
      assert.equal(end, client.ends.normal);
    });

    await t.test("a cut tool call ends as a truncated response, with no retry", async () => {
      const { text: said, end } = await ask([{ ...endless("call", LOOP_UNIT, '{"content":"'), name: "write" }]);
      assert.equal(end, client.ends.truncated);
      assert.match(said, /pawl cut a loop in the model's tool arguments/);
    });

    await t.test("after a whole tool call there is no retry, which would make the call again", async () => {
      const { end } = await ask([call("trim", { millimetres: 2 }), endless("text")]);
      assert.equal(end, client.ends.afterCall);
    });

    await t.test("an HTTP error arrives as it is", async () => {
      await assert.rejects(ask(httpError(429, "slow down")), { status: 429, message: /slow down/ });
    });

    await t.test("a client that hangs up ends the upstream request, also during a retry", async () => {
      for (const earlier of [[], [[endless("reasoning")]]]) {
        const count = model.requests.length + earlier.length + 1;
        model.queue(...earlier, [text("Let me"), pause((request) => request.closed)]);
        const stream = client.stream(proxy.url);
        const request = await model.requested(count);
        stream.abort();
        await assert.rejects(client.read(stream), /aborted/);
        await request.closed;
        assert.ok(request.hungUp);
      }
    });

    assert.deepEqual(box.faults(), []);
  });
}
