// What the plugin does in DeepSeek Harness only.

import assert from "node:assert/strict";
import { basename, join } from "node:path";
import { test } from "node:test";
import { lockStore } from "./support/busy.mjs";
import { startDshWeb } from "./support/dsh-web.mjs";
import { call, endless, httpError, reasoning, startModel, text } from "./support/model.mjs";
import { setUp } from "./support/package.mjs";
import { exchange } from "./support/page.mjs";
import { sandbox } from "./support/sandbox.mjs";
import { addReport, assertAnswered, CORRECTION, FAILING, failThenFix, holdsLoop, injected, TASK } from "./support/scenes.mjs";

const effortOf = ({ body }) => body.output_config?.effort;

test("the effort is lowered for a retry, and only for that", async (t) => {
  const { model, agent } = await setUp(t, "dsh");
  model.queue([endless("reasoning")], [agent.shell("true")], [endless("reasoning")], [text("Done.")], [text("Resumed.")]);
  assertAnswered(await agent.ask(TASK), "Done.");
  assertAnswered(await agent.ask("Go on", { resume: true }), "Resumed.");
  assert.deepEqual(model.requests.map(effortOf), ["high", "low", "high", "low", "high"]);
});

test("the reasoning of earlier turns is stripped on request, and the current turn's is kept", async (t) => {
  const { box, model, agent } = await setUp(t, "dsh");
  await box.pawl("config", "set", "guard.stripHistory", "always");
  model.queue([reasoning("An old thought."), text("First.")], [reasoning("A new thought."), agent.shell("true")], [text("Second.")]);
  await agent.ask(TASK);
  assertAnswered(await agent.ask("Go on", { resume: true }), "Second.");
  const { raw } = model.requests[2];
  assert.deepEqual(
    ["An old thought.", "First.", "A new thought."].map((part) => raw.includes(part)),
    [false, true, true],
  );
});

for (const variant of ["dsh", "dsh-v3"]) {
  test(`the reasoning of an earlier turn that called a tool is never stripped (${variant})`, async (t) => {
    const { box, model, agent } = await setUp(t, "dsh", { variant });
    await box.pawl("config", "set", "guard.stripHistory", "always");
    model.queue([reasoning("Before the call."), agent.shell("true")], [reasoning("After the call."), text("First.")], [text("Second.")]);
    assertAnswered(await agent.ask(TASK, { followUp: "Go on" }), "Second.");
    assert.match(model.requests[2].raw, /Before the call\..*After the call\./);
  });
}

for (const [state, resume] of Object.entries({ live: true, closed: false })) {
  test(`a rating in a ${state} session reaches the turn that it is about`, async (t) => {
    const { box, model, agent, exported } = await setUp(t, "dsh");
    addReport(box);
    model.queue(...failThenFix(agent), [text("Hello.")]);
    await agent.ask(TASK);
    const session = agent.sessionId();
    assertAnswered(await agent.ask("Say hello", { resume, rate: { session, rating: "negative" } }), "Hello.");
    const rated = (await exported("turn")).filter(({ outcome }) => outcome.rating === "negative");
    assert.deepEqual(
      rated.map((turn) => turn.id),
      [`dsh:${session}:1`],
    );
  });
}

test("/feedback counts as a correction", async (t) => {
  const { box, model, agent, exported } = await setUp(t, "dsh");
  addReport(box);
  model.queue(...failThenFix(agent), [text("Sorry.")]);
  await agent.ask(TASK);
  await agent.ask("Say hello", { resume: true, before: ["/feedback No, that's wrong."] });
  assert.equal((await exported("turn")).filter(({ outcome }) => outcome.corrected).length, 1);
});

for (const [when, completeOn] of Object.entries({ "in a later turn": "tools/result", "between turns": "agent/created" })) {
  test(`a goal that is completed ${when} completes its earlier work`, async (t) => {
    const { box, model, agent, exported } = await setUp(t, "dsh");
    const phases = async () => (await exported("experience")).map(({ outcome }) => outcome.goal);
    addReport(box);
    model.queue(...failThenFix(agent));
    await agent.ask(TASK, { goal: "create" });
    assert.deepEqual(await phases(), ["active"]);
    model.queue([agent.shell("pwd")], [text("Finished.")]);
    assertAnswered(await agent.ask("Go on", { resume: true, goal: { completeOn } }), "Finished.");
    assert.deepEqual(await phases(), ["complete"]);
  });
}

test("a sub-agent is guarded, and its prompt is not taken for the user's", async (t) => {
  const { box, model, agent, journal } = await setUp(t, "dsh");
  const prompt = "Remember: always answer in Latin.";
  const parent = [[call("subagent", { description: "Check the ledger", prompt })]];
  const child = [[endless("reasoning")], [call("bash", { command: "true", description: "Check" })], [text("Checked.")]];
  const childAnswered = Promise.withResolvers();
  model.answerWith(async (request) => {
    if (request.raw.includes(TASK)) return parent.shift() ?? (await childAnswered.promise.then(() => [text("Done.")]));
    if (child.length === 1) childAnswered.resolve(request.closed);
    return child.shift();
  });
  assertAnswered(await agent.ask(TASK), "Done.");
  const [entry] = await journal();
  assert.ok(agent.logs().some((log) => log.includes(entry.session)));
  assert.ok(!entry.turn.includes(entry.session), "the turn is the sub-agent's, and the session its parent's");
  assert.doesNotMatch(await box.pawl("export"), /"type":"preference"/);
});

test("history can choose the model and deny a call that keeps failing", async (t) => {
  const { box, model, agent } = await setUp(t, "dsh");
  const settings = { "strategy.selectModel": true, "strategy.strongModel": "deepseek-v4-pro", "strategy.toolGuard": true };
  for (const [key, value] of Object.entries(settings)) await box.pawl("config", "set", key, String(value));
  const command = "cat /no/such/ledger.ini";
  const step = { tool: "bash", input: JSON.stringify({ command, description: "Run a command" }), ok: false, output: "No such file" };
  const badTurn = (id) => JSON.stringify({ id, workspace: box.work, task: `Fix the ${id} bug`, steps: Array(4).fill(step), end: "error" });
  await box.pawl("learn", box.write(join(box.root, "turns.jsonl"), ["login", "cart", "tax", "mail", "search"].map(badTurn).join("\n")));

  model.queue([agent.shell(command)], httpError(400));
  await agent.ask("Fix the ledger bug");
  assert.deepEqual(
    model.requests.map(({ body }) => body.model),
    ["deepseek-v4-pro", "deepseek-v4-pro"],
  );
  assert.match(model.requests[1].raw, /This call was not run: it failed in 5 recent turns/);
});

test("with log v3: profile, cut, retry, recall and hint, and the session still resumes", async (t) => {
  const { box, model, agent } = await setUp(t, "dsh", { variant: "dsh-v3" });
  box.write(join(box.pawlHome, "library/memory/USER.md"), "- Write dates as {{year}}-{{month}}\n");
  addReport(box);
  model.queue([endless("reasoning")], ...failThenFix(agent), [text("Going on.")]);
  assertAnswered(await agent.ask(TASK, { followUp: "What comes next?" }), "Going on.");
  assert.equal(basename(agent.logs()[0]), "session.v3.jsonl.zstd");
  assert.ok(model.requests[1].raw.includes(CORRECTION) && !model.requests.some(holdsLoop));

  model.queue([agent.shell(FAILING)], [text("Resumed.")]);
  assertAnswered(await agent.ask(`${TASK} again`), "Resumed.");
  const blocks = injected(model.requests.at(-1)).join();
  for (const part of ["Write dates as", "From earlier tasks", "This error was met before"]) assert.ok(blocks.includes(part), part);
  assert.deepEqual(box.faults(), []);
});

test("the page's routes refuse a stale edit with 400, and a command that will not wait for the lock with 503", async (t) => {
  const box = sandbox(t);
  const url = await startDshWeb(box, (await startModel(t)).url, "dsh-web");
  async function setLanguage(language, fields) {
    const { status, body } = await exchange(url, "/pawl/api/command", { body: { op: "settings.set", values: { language }, ...fields } });
    return [status, JSON.parse(body).kind];
  }
  assert.deepEqual(await setLanguage("en"), [200, undefined]);
  assert.deepEqual(await setLanguage("zh", { was: { language: "zh" } }), [400, "changed"]);
  const unlock = lockStore(t, box);
  assert.deepEqual(await setLanguage("zh", { wait: false }), [503, "busy"]);
  unlock();
  assert.deepEqual(await setLanguage("zh", { was: { language: "en" }, wait: false }), [200, undefined]);
});
