// `pawl proxy` as an HTTP server: what is watched, what passes untouched, and what is refused.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { buffer, text as readText } from "node:stream/consumers";
import { test } from "node:test";
import { setImmediate as nextTurn } from "node:timers/promises";
import { gzipSync, zstdCompressSync } from "node:zlib";
import OpenAI from "openai";
import { LOOP_UNIT } from "./support/model.mjs";
import { chatFrame, EVENT_STREAM, journal, startProxy, startServer } from "./support/proxy.mjs";
import { built, sandbox } from "./support/sandbox.mjs";
import { ANSWER, ask, DONE, LOOP, QUESTION, script, send } from "./support/streams.mjs";

test("the proxy over HTTP", async (t) => {
  const box = sandbox(t);
  const server = await startServer(t);
  const proxy = await startProxy(box, `${server.url}/v1`);

  await t.test("each frame arrives before the next is sent", async () => {
    const frames = [": hello\n\n", chatFrame({ content: "a" }), chatFrame({ tool_calls: [{ function: { arguments: "{" } }] }), DONE];
    let upstream;
    server.answer = (_, response) => {
      upstream = response.writeHead(200, EVENT_STREAM);
      upstream.flushHeaders();
    };
    const chunks = (await send(proxy))[Symbol.asyncIterator]();
    for (const frame of frames) {
      upstream.write(frame);
      assert.equal(String((await chunks.next()).value), frame);
    }
    upstream.end();
  });

  await t.test("odd frames, split anywhere, pass byte for byte", async () => {
    const odd = `\ufeff${chatFrame({ content: "灯🏮" })}event: new\ndata: not json\n\ndata: [1]\n\n\n: bye\ndata: {"cut":`;
    const stream = Buffer.concat([Buffer.from([0xff, 10, 10]), Buffer.from(odd.replaceAll("\n", "\r\n"))]);
    server.answer = async (_, response) => {
      response.writeHead(200, EVENT_STREAM);
      for (const byte of stream) await nextTurn(response.write(Buffer.of(byte)));
      response.end();
    };
    assert.deepEqual(await buffer(await send(proxy)), stream);
  });

  await t.test("a loop is cut in CRLF frames, and after a frame too large to read", async () => {
    const large = chatFrame({}, { image: "x".repeat(9 << 20) });
    script(server, large + LOOP.replaceAll("\n", "\r\n"), ANSWER);
    const stream = await ask(proxy);
    assert.ok(stream.startsWith(large));
    assert.match(stream.slice(-1000), /pawl cut a loop.*Trimmed/s);
  });

  await t.test("a loop is cut in Mistral's lists of parts, and in a refusal", async () => {
    const part = { type: "text", text: LOOP_UNIT };
    for (const delta of [{ content: [part] }, { content: [{ type: "thinking", thinking: [part] }] }, { refusal: LOOP_UNIT }]) {
      script(server, chatFrame(delta).repeat(400) + DONE, ANSWER);
      assert.match(await ask(proxy), /pawl cut a loop.*Trimmed/s);
    }
  });

  await t.test("a loop is cut in each kind of call of Responses, and pawl's own events have all their fields", async () => {
    const frame = (type, fields) => `data: ${JSON.stringify({ type: `response.${type}`, ...fields })}\n\n`;
    for (const [type, field] of Object.entries({ shell_call: "command", mcp_call: "arguments", code_interpreter_call: "code" })) {
      const opening =
        frame("created", { response: { id: "r" } }) + frame("output_item.added", { output_index: 0, item: { id: "i", type } });
      script(server, opening + frame(`${type}_${field}.delta`, { delta: LOOP_UNIT }).repeat(400));
      const stream = await ask(proxy, { path: "/v1/responses", body: JSON.stringify({ stream: true, input: "Fix it." }) });
      const events = stream.match(/(?<=^data: ).*/gm).map((data) => JSON.parse(data));
      const [delta, done] = events.filter((event) => event.type.startsWith("response.output_text."));
      assert.match(delta.delta, /pawl cut a loop in the model's tool arguments/);
      assert.deepEqual([delta.logprobs, done.logprobs, events.at(-1).type], [[], [], "response.incomplete"]);
    }
  });

  await t.test("a compressed body is forwarded intact, and its retry is readable", async () => {
    for (const [encoding, compress] of Object.entries({ gzip: gzipSync, zstd: zstdCompressSync })) {
      const body = compress(JSON.stringify(QUESTION));
      const requests = script(server, LOOP, ANSWER);
      const headers = { "content-encoding": encoding, "accept-encoding": "gzip", "x-api-key": "key" };
      assert.match(await ask(proxy, { body, headers }), /Trimmed/);
      assert.deepEqual([requests[0].body, requests[0].headers["accept-encoding"]], [body, "identity"]);
      assert.deepEqual([requests[1].headers["content-encoding"], requests[1].headers["x-api-key"]], [undefined, "key"]);
      assert.match(JSON.parse(requests[1].body).messages[0].content, /repeat itself/);
    }
  });

  await t.test("a request that cannot be read is still cut, without a retry", async () => {
    const requests = script(server, LOOP);
    assert.match(await ask(proxy, { body: "not json" }), /pawl cut a loop.*"finish_reason":"stop"/s);
    assert.equal(requests.length, 1);
  });

  await t.test("a structured answer gets its retry without a notice", async () => {
    script(server, LOOP, ANSWER);
    const stream = await ask(proxy, { body: JSON.stringify({ ...QUESTION, response_format: { type: "json_object" } }) });
    assert.ok(stream.includes("Trimmed") && !stream.includes("pawl"));
  });

  await t.test("half a structured answer is ended as truncated, and not continued", async () => {
    const requests = script(server, chatFrame({ content: LOOP_UNIT }).repeat(400) + DONE, ANSWER);
    const stream = await ask(proxy, { body: JSON.stringify({ ...QUESTION, response_format: { type: "json_object" } }) });
    assert.ok(stream.includes('"finish_reason":"length"') && !stream.includes("pawl"));
    assert.equal(requests.length, 1);
  });

  await t.test("several choices, pawl's own calls and a body too large to hold pass unwatched", async () => {
    const bodies = [{ n: 2 }, { padding: "x".repeat(65 << 20) }].map((fields) => ({ body: JSON.stringify({ ...QUESTION, ...fields }) }));
    for (const options of [...bodies, { body: JSON.stringify(QUESTION), headers: { "x-pawl-off": "1" } }]) {
      const requests = script(server, LOOP);
      assert.ok((await ask(proxy, options)) === LOOP);
      assert.ok(String(requests[0].body) === options.body);
    }
  });

  await t.test("a request that does not stream, and any other route, pass through", async () => {
    const completion = { choices: [{ message: { content: LOOP_UNIT.repeat(400) } }], data: [{ id: "mock" }] };
    const seen = [];
    server.answer = (request, response) => {
      seen.push(`${request.method} ${request.url} ${request.headers.authorization}`);
      response.writeHead(200, { "content-type": "application/json", "x-request-id": "r1" }).end(JSON.stringify(completion));
    };
    const client = new OpenAI({ baseURL: proxy.url, apiKey: "key", maxRetries: 0 });
    const { data, request_id } = await client.chat.completions.create({ ...QUESTION, stream: false }).withResponse();
    assert.deepEqual([data, request_id], [completion, "r1"]);
    assert.deepEqual((await client.models.list()).data, completion.data);
    assert.deepEqual(seen, ["POST /v1/chat/completions Bearer key", "GET /v1/models Bearer key"]);
  });

  await t.test("a redirect is handed to the client, not followed", async () => {
    server.answer = (_, response) => response.writeHead(307, { location: "/elsewhere" }).end();
    const { statusCode, headers } = (await send(proxy)).resume();
    assert.deepEqual([statusCode, headers.location], [307, "/elsewhere"]);
  });

  await t.test("a stream that breaks upstream breaks for the client", async () => {
    let upstream;
    server.answer = (_, response) => {
      upstream = response.writeHead(200, EVENT_STREAM);
      upstream.write(chatFrame({ content: "a" }));
    };
    const response = await send(proxy);
    upstream.destroy();
    await assert.rejects(readText(response), { code: "ECONNRESET" });
  });

  await t.test("a client that hangs up before any answer ends the upstream request", async () => {
    const client = new AbortController();
    const closed = new Promise((resolve) => {
      server.answer = (_, response) => {
        response.on("close", () => resolve(response.writableEnded));
        client.abort();
      };
    });
    await assert.rejects(send(proxy, { signal: client.signal }), { name: "AbortError" });
    assert.equal(await closed, false);
  });

  await t.test("a WebSocket, a foreign host and a foreign page never reach the upstream", async () => {
    const requests = script(server);
    const status = async (headers) => (await send(proxy, { headers })).resume().statusCode;
    assert.equal(await status({ connection: "upgrade", upgrade: "websocket" }), 426);
    assert.equal(await status({ host: "rebound.example" }), 403);
    assert.equal(await status({ origin: "https://page.example" }), 403);
    assert.deepEqual(requests, []);
  });

  await t.test("a compaction is retried without a notice, and fails rather than end with one", async () => {
    const headers = { "x-claude-code-session-id": "s" };
    const content = "Your task is to create a detailed summary of the conversation so far";
    const byPrompt = { headers, body: JSON.stringify({ ...QUESTION, messages: [{ role: "user", content }] }) };
    for (const options of [byPrompt, { headers: { ...headers, "x-claude-code-request-class": "compaction" } }]) {
      script(server, LOOP, ANSWER, LOOP, LOOP, LOOP);
      assert.doesNotMatch(await ask(proxy, options), /pawl/);
      assert.match((await ask(proxy, options)).split("\n\n").at(-2), /^data: \{"error":.*pawl cut a loop/);
    }
  });

  await t.test("settings hold from the next request on", async () => {
    await box.pawl("config", "set", "guard.stripHistory", "always");
    const history = [...QUESTION.messages, { role: "assistant", content: "How?", reasoning_content: "Hm." }, ...QUESTION.messages];
    const requests = script(server, ANSWER, LOOP, LOOP);
    await ask(proxy, { body: JSON.stringify({ ...QUESTION, model: "deepseek-chat", messages: history }) });
    assert.deepEqual(JSON.parse(requests[0].body).messages[1], { role: "assistant", content: "How?" });

    await box.pawl("config", "set", "guard.retry.enabled", "false");
    assert.match(await ask(proxy), /pawl cut a loop.*"finish_reason":"stop"/s);

    await box.pawl("config", "set", "guard.mode", "watch");
    assert.ok((await ask(proxy)) === LOOP);
    assert.equal((await journal(box))[0].action, "watched");
    await box.pawl("config", "set", "guard.mode", "cut");
  });

  assert.deepEqual(box.faults(), []);

  await t.test("credentials reach the upstream, and no output or file", async () => {
    const withLogin = await startProxy(box, `${server.url.replace("//", "//me:SECRET1@")}/SECRET2?key=SECRET3`);
    const headers = { authorization: "Bearer dummy", "x-api-key": "SECRET4" };
    const requests = script(server, LOOP);
    await ask(withLogin, { headers });
    const [request] = requests;
    assert.equal(request.url, "/SECRET2/v1/chat/completions?key=SECRET3");
    assert.deepEqual([request.headers.authorization, request.headers["x-api-key"]], [`Basic ${btoa("me:SECRET1")}`, "SECRET4"]);

    server.answer = (_, response) => response.destroy();
    const failure = await send(withLogin, { headers });
    assert.equal(failure.statusCode, 502);
    const refused = await box.run(built("pawl"), ["proxy", "--upstream", "me:SECRET1@127.0.0.1"]);
    assert.equal(refused.code, 2);
    const files = readdirSync(box.pawlHome, { withFileTypes: true }).filter((entry) => entry.isFile());
    const stored = files.map((file) => readFileSync(join(box.pawlHome, file.name), "latin1"));
    for (const output of [await readText(failure), withLogin.stdout, withLogin.stderr, refused.stderr, ...stored]) {
      assert.ok(!output.includes("SECRET"));
    }
  });

  await t.test("a port that is taken is a clear error", async () => {
    const { code, stderr } = await box.run(built("pawl"), ["proxy", "--upstream", server.url, "--port", new URL(proxy.url).port]);
    assert.equal(code, 2);
    assert.match(stderr, /cannot listen on port/);
  });
});
