// The vendors' own client libraries, as a program would use them.

import assert from "node:assert/strict";
import { createRequire } from "node:module";
import Anthropic from "@anthropic-ai/sdk";
import OpenAI from "openai";
import { startModel, text } from "./model.mjs";
import { startProxy } from "./proxy.mjs";
import { sandbox, tool } from "./sandbox.mjs";

const { ApiError, GoogleGenAI } = createRequire(tool("google-genai", "package.json"))("@google/genai");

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

const asContent = ({ role, content, parts = [{ text: content }] }) => ({ role, parts });

export const GEMINI = {
  stream(url, { history = [QUESTION], effort = "high", model = "mock", ...config } = {}, options = {}) {
    const stop = new AbortController();
    const { models } = new GoogleGenAI({ vertexai: false, apiKey: "key", httpOptions: { baseUrl: url, ...options } });
    const thinkingConfig = { thinkingLevel: effort.toUpperCase() };
    const chunks = models.generateContentStream({
      model,
      contents: history.map(asContent),
      config: { thinkingConfig, abortSignal: stop.signal, ...config },
    });
    return { chunks, abort: () => stop.abort() };
  },
  async read(stream) {
    const [chunks, candidates] = [await stream.chunks, []];
    try {
      for await (const chunk of chunks) candidates.push(chunk.candidates[0]);
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      return { error: { message: error.message, code: String(error.status) } };
    }
    const parts = candidates.flatMap(({ content }) => content.parts);
    const calls = parts.flatMap((part) => part.functionCall ?? []);
    const results = calls.map(({ name }) => ({ functionResponse: { name, response: { output: "ok" } } }));
    return {
      text: parts.map((part) => (part.thought ? "" : (part.text ?? ""))).join(""),
      calls: calls.map((call) => call.args),
      end: candidates.at(-1).finishReason,
      // The library's own chats keep each chunk as a content.
      sequel: [...candidates.map(({ content }) => content), results.length ? { role: "user", parts: results } : NEXT_QUESTION],
    };
  },
  effort: (body) => body.generationConfig.thinkingConfig.thinkingLevel.toLowerCase(),
  ends: { normal: "STOP", call: "STOP", truncated: "MAX_TOKENS", afterCall: "STOP" },
};

export const CLIENTS = { "Anthropic Messages": MESSAGES, "Chat Completions": CHAT, Responses: RESPONSES, Gemini: GEMINI };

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
