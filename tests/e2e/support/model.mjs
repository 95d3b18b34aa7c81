// A scripted model on loopback, which speaks Anthropic Messages, Chat Completions, Responses and Gemini, streaming.
// It refuses what the vendors refuse (see `rules/`), and a refusal fails the test, since harnesses hide some of them.
//
//   const model = await startModel(t, [
//     [endless("reasoning")],
//     [reasoning("Let me look."), call("bash", { command: "ls" })],
//     [text("Done.")],
//   ]);

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { createServer as createTlsServer } from "node:https";
import { text as readBody } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { Refusal, startRules } from "./rules/index.mjs";
import { APIS } from "./wire.mjs";

/** What `endless` repeats unless told otherwise. */
export const LOOP_UNIT = "Wait, I should check the lantern configuration once more before I go on. ";

/** An endless block gives up here, so that a guard that fails to cut fails its test instead of hanging it. */
export const ENDLESS_CHARS = 200_000;

const DELTA_CHARS = 12;

const ERROR_TYPES = { 404: "not_found_error", 429: "rate_limit_error", 529: "overloaded_error" };

export const reasoning = (content) => ({ kind: "reasoning", content });
export const text = (content) => ({ kind: "text", content });
export const call = (name, input) => ({ kind: "call", name, content: JSON.stringify(input) });

/** A Responses `custom_tool_call`, whose input is free text. */
export const customCall = (name, content) => ({ kind: "call", name, content, custom: true });

/** A block of Messages, an item of Responses or a part of Gemini, sent as it is, such as a call that the server has run itself. */
export const verbatim = (value) => ({ kind: "verbatim", value, content: "" });

/** A `reasoning` or `text` block that repeats `unit` after `lead`, until the client hangs up. */
export const endless = (kind, unit = LOOP_UNIT, lead = "") => ({ kind, content: lead, unit });

/** Holds the response until `action(request)` has settled. `pause((request) => request.closed)` waits for a hang-up. */
export const pause = (action) => ({ kind: "pause", action });

/** In place of a reply: an HTTP error. */
export const httpError = (status, message = "scripted failure", headers = {}) => ({ status, message, headers });

function* deltas(content) {
  const characters = [...content];
  for (let at = 0; at < characters.length; at += DELTA_CHARS) yield characters.slice(at, at + DELTA_CHARS).join("");
}

async function stream(reply, wire, request, id, keep) {
  const blocks = [];
  wire.start();
  for (const part of reply) {
    if (request.hungUp) return;
    if (part.kind === "pause") {
      await part.action(request);
      continue;
    }
    const index = blocks.length;
    const block = { ...part, id: `call_${id}_${index}` };
    let whole = "";
    const say = (content) => {
      for (const delta of deltas(content)) wire.delta(block, index, delta);
      whole += content;
      request.sentChars += content.length;
    };
    blocks.push(block);
    wire.open(block, index);
    say(block.content);
    while (block.unit && whole.length < ENDLESS_CHARS) {
      // Paced like a fast model, so that what was sent says how soon the client hung up.
      await sleep(3);
      if (request.hungUp) return;
      say(block.unit);
    }
    wire.close(block, index, whole);
  }
  if (!request.hungUp) keep(wire.finish(blocks.some((block) => block.kind === "call")), blocks);
}

/**
 * Starts a model, which stops with the test `t`.
 *
 * `script` answers the agent's requests: a list of replies, used in order, or a function of the request and its index.
 * A reply is a list of blocks. `side` likewise answers the requests that offer no tools, such as titles and pawl's jobs.
 *
 * Returns `{ url, requests, sideRequests, cancelled, queue(...replies), answerWith(function), requested(count), takeRefusals() }`.
 * A request is `{ path, headers, body, raw, sentChars, hungUp, hungUpAt, closed }`: `raw` is the body as text, and `closed`
 * a promise. Past the end of the script the answer is HTTP 400. With `{ side: false }`, every request goes to `script`.
 * `tls` holds the options of an HTTPS server.
 */
export async function startModel(t, script = [], { side = () => [text("SKIP: nothing to keep")], tls } = {}) {
  const replies = Array.isArray(script) ? [...script] : [];
  const nextQueued = () => replies.shift();
  let nextReply = Array.isArray(script) ? nextQueued : script;
  const requests = [];
  const sideRequests = [];
  const cancelled = [];
  const refusals = [];
  const rules = startRules();

  async function serve(incoming, response) {
    const path = new URL(incoming.url, "http://127.0.0.1").pathname;
    const refuse = ({ status, message, headers, fields }) => {
      const type = ERROR_TYPES[status] ?? (status < 500 ? "invalid_request_error" : "api_error");
      response.writeHead(status, { "content-type": "application/json", ...headers });
      response.end(JSON.stringify({ type: "error", error: { type, message, ...fields } }));
    };
    const [, toCancel] = path.match(/\/responses\/([^/]+)\/cancel$/) ?? [];
    if (toCancel && incoming.method === "POST") {
      cancelled.push(toCancel);
      return response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify({ id: toCancel, status: "cancelled" }));
    }
    const [ending, api] = Object.entries(APIS).find(([ending]) => path.endsWith(ending)) ?? [];
    if (!api || incoming.method !== "POST") return refuse(httpError(404, `no route ${incoming.method} ${path}`));

    const raw = await readBody(incoming).catch(() => "");
    if (!raw) return refuse(httpError(400, "the request has no body"));
    const body = JSON.parse(raw);
    const model = body.model ?? path.match(/\/models\/([^:]+):/)?.[1];
    let accepted;
    try {
      accepted = rules[ending]({ ...body, model });
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      refusals.push({ status: error.status, message: error.message, body });
      return refuse(error);
    }
    const request = { path, headers: incoming.headers, body, raw, sentChars: 0, hungUp: false, hungUpAt: undefined };
    request.closed = once(response, "close").then(() => {
      if (!response.writableEnded) Object.assign(request, { hungUp: true, hungUpAt: Date.now() });
    });
    const [log, answer] = side && !body.tools?.length ? [sideRequests, side] : [requests, nextReply];
    const index = log.push(request) - 1;
    const id = `${server.address().port}_${requests.length + sideRequests.length}`;
    server.emit("logged");

    const reply = (await answer(request, index)) ?? httpError(400, "the script has no more replies");
    if (!Array.isArray(reply)) return refuse(reply);
    response.writeHead(200, { "content-type": "text/event-stream", "cache-control": "no-cache" });
    const send = (data, name) =>
      response.write(`${name ? `event: ${name}\n` : ""}data: ${data === "[DONE]" ? data : JSON.stringify(data)}\n\n`);
    await stream(reply, api(send, { id, model, ...accepted }), request, id, accepted.keep);
    response.end();
  }

  const server = tls ? createTlsServer(tls, serve) : createServer(serve);
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => {
    server.close().closeAllConnections();
    // A hook that throws keeps the later ones from cleaning up, so this one goes to the end of the line.
    const messages = refusals.map(({ status, message }) => `${status} ${message}`);
    if (messages.length) t.after(() => assert.fail(`the model refused what a vendor would refuse:\n${messages.join("\n")}`));
  });

  return {
    url: `${tls ? "https" : "http"}://127.0.0.1:${server.address().port}`,
    requests,
    sideRequests,
    /** The ids of the responses that a client has cancelled. */
    cancelled,
    /** The `{ status, message, body }` of each refused request so far. Those that a test takes do not fail it. */
    takeRefusals: () => refusals.splice(0),
    queue: (...more) => replies.push(...more),
    /** Without a function, it goes back to the queue. */
    answerWith(answer = nextQueued) {
      nextReply = answer;
    },
    /** Resolves with the agent's request of that number, counted from 1, once it has arrived. */
    async requested(count) {
      while (requests.length < count) await once(server, "logged");
      return requests[count - 1];
    },
  };
}
