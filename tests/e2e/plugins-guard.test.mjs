// The loop guard, in each real harness that loads the package.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { call, ENDLESS_CHARS, endless, LOOP_UNIT, pause, reasoning, text } from "./support/model.mjs";
import { setUp } from "./support/package.mjs";
import { assertAnswered, assertGoesOn, CORRECTION, holdsLoop, injected, occurrences, TASK } from "./support/scenes.mjs";

for (const name of ["dsh", "pi"]) {
  describe(name, () => {
    test("a loop is cut, the turn recovers, and the session resumes without the loop", async (t) => {
      const { box, model, agent, journal } = await setUp(t, name);
      model.queue([endless("reasoning")], [text("Recovered.")], [text("Resumed.")]);

      const run = await agent.ask(TASK);
      assertAnswered(run, "Recovered.");
      assert.match(run.stderr, /pawl cut a loop in the model's reasoning and asked again/);
      const [looped, retried] = model.requests;
      assert.ok(looped.hungUp && looped.sentChars < ENDLESS_CHARS);
      assert.ok(retried.raw.includes(CORRECTION) && !holdsLoop(retried));
      const entries = (await journal()).map(({ action, channel, harness }) => ({ action, channel, harness }));
      assert.deepEqual(entries, [{ action: "retried", channel: "reasoning", harness: name }]);

      assertAnswered(await agent.ask("Thanks, and what comes next?", { resume: true }), "Resumed.");
      assert.ok(model.requests[2].raw.includes("Recovered.") && !holdsLoop(model.requests[2]));
      assert.deepEqual(box.faults(), []);
    });

    test("loops in the answer and in tool arguments are cut, even when they arrive whole", async (t) => {
      const { model, agent, journal } = await setUp(t, name);
      const loop = LOOP_UNIT.repeat(400);
      model.queue([text(loop)], [agent.shell("true")], [call("write", { path: "x", content: loop })], [text("Recovered.")]);

      assertAnswered(await agent.ask(TASK), "Recovered.");
      assert.ok(!model.requests.some(holdsLoop));
      const entries = (await journal()).map(({ channel, details }) => [channel, details.attempt]);
      assert.deepEqual(
        entries,
        [
          ["tool", 0],
          ["text", 0],
        ],
        "each request has a budget of its own",
      );
      await assertGoesOn(model, agent);
    });

    test("the retry budget ends", async (t) => {
      const { model, agent, journal } = await setUp(t, name);
      model.queue(...Array(3).fill([endless("reasoning")]), [text("Resumed.")]);

      const { code, stderr } = await agent.ask(TASK, { stop: "never" });
      assert.equal(code, 1);
      assert.match(stderr, /pawl cut a loop in the model's reasoning \(/);
      assert.deepEqual(
        model.requests.map((request) => occurrences(request.raw, CORRECTION)),
        [0, 1, 2],
      );
      assert.deepEqual(
        (await journal()).map((entry) => entry.action),
        ["stopped", "retried", "retried"],
      );

      assertAnswered(await agent.ask("Try it another way", { resume: true }), "Resumed.");
      assert.ok(!holdsLoop(model.requests[3]));
    });

    test("Stop during a cut sends no further request", async (t) => {
      const { model, agent, journal } = await setUp(t, name);
      model.queue([endless("reasoning")]);

      assert.equal((await agent.ask(TASK, { stop: "cut" })).code, 1);
      assert.equal(model.requests.length, 1);
      assert.equal((await journal()).length, 1);
      await assertGoesOn(model, agent);
    });

    test("Stop during a retry sends no further request", async (t) => {
      const { model, agent } = await setUp(t, name);
      const pressStop = (request) => run.child.kill("SIGUSR2") && request.closed;
      model.queue([endless("reasoning")], [reasoning("Let me try again."), pause(pressStop)]);

      const run = agent.start(TASK, { stop: "signal" });
      assert.equal((await run.done).code, 1);
      assert.deepEqual(
        model.requests.map((request) => request.hungUp),
        [true, true],
      );
      await assertGoesOn(model, agent);
    });

    test("a healthy stream arrives unchanged", async (t) => {
      const { box, model, agent, journal } = await setUp(t, name);
      const sentences = ["Ledger 𝟙 balances 🎉.", "账目已经核对完毕。", "Les écritures sont à jour.", "Nothing is owed."];
      const thought = Array.from({ length: 40 }, (_, line) => ((line + 2) ** 9).toString(36)).join(" then ");
      model.queue([reasoning(thought), agent.shell("echo 🎉")], [text(sentences.join("\n"))]);

      assertAnswered(await agent.ask(TASK), sentences.join("\n"));
      assert.ok(model.requests[1].raw.includes(thought));
      assert.deepEqual(
        model.requests.map((request) => [request.hungUp, injected(request)]),
        [
          [false, []],
          [false, []],
        ],
      );
      assert.deepEqual([await journal(), box.faults()], [[], []]);
    });

    test("/pawl off and PAWL_OFF let a loop through and learn nothing", async (t) => {
      const { model, agent, journal, exported } = await setUp(t, name);
      const reply = [reasoning(LOOP_UNIT.repeat(200)), text("Unguarded.")];
      model.queue(reply, reply);

      const run = await agent.ask(TASK, { before: ["/pawl off", "/pawl"] });
      assertAnswered(run, "Unguarded.");
      assert.match(run.stderr, /pawl is off for this session \(/);
      assertAnswered(await agent.ask(TASK, { env: { PAWL_OFF: "1" } }), "Unguarded.");
      assert.deepEqual([await journal(), await exported("turn")], [[], []]);
    });
  });
}
