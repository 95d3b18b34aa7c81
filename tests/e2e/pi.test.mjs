// What the extension does in pi only.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { call, endless, LOOP_UNIT, pause, reasoning, text } from "./support/model.mjs";
import { setUp } from "./support/package.mjs";
import { built, jsonLines } from "./support/sandbox.mjs";
import { addReport, assertAnswered, assertGoesOn, CORRECTION, FAILING, failThenFix, holdsLoop, injected, TASK } from "./support/scenes.mjs";

for (const variant of ["anthropic-messages", "openai-responses"]) {
  test(`a loop is cut and kept out of history over ${variant}`, async (t) => {
    const { model, agent } = await setUp(t, "pi", { variant });
    model.queue([endless("reasoning")], [text("Recovered.")]);
    assertAnswered(await agent.ask(TASK), "Recovered.");
    assert.ok(model.requests[0].hungUp && model.requests[1].raw.includes(CORRECTION) && !holdsLoop(model.requests[1]));
    await assertGoesOn(model, agent);
  });
}

test("a loop that is still being read after Stop is not retried", async (t) => {
  const { model, agent, journal } = await setUp(t, "pi");
  model.queue([reasoning(LOOP_UNIT.repeat(100)), pause((request) => request.closed)]);
  assert.equal((await agent.ask(TASK, { stop: "backlog" })).code, 1);
  assert.deepEqual([model.requests.length, await journal()], [1, []]);
  await assertGoesOn(model, agent);
});

test("a steering message stays in its turn", async (t) => {
  const { box, model, agent, exported } = await setUp(t, "pi");
  addReport(box);
  model.queue(...failThenFix(agent));
  await agent.ask(TASK, { say: { text: "Use the north region", deliverAs: "steer" } });
  assert.deepEqual(
    (await exported("turn")).map(({ outcome }) => [outcome.calls, outcome.steered]),
    [[2, true]],
  );
});

test("a queued follow-up is a turn of its own, with its own recall", async (t) => {
  const { box, model, agent, exported } = await setUp(t, "pi");
  addReport(box);
  model.queue(...failThenFix(agent));
  await agent.ask(TASK);
  model.queue([agent.shell("ls")], [text("Listed.")], [agent.shell("ls")], [text("Again.")]);
  assertAnswered(await agent.ask("List the files", { say: { text: `${TASK} in the south`, deliverAs: "followUp" } }), "Again.");
  assert.deepEqual(
    model.requests.map((request) => injected(request).length),
    [0, 0, 0, 0, 0, 1, 1],
  );
  const logged = jsonLines(await box.pawl("learn", "--json", ...agent.logs())).map((turn) => turn.id);
  assert.deepEqual((await exported("turn")).map((turn) => turn.id).sort(), logged.sort());
});

test("/pawl shows the status, spares a false alarm, and names what it does not know", async (t) => {
  const { model, agent, journal } = await setUp(t, "pi");
  model.queue([endless("reasoning")], [text("Recovered.")], [reasoning(LOOP_UNIT.repeat(200)), text("Spared.")]);
  const run = await agent.ask(TASK, { after: ["/pawl", "/pawl why", "/pawl wrong", "/pawl frobnicate", "Think it over"] });
  assertAnswered(run, "Spared.");
  assert.match(run.stderr, /pawl is on for this session \(guard on.*\nExperiences in work: \d+\. Loops in this session: 1\./);
  assert.match(run.stderr, /^Loop \w{6}, retried: \w/m);
  assert.match(run.stderr, /\/pawl has no "frobnicate"\. Use one of: status, why/);
  assert.deepEqual(
    (await journal()).map((entry) => entry.wrong),
    [true],
  );
});

for (const way of ["variable", "setting"]) {
  test(`logs are found in the folder that pi's ${way} names`, async (t) => {
    const { box, model, agent } = await setUp(t, "pi");
    const settings = join(box.home, ".pi/agent/settings.json");
    const env = way === "variable" ? { PI_CODING_AGENT_SESSION_DIR: "~/elsewhere" } : {};
    if (way === "setting") box.write(settings, JSON.stringify({ ...JSON.parse(readFileSync(settings)), sessionDir: "~/elsewhere" }));
    model.queue([text("Hello.")]);
    await agent.ask(TASK, { env: { ...env, PAWL_OFF: "1" } });
    assert.deepEqual(agent.logs(), []);
    assert.equal(jsonLines(await box.succeed(built("pawl"), ["learn", "--all", "--json"], { env })).length, 1);
  });
}

test("the calls that a script makes in code mode are read from the log", async (t) => {
  const { box, model, agent } = await setUp(t, "pi");
  box.write(".pi/settings.json", JSON.stringify({ defaultTools: ["+codemode"] }));
  addReport(box);
  const code = `await tools.write({ path: "notes.txt", content: "north" }); await tools.bash({ command: "${FAILING}" }).catch(() => {});`;
  model.queue([call("codemode", { code })], [text("Done.")]);
  await agent.ask(TASK, { env: { PAWL_OFF: "1" } });
  const [{ calls, failed }] = jsonLines(await box.pawl("learn", "--json", ...agent.logs()));
  assert.deepEqual([calls, failed], [2, 1]);
});
