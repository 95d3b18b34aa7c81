// The scripted model's own rules. Each has a request that breaks it, and the nearest one that does not.

import assert from "node:assert/strict";
import { test } from "node:test";
import Anthropic from "@anthropic-ai/sdk";
import OpenAI from "openai";
import { GEMINI } from "./support/clients.mjs";
import { call, pause, reasoning, startModel, text } from "./support/model.mjs";
import { sandbox } from "./support/sandbox.mjs";

const user = (content = "Fix the lantern.") => ({ role: "user", content });
const assistant = (content = "Done.") => ({ role: "assistant", content });
const TOOL_TURN = [reasoning("Trim it."), call("trim", {})];

async function setUp(t, path, defaults) {
  const model = await startModel(t, () => TOOL_TURN, { side: false });
  const options = { baseURL: model.url, apiKey: "key", maxRetries: 0 };
  const post = (body) => fetch(model.url + path, { method: "POST", body: JSON.stringify({ ...defaults, ...body }) });
  return {
    model,
    anthropic: new Anthropic(options),
    openAi: new OpenAI(options),
    async accepts(body) {
      const response = await post(body);
      assert.equal(response.status, 200, await response.text());
    },
    async refuses(body, wording, status = 400) {
      const before = model.requests.length;
      const response = await post(body);
      assert.equal(response.status, status);
      assert.match((await response.json()).error.message, wording);
      assert.deepEqual([model.takeRefusals().length, model.requests.length], [1, before]);
    },
    /** Hangs up on a response after its reasoning, and returns what had come by then. */
    async aborted(body) {
      model.answerWith(() => [reasoning("Hm."), pause((request) => request.closed)]);
      let seen = "";
      for await (const chunk of (await post(body)).body) {
        seen += Buffer.from(chunk);
        if (/content_block_stop|output_item\.done/.test(seen)) break;
      }
      await model.requests.at(-1).closed;
      model.answerWith(() => TOOL_TURN);
      return seen;
    },
  };
}

test("Messages", async (t) => {
  const defaults = { model: "claude-opus-5-6", max_tokens: 1000, messages: [user()] };
  const { anthropic, accepts, refuses, aborted } = await setUp(t, "/v1/messages", defaults);
  const [thinking, use] = (await anthropic.messages.stream(defaults).finalMessage()).content;
  const result = { type: "tool_result", tool_use_id: use.id, content: "ok" };
  const turn = (blocks, first = user()) => [first, assistant(blocks), user([result])];
  const note = { type: "text", text: "Note." };

  await t.test("a system message precedes the assistant's, or is the last", async () => {
    const system = { role: "system", content: "Be brief." };
    await accepts({ messages: [user(), system, assistant(), user(), system] });
    await refuses({ messages: [user(), system, user()] }, /messages\.1: role 'system' must precede/);
    await refuses({ messages: [user(), system, system] }, /role 'system' must precede/);
  });

  await t.test("nothing is empty, but for a system message that sets the effort", async () => {
    await refuses({ messages: [user([{ type: "text", text: "" }])] }, /must be non-empty/);
    await refuses({ messages: [user(" \n")] }, /non-whitespace/);
    await refuses({ messages: [user(), assistant([]), user()] }, /non-empty content/);
    await refuses({ messages: [user(), { role: "system", content: [] }] }, /non-empty content/);
    await accepts({ messages: [user(), { role: "system", content: [], output_config: { effort: "low" } }] });
  });

  await t.test("results follow their calls at once", async () => {
    await accepts({ messages: [user(), assistant([use]), user([result, note])] });
    await refuses({ messages: [user(), assistant([use]), user([note, result])] }, /without `tool_result`/);
    await refuses({ messages: [user(), assistant([use]), user()] }, /without `tool_result`/);
    await refuses({ messages: turn([note]) }, /unexpected `tool_use_id`/);
  });

  await t.test("thinking is signed, and bound to what came before it", async () => {
    const cached = user([{ type: "text", text: user().content, cache_control: { type: "ephemeral" } }]);
    await accepts({ messages: turn([thinking, use], cached) });
    for (const change of [{ signature: "" }, { signature: undefined }, { thinking: "Other." }]) {
      await refuses({ messages: turn([{ ...thinking, ...change }, use]) }, /content\.0: Invalid `signature` in `thinking` block$/);
    }
    const messages = turn([thinking, use], user("Fix the lantern. Do not loop."));
    await refuses({ messages }, /bound to a different conversation/);
    await refuses({ messages: turn([note, thinking, use]) }, /bound to a different conversation/);
    await accepts({ messages, model: "claude-sonnet-4-5" });
    await accepts({ messages, thinking: { type: "adaptive", block_binding: { prefix_mismatch_behavior: "drop_block" } } });
  });

  await t.test("DeepSeek and older Claude models want the thinking of a tool turn back", async () => {
    const older = { model: "claude-sonnet-4-5", thinking: { type: "enabled" } };
    await refuses({ ...older, messages: turn([note, thinking, use]) }, /must start with a thinking block/);
    await accepts({ ...older, messages: turn([thinking, note, use]) });
    await refuses({ model: "deepseek-v4", messages: turn([use]) }, /must be passed back/);
    await accepts({ model: "deepseek-v4", messages: turn([{ ...thinking, signature: "" }, use]) });
  });

  await t.test("an effort is one of the API's", async () => {
    await refuses({ output_config: { effort: "minimal" } }, /effort: Input should be/);
    await refuses({ messages: [user(), { role: "system", output_config: { effort: "none" } }] }, /effort: Input should be/);
  });

  await t.test("a thread goes on from a response that ended", async () => {
    const create = { ...defaults, thread: { type: "create" } };
    const from = (id, content) => ({ thread: { type: "continue", previous_message_id: id }, messages: [user(content)] });
    const { id, content } = await anthropic.beta.messages.stream(create).finalMessage();
    await accepts(from(id, [{ ...result, tool_use_id: content[1].id }]));
    await refuses(from(id), /without `tool_result`/);
    await refuses(from((await aborted(create)).match(/msg_\w+/)[0]), /No usable thread state/, 404);
  });
});

test("Chat Completions", async (t) => {
  const defaults = { model: "mock", messages: [user()] };
  const { openAi, accepts, refuses } = await setUp(t, "/chat/completions", defaults);
  const { tool_calls } = await openAi.chat.completions.stream(defaults).finalMessage();
  const calling = { role: "assistant", tool_calls };
  const result = { role: "tool", tool_call_id: tool_calls[0].id, content: "ok" };

  await t.test("results pair with calls, and a message says something", async () => {
    await refuses({ messages: [user(), calling, user()] }, /must be followed by tool messages/);
    await refuses({ messages: [user(), calling] }, /must be followed by tool messages/);
    await refuses({ messages: [user(), assistant(), result] }, /must be a response to/);
    await refuses({ messages: [user(), assistant(null), user()] }, /expected a string, got null/);
  });

  await t.test("Mistral takes no user after a tool", async () => {
    const messages = [user(), calling, result, user()];
    await accepts({ messages });
    await refuses({ messages, model: "devstral-small" }, /Unexpected role 'user' after role 'tool'/);
  });

  await t.test("DeepSeek wants the reasoning of a tool turn back, in later turns too", async () => {
    const history = (message) => ({ model: "deepseek-chat", messages: [user(), message, result, assistant(), user()] });
    await accepts(history({ ...calling, reasoning_content: "Trim it." }));
    await refuses(history(calling), /`reasoning_content` in the thinking mode must be passed back/);
  });

  await t.test("an effort is one of the model's", async () => {
    await accepts({ model: "gpt-5.4-pro", reasoning_effort: "medium" });
    await refuses({ model: "gpt-5.4-pro", reasoning_effort: "low" }, /'low' is not supported/);
    await refuses({ reasoning_effort: "off" }, /'off' is not supported/);
  });
});

test("Responses", async (t) => {
  const defaults = { model: "mock", input: [user()] };
  const { openAi, accepts, refuses, aborted } = await setUp(t, "/responses", defaults);
  const ask = (body) => openAi.responses.stream({ ...defaults, ...body }).finalResponse();
  const resultOf = ({ output }) => ({ type: "function_call_output", call_id: output[1].call_id, output: "ok" });
  const reference = ({ id }) => ({ type: "item_reference", id });
  const [stored, unstored, cut] = [await ask(), await ask({ store: false }), await aborted()];

  await t.test("an id names an item of a response that was stored", async () => {
    await accepts({ input: [user(), ...stored.output.map(reference), resultOf(stored)] });
    const id = cut.match(/rs_\w+/)[0];
    for (const item of [reference({ id }), { id }, { type: "reasoning", id, summary: [] }, { ...assistant(), id: "msg_made_up" }]) {
      await refuses({ input: [user(), item, user()] }, /Item with id '\w+' not found/, 404);
    }
  });

  await t.test("reasoning that was not stored comes back encrypted", async () => {
    const [thought, called] = unstored.output;
    const body = (change) => ({ store: false, input: [user(), { ...thought, ...change }, called, resultOf(unstored)] });
    await accepts(body());
    await refuses(body({ encrypted_content: null }), /not persisted/, 404);
    await refuses(body({ encrypted_content: "other" }), /could not be verified/);
  });

  await t.test("a previous response is one that ended and was stored", async () => {
    await accepts({ previous_response_id: stored.id, input: [resultOf(stored)] });
    for (const id of [unstored.id, cut.match(/resp_\w+/)[0]]) await refuses({ previous_response_id: id }, /Previous response .* not found/);
  });

  await t.test("outputs pair with calls", async () => {
    await refuses({ previous_response_id: stored.id }, /No tool output found/);
    await refuses({ input: [user(), resultOf(stored)] }, /No tool call found/);
  });

  await t.test("an effort is one of the model's", async () => {
    const [model, reasoning] = ["gpt-5-pro", { effort: "low" }];
    await accepts({ model, reasoning: { effort: "high" } });
    await refuses({ model, reasoning }, /Supported values are: 'high'/);
    await refuses({ model, input: [user(), { type: "configuration_update", reasoning }] }, /Supported values are: 'high'/);
  });
});

test("Gemini", async (t) => {
  const question = { role: "user", parts: [{ text: "Fix the lantern." }] };
  const { model, accepts, refuses } = await setUp(t, "/v1beta/models/gemini-3-pro-preview:streamGenerateContent", { contents: [question] });
  const { sequel } = await GEMINI.read(GEMINI.stream(model.url));
  const signed = sequel.flatMap(({ parts }) => parts).find((part) => part.functionCall);
  const results = sequel.at(-1);
  const calling = (...parts) => ({ role: "model", parts });

  await t.test("a content has a known role and some part", async () => {
    await accepts({ contents: [question, ...sequel] });
    await refuses({ contents: [{ ...question, role: "system" }] }, /valid role/);
    await refuses({ contents: [question, calling(), question] }, /parts must not be empty/);
  });

  await t.test("calls are followed by as many results, and nothing else", async () => {
    await refuses({ contents: [question, results] }, /immediately after a function call turn/);
    await refuses({ contents: [question, calling(signed), question] }, /number of function response parts/);
    await refuses({ contents: [question, calling(signed, signed), results] }, /number of function response parts/);
    await refuses(
      { contents: [question, calling(signed), { role: "user", parts: [...results.parts, ...question.parts] }] },
      /number of function response parts/,
    );
  });

  await t.test("a call of the current turn comes back with its signature", async () => {
    const turn = (thoughtSignature) => [question, calling({ ...signed, thoughtSignature }), results];
    await refuses({ contents: turn(undefined) }, /missing a thought_signature/);
    await refuses({ contents: turn("b3RoZXI=") }, /Corrupted thought signature/);
    await accepts({ contents: turn("skip_thought_signature_validator") });
    await accepts({ contents: [...turn(undefined), calling({ text: "Done." }), question] });
    await accepts({ contents: turn(undefined), model: "gemini-2.5-pro" });
  });

  await t.test("a level of thinking is one of the model's, and excludes a budget", async () => {
    const thinking = (thinkingConfig) => ({ generationConfig: { thinkingConfig } });
    await accepts(thinking({ thinkingLevel: "LOW" }));
    await refuses(thinking({ thinkingLevel: "MEDIUM" }), /MEDIUM is not supported/);
    await refuses({ ...thinking({ thinkingLevel: "LOW" }), model: "gemini-2.5-pro" }, /LOW is not supported/);
    await refuses(thinking({ thinkingLevel: "LOW", thinkingBudget: 128 }), /only one of/);
  });

  await t.test("the rules hold within a Google account's wrapper", () =>
    refuses({ request: { contents: [question, results] } }, /immediately after/),
  );
});

test("a refusal uses up no reply", async (t) => {
  const model = await startModel(t, [[text("First.")]], { side: false });
  const post = (messages) => fetch(`${model.url}/messages`, { method: "POST", body: JSON.stringify({ messages }) });
  assert.equal((await post([user("")])).status, 400);
  assert.match(await (await post([user()])).text(), /First\./);
  assert.deepEqual(model.takeRefusals()[0].body, { messages: [user("")] });
});

test("a refusal that a test does not take fails it, after its other hooks", async (t) => {
  const source = `
    import { test } from "node:test";
    import { startModel } from ${JSON.stringify(import.meta.resolve("./support/model.mjs"))};
    test("careless", async (t) => {
      const model = await startModel(t);
      t.after(() => console.log("cleaned up"));
      await fetch(model.url + "/messages", { method: "POST", body: '{"messages":[{"role":"user","content":""}]}' });
    });`;
  const { code, stdout } = await sandbox(t).run("node", ["--input-type=module", "-e", source]);
  assert.equal(code, 1);
  assert.match(stdout, /cleaned up.*refused what a vendor would refuse/s);
});
