// `pawl proxy` in a sandbox, and a server whose every byte the caller chooses.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { built, eventually, jsonLines } from "./sandbox.mjs";

/** Returns the sandbox's running process, with the proxy's `url`. */
export async function startProxy(box, upstream, options) {
  const proxy = box.start(built("pawl"), ["proxy", "--upstream", upstream, "--port", "0"], options);
  proxy.url = await eventually("the proxy's address", () => {
    assert.equal(proxy.child.exitCode, null, proxy.stderr);
    return proxy.stdout.match(/^.*(http:\/\/127\.0\.0\.1:\d+).*\n/)?.[1];
  });
  return proxy;
}

/** Returns `{ url, answer }`. Requests go to whatever function `answer` is at the time. */
export async function startServer(t, answer) {
  const upstream = { answer };
  const server = createServer((request, response) => upstream.answer(request, response));
  await once(server.listen({ port: 0, host: "127.0.0.1", backlog: 1024 }), "listening");
  t.after(() => server.close().closeAllConnections());
  return Object.assign(upstream, { url: `http://127.0.0.1:${server.address().port}` });
}

export const EVENT_STREAM = { "content-type": "text/event-stream" };

/** A Chat Completions frame. */
export const chatFrame = (delta, fields = {}) => `data: ${JSON.stringify({ id: "c", choices: [{ index: 0, delta }], ...fields })}\n\n`;

/** The journal's entries, newest first. */
export const journal = async (box) => jsonLines(await box.pawl("journal", "--json"));
