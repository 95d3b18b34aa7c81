// What each vendor demands of a retry, and of the requests that follow it.

import assert from "node:assert/strict";
import { test } from "node:test";
import { anthropic, behindProxy, CHAT, GEMINI, MESSAGES, NEXT_QUESTION, QUESTION, RESPONSES } from "./support/clients.mjs";
import { call, endless, LOOP_UNIT, reasoning, text, verbatim } from "./support/model.mjs";
import { journal, startProxy } from "./support/proxy.mjs";
import { jsonLines } from "./support/sandbox.mjs";

const LOOP = [endless("reasoning")];
const ANSWER = [reasoning("Trim it."), text("Trimmed.")];
const TOOL_TURN = [reasoning("Trim it."), call("trim", { millimetres: 2 })];
const STOPPED = /pawl cut a loop/;

const roles = ({ body }) => body.messages.map(({ role }) => role);

/** The model takes only `effort`, so the first retry is refused. */
async function fallsBack({ model, converse }, client, body) {
  const { text: said, requests } = await converse([LOOP, ANSWER], body);
  assert.match(said, /Trimmed\.$/);
  assert.deepEqual(
    model.takeRefusals().map((refusal) => client.effort(refusal.body)),
    ["low"],
  );
  assert.equal(client.effort(requests[1].body), "high");
  assert.match(requests[1].raw, /repeat itself/);
}

test("Messages", async (t) => {
  const { box, model, proxy, ask, converse } = await behindProxy(t, MESSAGES);
  const claude = { model: "claude-opus-5-6" };
  const system = { role: "system", content: "Be brief.", output_config: { effort: "high" } };

  await t.test("the correction goes before a system message that ends the request", async () => {
    const { requests } = await converse([LOOP, ANSWER], { ...claude, history: [QUESTION, system] });
    assert.deepEqual(roles(requests[1]), ["user", "system"]);
    assert.match(requests[1].body.messages[0].content, /repeat itself/);
  });

  await t.test("a retry in mid-turn changes nothing that earlier thinking is bound to", async () => {
    const { history } = await ask([TOOL_TURN], { ...claude, history: [QUESTION, system] });
    const { requests, next } = await converse([LOOP, TOOL_TURN], { ...claude, history });
    const [first, retry] = requests.map(({ body }) => body);
    assert.deepEqual([retry.messages.slice(0, 3), retry.output_config], [first.messages.slice(0, 3), first.output_config]);
    assert.equal(retry.messages.at(-1).output_config.effort, "low");
    assert.deepEqual(next.body.messages.slice(0, 4), first.messages);
  });

  await t.test("thinking that was signed over the correction never reaches the client", async () => {
    const { sequel } = await converse([LOOP, TOOL_TURN], claude);
    assert.doesNotMatch(JSON.stringify(sequel), /Trim it/);
  });

  await t.test("the models that want a tool turn's thinking back get the retry's, and not the loop", async () => {
    for (const name of ["claude-sonnet-4-5", "deepseek-v4"]) {
      const { next } = await converse([LOOP, TOOL_TURN], { model: name, thinking: { type: "enabled", budget_tokens: 1024 } });
      assert.equal(next.body.messages[1].content[0].thinking, "Trim it.");
      assert.ok(!next.raw.includes(LOOP_UNIT));
    }
  });

  await t.test("another proxy process drops Claude's cut thinking too", async () => {
    const { history } = await ask([LOOP, ANSWER], claude);
    model.queue([text("Lit.")]);
    const { url } = await startProxy(box, model.url);
    assert.equal((await MESSAGES.read(MESSAGES.stream(url, { ...claude, history }))).text, "Lit.");
  });

  await t.test("a truncated JSON answer has no empty block", async () => {
    const output_config = { format: { type: "json_schema", schema: { type: "object" } } };
    model.queue([endless("text", LOOP_UNIT, '{"plan":"')], [text("Lit.")]);
    const events = await anthropic(proxy.url).messages.create({
      ...claude,
      max_tokens: 9,
      messages: [QUESTION],
      output_config,
      stream: true,
    });
    const content = [];
    for await (const { content_block, index, delta } of events) {
      if (content_block) content.push(content_block);
      if (delta?.text) content[index].text += delta.text;
    }
    assert.equal(content.length, 1);
    await MESSAGES.read(MESSAGES.stream(model.url, { history: [QUESTION, { role: "assistant", content }, NEXT_QUESTION] }));
  });

  await t.test("a tool that the server has run is not run again, unless it only searched", async () => {
    const ran = (type, name) => [verbatim({ type, id: "srvtoolu_1", name, input: {} }), endless("text")];
    for (const reply of [ran("mcp_tool_use", "create_issue"), ran("server_tool_use", "code_execution")]) {
      const { text: said, end } = await converse([reply]);
      assert.match(said, STOPPED);
      assert.equal(end, "end_turn");
    }
    assert.match((await converse([ran("server_tool_use", "web_search"), ANSWER])).text, /Trimmed\.$/);
  });

  await t.test("a thread is stopped and not retried, and the library then starts it afresh", async () => {
    const before = model.requests.length;
    const thread = anthropic(proxy.url).beta.messages.thread({ ...claude, max_tokens: 1000 });
    const say = async (message) => (await thread.stream(message).finalMessage()).content.at(-1).text;
    model.queue(LOOP, [text("Lit.")]);
    assert.match(await say(QUESTION), STOPPED);
    assert.equal(await say(NEXT_QUESTION), "Lit.");
    assert.deepEqual(
      model.takeRefusals().map(({ status }) => status),
      [404],
    );
    assert.deepEqual([model.requests.length - before, roles(model.requests.at(-1))], [2, ["user", "assistant", "user"]]);
  });

  await t.test("the tool runner, which uses a thread, ends with the notice", async () => {
    const trim = { name: "trim", input_schema: { type: "object" }, parse: (input) => input, run: () => "ok" };
    model.queue(TOOL_TURN, LOOP);
    const runner = anthropic(proxy.url).beta.messages.toolRunner({
      ...claude,
      max_tokens: 1000,
      messages: [QUESTION],
      tools: [trim],
      stream: true,
    });
    assert.match((await runner.runUntilDone()).content.at(-1).text, STOPPED);
    assert.deepEqual([model.requests.at(-1).body.thread.type, (await journal(box))[0].action], ["continue", "stopped"]);
    await ask([[text("Lit.")]], { ...claude, history: [...runner.params.messages, NEXT_QUESTION] });
  });

  assert.deepEqual(box.faults(), []);
});

test("Chat Completions", async (t) => {
  const proxied = await behindProxy(t, CHAT);
  const { box, ask, converse } = proxied;

  await t.test("Mistral gets the correction in the tool's message", async () => {
    const { history } = await ask([TOOL_TURN]);
    const { requests } = await converse([LOOP, ANSWER], { model: "devstral-small", history });
    assert.deepEqual(roles(requests[1]), ["user", "assistant", "tool"]);
    assert.match(requests[1].body.messages[2].content, /^ok\n\n.*repeat itself/s);
  });

  await t.test("a model that lacks the lower effort is retried at its own", () => fallsBack(proxied, CHAT, { model: "gpt-5.4-pro" }));

  await t.test("DeepSeek keeps the reasoning of each turn that called a tool", async () => {
    await box.pawl("config", "set", "guard.stripHistory", "always");
    const plain = await ask([ANSWER]);
    const called = await ask([TOOL_TURN], { history: plain.history });
    const { history } = await ask([ANSWER], { history: called.history });
    const { requests, next } = await converse([LOOP, ANSWER], { model: "deepseek-chat", history });
    for (const { body } of [...requests, next]) {
      assert.deepEqual([body.messages[1].reasoning_content, body.messages[3].reasoning_content], [undefined, "Trim it."]);
    }
  });

  assert.deepEqual(box.faults(), []);
});

test("Responses", async (t) => {
  const proxied = await behindProxy(t, RESPONSES);
  const { box, model, ask, converse } = proxied;

  await t.test("a model that lacks the lower effort is retried at its own", () => fallsBack(proxied, RESPONSES, { model: "gpt-5-pro" }));

  await t.test("an effort that an item has set is lowered by another", async () => {
    const update = (effort) => ({ type: "configuration_update", reasoning: { effort } });
    const { requests } = await converse([LOOP, ANSWER], { history: [update("xhigh"), QUESTION] });
    const { input, reasoning } = requests[1].body;
    assert.deepEqual([reasoning.effort, input.slice(0, 3)], ["high", [update("xhigh"), QUESTION, update("low")]]);
  });

  await t.test("items that come back as references are ones that the server has", async () => {
    for (const loop of [LOOP, [reasoning("Hm."), text("Let me see."), endless("text")]]) {
      const { sequel } = await ask([loop, ANSWER]);
      const history = [QUESTION, ...sequel.map((item) => (item.id ? { type: "item_reference", id: item.id } : item))];
      const { requests } = await ask([[text("Lit.")]], { history });
      assert.match(requests[0].raw, /pawl cut a loop/);
      assert.deepEqual(requests[0].body.input.slice(-3), history.slice(-3));
    }
  });

  await t.test("with nothing stored, reasoning comes back encrypted or not at all", async () => {
    const { next } = await converse([LOOP, [reasoning("Hm."), endless("text")], TOOL_TURN], { store: false });
    const thoughts = next.body.input.filter(({ type }) => type === "reasoning");
    assert.deepEqual(
      thoughts.map(({ summary }) => summary[0].text),
      ["Hm.", "Trim it."],
    );
  });

  await t.test("a spliced response can be continued by its id", async () => {
    for (const loops of [[LOOP], [LOOP, LOOP]]) {
      const { id, sequel } = await ask([...loops, TOOL_TURN]);
      await ask([[text("Lit.")]], { previous_response_id: id, history: sequel.slice(-1) });
    }
  });

  await t.test("a stopped response, which the server never stored, is continued by its items and not by its id", async () => {
    const { id } = await converse([LOOP, LOOP, LOOP]);
    await assert.rejects(ask([], { previous_response_id: id }), { code: "previous_response_not_found" });
    assert.equal(model.takeRefusals().length, 1);
  });

  await t.test("a conversation gets its input once", async () => {
    assert.match((await ask([LOOP], { conversation: "conv_1" })).text, STOPPED);
    await ask([[text("Lit.")]], { conversation: "conv_1", history: [NEXT_QUESTION] });
  });

  await t.test("a response in the background is cancelled, and not retried", async () => {
    assert.deepEqual(model.cancelled, []);
    const { id, text: said } = await converse([LOOP], { background: true });
    assert.match(said, STOPPED);
    assert.deepEqual(model.cancelled, [id]);
  });

  await t.test("a tool that the server has run is not run again, unless it only searched", async () => {
    const ran = (type) => [verbatim({ type, id: `${type}_1`, status: "completed" }), endless("text")];
    assert.match((await converse([ran("mcp_call")])).text, STOPPED);
    assert.match((await converse([ran("web_search_call"), ANSWER])).text, /Trimmed\.$/);
  });

  assert.deepEqual(box.faults(), []);
});

test("Gemini", async (t) => {
  const { box, model, proxy, ask, converse } = await behindProxy(t, GEMINI);

  await t.test("after calls the correction joins the last result, and each call keeps its signature", async () => {
    const { history } = await ask([[...TOOL_TURN, call("light", {})]]);
    const { requests, calls } = await converse([LOOP, TOOL_TURN], { history });
    const [first, retry] = requests.map(({ body }) => body.contents);
    assert.deepEqual([retry.slice(0, -1), calls], [first.slice(0, -1), [{ millimetres: 2 }]]);
    assert.deepEqual(
      retry.at(-1).parts.map((part) => /repeat itself/.test(JSON.stringify(part.functionResponse))),
      [false, true],
    );
  });

  await t.test("a model with a budget for thinking is given no level", async () => {
    const thinkingConfig = { thinkingBudget: 8192, includeThoughts: true };
    const { requests } = await converse([LOOP, ANSWER], { model: "gemini-2.5-pro", thinkingConfig });
    assert.deepEqual(requests[1].body.generationConfig, { thinkingConfig });
    assert.equal((await journal(box))[0].model, "gemini-2.5-pro");
  });

  await t.test("a level is lowered to one that every model has", async () => {
    await box.pawl("config", "set", "guard.effort.level", "medium");
    const { text: said, requests } = await converse([LOOP, ANSWER], { model: "gemini-3-pro-preview" });
    assert.match(said, /Trimmed\.$/);
    assert.equal(GEMINI.effort(requests[1].body), "low");
  });

  await t.test("an answer in JSON is truncated, and holds no notice", async () => {
    const { text: said, end } = await converse([[endless("text", LOOP_UNIT, '{"plan":"')]], { responseMimeType: "application/json" });
    assert.equal(end, GEMINI.ends.truncated);
    assert.doesNotMatch(said, STOPPED);
  });

  await t.test("code that the server has run is not run again", async () => {
    const ran = verbatim({ executableCode: { language: "PYTHON", code: "trim()" } });
    assert.match((await converse([[ran, endless("text")]])).text, STOPPED);
  });

  await t.test("with a Google account, the retry and each event of the one response are wrapped", async () => {
    const request = { contents: [{ role: "user", parts: [{ text: QUESTION.content }] }] };
    const body = JSON.stringify({ model: "gemini-3-pro-preview", project: "lamps", request });
    model.queue(LOOP, ANSWER);
    const stream = await fetch(`${proxy.url}/v1internal:streamGenerateContent?alt=sse`, { method: "POST", body });
    const events = jsonLines((await stream.text()).replaceAll(/^data: /gm, "")).map(({ response }) => response);
    assert.equal(new Set(events.map(({ responseId }) => responseId)).size, 1);
    assert.match(events.map(({ candidates }) => candidates[0].content.parts[0].text).join(""), /pawl cut a loop.*Trimmed\.$/s);
    const retry = model.requests.at(-1).body;
    assert.equal(retry.project, "lamps");
    assert.match(retry.request.contents[0].parts[1].text, /repeat itself/);
  });

  assert.deepEqual(box.faults(), []);
});
