// The vendors' own client libraries, as a program would use them.

import assert from "node:assert/strict";
import Anthropic from "@anthropic-ai/sdk";
import OpenAI from "openai";
import { startModel, text } from "./model.mjs";
import { startProxy } from "./proxy.mjs";
import { sandbox } from "./sandbox.mjs";

export const QUESTION = { role: "user", content: "Fix the lantern." };
export const NEXT_QUESTION = { role: "user", content: "And the wick?" };

export const anthropic = (url, options) => new Anthropic({ baseURL: url, apiKey: "key", maxRetries: 0, ...options });
export const openAi = (url, options) => new OpenAI({ baseURL: `${url}/v1`, apiKey: "key", maxRetries: 0, ...options });

const orNextQuestion = (results) => (results.length ? results : [NEXT_QUESTION]);

// `stream` starts a request with the library's accumulating helper, and `read` gives what a program would take from it.
// `sequel` is what it would add to its history: the response as it came, and a result for each call or else a question.
export const MESSAGES = {
  stream: (url, { history = [QUESTION], effort = "high", ...body } = {}, options = {}) =>
    anthropic(url, options).messages.stream({ model: "mock", max_tokens: 1000, messages: history, output_config: { effort }, ...body }),
  async read(stream) {
    const { content, stop_reason } = await stream.finalMessage();
    const calls = content.filter((block) => block.type === "tool_use");
    const results = calls.map(({ id }) => ({ type: "tool_result", tool_use_id: id, content: "ok" }));
    return {
      text: content.map((block) => block.text ?? "").join(""),
      calls: calls.map((block) => block.input),
      end: stop_reason,
      sequel: [{ role: "assistant", content }, results.length ? { role: "user", content: results } : NEXT_QUESTION],
    };
  },
  effort: (body) => body.output_config.effort,
  ends: { normal: "end_turn", call: "tool_use", truncated: "max_tokens", afterCall: "tool_use" },
};

export const CHAT = {
  stream: (url, { history = [QUESTION], effort = "high", ...body } = {}, options = {}) =>
    openAi(url, options).chat.completions.stream({ model: "mock", messages: history, reasoning_effort: effort, ...body }),
  async read(stream) {
    const [{ message, finish_reason }] = (await stream.finalChatCompletion()).choices;
    const calls = message.tool_calls ?? [];
    return {
      text: message.content ?? "",
      calls: finish_reason === "tool_calls" ? calls.map((call) => JSON.parse(call.function.arguments)) : [],
      end: finish_reason,
      sequel: [message, ...orNextQuestion(calls.map(({ id }) => ({ role: "tool", tool_call_id: id, content: "ok" })))],
    };
  },
  effort: (body) => body.reasoning_effort,
  ends: { normal: "stop", call: "tool_calls", truncated: "length", afterCall: "length" },
};

export const RESPONSES = {
  stream: (url, { history = [QUESTION], effort = "high", ...body } = {}, options = {}) =>
    openAi(url, options).responses.stream({ model: "mock", input: history, reasoning: { effort }, ...body }),
  async read(stream) {
    const { id, output, output_text, status, error } = await stream.finalResponse();
    const calls = output.filter((item) => item.type === "function_call");
    return {
      id,
      error,
      text: output_text,
      calls: calls.filter((call) => call.status === "completed").map((call) => JSON.parse(call.arguments)),
      end: status,
      sequel: [...output, ...orNextQuestion(calls.map(({ call_id }) => ({ type: "function_call_output", call_id, output: "ok" })))],
    };
  },
  effort: (body) => body.reasoning.effort,
  ends: { normal: "completed", call: "completed", truncated: "incomplete", afterCall: "completed" },
};

export const CLIENTS = { "Anthropic Messages": MESSAGES, "Chat Completions": CHAT, Responses: RESPONSES };

/**
 * Puts `pawl proxy` between a client and a model. `ask(replies, body)` asks once, checks that exactly these replies were
 * used, and gives what was read, with the `history` for a next request and the model's `requests`. `converse` does the
 * same, and then sends that history in a further turn, whose request is `next`.
 */
export async function behindProxy(t, client) {
  const box = sandbox(t);
  const model = await startModel(t, [], { side: false });
  const proxy = await startProxy(box, model.url);

  async function ask(replies, body = {}) {
    const before = model.requests.length;
    model.queue(...replies);
    const answer = await client.read(client.stream(proxy.url, body));
    const requests = model.requests.slice(before);
    assert.equal(requests.length, replies.length, answer.text);
    await Promise.all(requests.map((request) => request.closed));
    return { ...answer, requests, history: [...(body.history ?? [QUESTION]), ...answer.sequel] };
  }

  async function converse(replies, body = {}) {
    const answer = await ask(replies, body);
    const further = await ask([[text("Lit.")]], { ...body, history: answer.history });
    assert.equal(further.text, "Lit.");
    return { ...answer, next: further.requests[0] };
  }

  return { box, model, proxy, ask, converse };
}
