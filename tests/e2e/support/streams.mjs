// Whole Chat Completions streams for a server of `proxy.mjs`, and a client that reads their bytes.

import { once } from "node:events";
import { request as httpRequest } from "node:http";
import { buffer, text as readText } from "node:stream/consumers";
import { LOOP_UNIT } from "./model.mjs";
import { chatFrame, EVENT_STREAM } from "./proxy.mjs";

export const QUESTION = { model: "mock", stream: true, messages: [{ role: "user", content: "Fix the lantern." }] };
export const DONE = "data: [DONE]\n\n";
export const LOOP = chatFrame({ reasoning_content: LOOP_UNIT }).repeat(400) + DONE;
export const ANSWER = chatFrame({ content: "Trimmed." }) + DONE;

/** Resolves once the response has begun. Unlike `fetch`, it sends any header. */
export async function send(proxy, { path = "/v1/chat/completions", body = JSON.stringify(QUESTION), ...options } = {}) {
  const [response] = await once(httpRequest(proxy.url + path, { method: "POST", ...options }).end(body), "response");
  return response;
}

export const ask = async (proxy, options) => readText(await send(proxy, options));

/** Makes the server answer with these streams in turn, and returns the list that its requests go to. */
export function script(server, ...streams) {
  const requests = [];
  server.answer = async (request, response) => {
    requests.push({ url: request.url, headers: request.headers, body: await buffer(request) });
    response.writeHead(200, EVENT_STREAM).end(streams.shift());
  };
  return requests;
}
