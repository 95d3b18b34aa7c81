// The vendors' own client libraries read healthy, spliced and stopped streams from `pawl proxy`, and send them back.

import assert from "node:assert/strict";
import { test } from "node:test";
import { behindProxy, CLIENTS, GEMINI, QUESTION } from "./support/clients.mjs";
import { call, ENDLESS_CHARS, endless, httpError, LOOP_UNIT, pause, reasoning, text } from "./support/model.mjs";
import { journal } from "./support/proxy.mjs";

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
    const { box, model, proxy, ask, converse } = await behindProxy(t, client);

    await t.test("a healthy exchange is the same, byte for byte, as without the proxy", async () => {
      const reply = [reasoning("The wick is short. 灯芯太短。"), text("I will trim it. 🏮"), call("trim", { millimetres: 2 })];
      const [direct, proxied] = [{}, {}];
      model.queue(reply, reply);
      await client.read(client.stream(model.url, {}, recording(direct)));
      const { sequel } = await client.read(client.stream(proxy.url, {}, recording(proxied)));
      // The model numbers its responses.
      const port = new URL(model.url).port;
      assert.equal(await proxied.response, (await direct.response).replaceAll(`${port}_1`, `${port}_2`));
      assert.equal(model.requests[1].raw, proxied.request);
      model.queue([text("Lit.")]);
      await client.read(client.stream(proxy.url, { history: [QUESTION, ...sequel] }, recording(proxied)));
      assert.equal(model.requests[2].raw, proxied.request);
      assert.deepEqual(await journal(box), []);
    });

    await t.test("a loop in reasoning is cut, and a corrected retry at a lower effort is spliced in", async () => {
      const retry = [reasoning("Trim it."), text("Trimming."), call("trim", { millimetres: 2 })];
      const { text: said, calls, end, requests } = await converse([[endless("reasoning")], retry]);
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
      const { text: said, end } = await converse([
        [reasoning("Hm."), endless("text")],
        [reasoning("Trim it."), text("Trimmed.")],
      ]);
      assert.match(said, /pawl cut a loop in the model's answer .*\n\nTrimmed\.$/);
      assert.equal(end, client.ends.normal);
    });

    await t.test("text in <think> tags is reasoning, even if a tag is split between deltas", async () => {
      const { text: said } = await converse([[endless("text", LOOP_UNIT, `${" ".repeat(9)}<think>`)], [text("Trimmed.")]]);
      assert.equal((await journal(box))[0].channel, "reasoning");
      assert.doesNotMatch(said, /<think>(?!.*<\/think>\s*pawl cut)/s);
    });

    await t.test("when the retries are spent, the stream ends normally with a notice", async () => {
      const loop = [endless("reasoning")];
      const { text: said, end, requests } = await converse([loop, loop, loop]);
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

    await t.test("a retry that meets a busy server is waited out", async () => {
      const busy = [httpError(429, "slow down", { "retry-after": "0" }), httpError(529), httpError(503, "", { "retry-after-ms": "1" })];
      const { text: said, requests } = await converse([[endless("reasoning")], ...busy, [text("Trimmed.")]]);
      assert.match(said, /^pawl cut a loop.*\n\nTrimmed\.$/);
      assert.equal(requests[4].raw, requests[1].raw);
    });

    await t.test("a server that stays busy, or asks for a long wait, gives an error with its own words", async () => {
      const busy = (seconds) => httpError(529, "the lamps are all lit", { "retry-after": seconds });
      for (const refusals of [Array(4).fill(busy("0")), [busy("60")]]) {
        const count = model.requests.length + 1 + refusals.length;
        model.queue([endless("reasoning")], ...refusals);
        const failure = await client.read(client.stream(proxy.url)).then(
          (answer) => answer.error,
          ({ error }) => error.error ?? error,
        );
        assert.match(failure.message, /the retry failed: the server answered 529: the lamps are all lit/);
        assert.match(failure.code ?? failure.type, client === GEMINI ? /^503$/ : /^(overloaded|server)_error$/);
        assert.equal(model.requests.length, count);
      }
    });

    await t.test("a retry that is refused for good ends the stream normally, with the server's words", async () => {
      const { text: said, end } = await converse([[endless("reasoning")], httpError(403, "no credit is left")]);
      assert.match(said, /the retry failed: the server answered 403: no credit is left/);
      assert.equal(end, client.ends.normal);
    });

    if (client === GEMINI) {
      await t.test("a looping tool call, which comes whole, is withheld and retried", async () => {
        const { text: said, calls } = await converse([
          [call("write", { content: LOOP_UNIT.repeat(400) })],
          [call("trim", { millimetres: 2 })],
        ]);
        assert.deepEqual(calls, [{ millimetres: 2 }]);
        assert.match(said, /pawl cut a loop in the model's tool arguments/);
      });
    } else {
      await t.test("a cut tool call ends as a truncated response, with no retry", async () => {
        const { text: said, end } = await converse([[{ ...endless("call", LOOP_UNIT, '{"content":"'), name: "write" }]]);
        assert.equal(end, client.ends.truncated);
        assert.match(said, /pawl cut a loop in the model's tool arguments/);
      });
    }

    await t.test("after a whole tool call there is no retry, which would make the call again", async () => {
      const { end } = await converse([[call("trim", { millimetres: 2 }), endless("text")]]);
      assert.equal(end, client.ends.afterCall);
    });

    await t.test("an HTTP error arrives as it is", async () => {
      await assert.rejects(ask([httpError(429, "slow down")]), { status: 429, message: /slow down/ });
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
