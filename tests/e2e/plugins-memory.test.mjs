// Learning, recall and jobs, in each real harness that loads the package.

import assert from "node:assert/strict";
import { chmodSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { call, httpError, pause, text } from "./support/model.mjs";
import { setUp } from "./support/package.mjs";
import { eventually, jsonLines } from "./support/sandbox.mjs";
import { addReport, assertAnswered, ERROR, FAILING, failThenFix, injected, TASK } from "./support/scenes.mjs";

const LESSON = "Set LEDGER_REGION before running report.sh, or it stops at once.";

for (const name of ["dsh", "pi"]) {
  describe(name, () => {
    test("experience is recalled and explained, and what was injected is never learned", async (t) => {
      const { box, model, agent } = await setUp(t, name);
      addReport(box);
      model.queue(...failThenFix(agent));
      await agent.ask(TASK);

      const echoRecall = pause((request) => box.write("copied.txt", injected(request).join("\n")));
      model.queue([echoRecall, agent.shell("cat copied.txt; exit 1")], [agent.shell("sh -n report.sh")], [text("Checked.")]);
      const run = await agent.ask(`${TASK} in the south`, { after: ["/pawl why"] });
      assert.match(injected(model.requests[3]).join(), /From earlier tasks in this project.*LEDGER_REGION=north/s);
      assert.match(run.stderr, /Recalled \w+: .*\n {2}Why: \w/s);
      assert.equal(injected(model.requests[4]).length, 2, "the agent's tool printed the injection back");

      const stored = await box.pawl("export");
      assert.match(stored, /in the south/);
      assert.doesNotMatch(stored, /quoted history|pawl id=/);
      model.queue([text("Resumed.")]);
      assertAnswered(await agent.ask("And now?", { resume: true }), "Resumed.");
    });

    test("a turn is scored however it ends, under the id that its log gives it", async (t) => {
      const { box, model, agent, exported } = await setUp(t, name);
      addReport(box);
      model.queue([agent.shell(FAILING)], httpError(400));
      assert.equal((await agent.ask(TASK)).code, 1);
      model.queue([agent.shell("ls")], [pause((request) => run.child.kill("SIGUSR2") && request.closed)]);
      const run = agent.start("List the files of this project", { resume: true, stop: "signal" });
      await run.done;

      const live = (await exported("turn")).sort((a, b) => a.at - b.at);
      assert.deepEqual(
        live.map(({ outcome }) => [outcome.end, outcome.calls, outcome.failed]),
        [
          ["error", 1, 1],
          ["aborted", 1, 0],
        ],
      );
      const logged = jsonLines(await box.pawl("learn", "--json", ...agent.logs()));
      assert.deepEqual(
        logged.map((turn) => turn.id),
        live.map((turn) => turn.id),
      );
      assert.equal((await exported("turn")).length, 2);
    });

    test("a later correction or rating revises the turn", async (t) => {
      const { box, model, agent, exported } = await setUp(t, name);
      addReport(box);
      model.queue(...failThenFix(agent), [text("Sorry.")]);
      await agent.ask(TASK);
      const [{ id, outcome }] = await exported("turn");
      assert.ok(!outcome.corrected && !outcome.rating);

      await agent.ask("No, that's wrong. I asked for the other quarter.", { resume: true, before: ["/pawl bad"] });
      const revised = (await exported("turn")).find((turn) => turn.id === id).outcome;
      assert.deepEqual([revised.corrected, revised.rating], [true, "negative"]);
    });

    test("preferences are a prompt section that stays the same within a session", async (t) => {
      const { box, model, agent } = await setUp(t, name);
      box.write(join(box.pawlHome, "library/memory/USER.md"), "- Write dates as {{year}}-{{month}}\n");
      model.queue([agent.shell("true")], [text("Noted.")], [text("Resumed.")], [text("New.")]);
      const run = await agent.ask("Remember: always answer in British English.");
      assert.match(run.stderr, /pawl will remember/);
      await agent.ask("Go on", { resume: true });
      await agent.ask("Go on");

      const systemPrompt = ({ body }) => JSON.stringify([body.system, body.messages.filter(({ role }) => /system|developer/.test(role))]);
      const [first, second, resumed, fresh] = model.requests.map(systemPrompt);
      assert.ok(first.includes("Write dates as {{year}}-{{month}}") && !first.includes("British English"));
      assert.deepEqual([second, resumed], [first, first]);
      assert.ok(fresh.includes("British English"));
    });

    test("the harness's model writes a lesson, at the lowest effort, under the cap, and pawl says so once", async (t) => {
      const side = () => [pause(() => sleep(500)), text(JSON.stringify({ reusableLesson: LESSON }))];
      const { box, model, agent } = await setUp(t, name, { side });
      const cheaper = { dsh: "deepseek-v4-pro", pi: "mock-cheap" }[name];
      await box.pawl("config", "set", "skills.enabled", "false");
      await box.pawl("config", "set", "jobs.dailyCap", "2");
      addReport(box);
      const notices = [];
      for (const task of [TASK, "Rebuild the payroll summary", "Publish the audit figures"]) {
        model.queue(...failThenFix(agent));
        notices.push(/pawl.*model/.test((await agent.ask(task)).stderr));
        await box.pawl("config", "set", "jobs.model", cheaper);
      }

      assert.deepEqual(notices, [true, false, false]);
      assert.deepEqual(
        model.sideRequests.map(({ body }) => body.model),
        [model.requests[0].body.model, cheaper],
      );
      const { body, raw } = model.sideRequests[0];
      assert.ok(raw.includes(ERROR));
      assert.deepEqual([body.thinking?.type ?? "disabled", body.reasoning_effort], ["disabled", undefined]);
      assert.ok((await box.pawl("recall", TASK)).includes(LESSON));
    });

    test("the tool `pawl` searches memory and reads the journal, and can do nothing else", async (t) => {
      const { box, model, agent, exported } = await setUp(t, name);
      addReport(box);
      model.queue(...failThenFix(agent));
      await agent.ask(TASK);
      const before = await exported("experience");

      const inputs = [
        { action: "search", text: "quarterly ledger" },
        { action: "journal" },
        { action: "stats" },
        { action: "memory.forget", all: true },
      ];
      model.queue(...inputs.map((input) => [call("pawl", input)]), [text("Looked.")]);
      assertAnswered(await agent.ask("Hello there"), "Looked.");
      const [found, journal, totals, refused] = model.requests.slice(-4).map(({ body }) => JSON.stringify(body.messages.at(-1)));
      assert.match(found, /quoted history.*LEDGER_REGION=north/);
      assert.match(journal, /Nothing was found/);
      assert.match(totals, /byRule.*count\W+0,/);
      assert.match(refused, /action/);
      assert.deepEqual(
        (await exported("experience")).filter(({ id }) => id === before[0].id),
        before,
      );
    });
  });
}

for (const name of ["dsh", "pi"]) {
  test(`/pawl collect in ${name} has a session drafted that is too small to be drafted by itself`, async (t) => {
    const draft = `---\nname: list-files\ndescription: "Use when the project's files are to be listed"\n---\n\n# List files\n\n## Steps\n\n1. Run \`ls -la\`.\n`;
    const { box, model, agent } = await setUp(t, name, { side: () => [text(draft)] });
    const candidate = join(box.pawlHome, "library/candidates/list-files/SKILL.md");
    model.queue(
      [agent.shell("ls -la")],
      [text("Listed.")],
      [pause(() => eventually("the draft", () => existsSync(candidate))), text("Hello.")],
    );
    await agent.ask("List the files of this project");
    assert.deepEqual(model.sideRequests, []);

    const run = await agent.ask("Say hello", { resume: true, before: ["/pawl collect"] });
    assertAnswered(run, "Hello.");
    assert.match(run.stderr, /being drafted as a skill/);
    assert.match(model.sideRequests[0].raw, /ls -la/);
    assert.deepEqual(box.faults(), []);
  });
}

test("a job that never answers does not hold up the next turn", async (t) => {
  const jobArrived = Promise.withResolvers();
  const turnAnswered = Promise.withResolvers();
  const side = () => [pause(jobArrived.resolve), pause(() => turnAnswered.promise), text("SKIP: nothing to keep")];
  const { box, model, agent } = await setUp(t, "pi", { side });
  addReport(box);
  model.queue(
    ...failThenFix(agent),
    [pause(() => jobArrived.promise), agent.shell("true")],
    [pause(turnAnswered.resolve), text("Second.")],
  );
  assertAnswered(await agent.ask(TASK, { after: ["Now say something else"] }), "Second.");
  assert.equal(model.sideRequests[0].hungUp, false);
});

test("a backend that the user chose gets the jobs, and `none` gets none", async (t) => {
  const { box, model, agent } = await setUp(t, "pi");
  addReport(box);
  model.queue(...failThenFix(agent), ...failThenFix(agent));
  await agent.ask(TASK);

  const started = join(box.root, "started");
  const program = box.write(join(box.root, "worker"), `#!/bin/sh\necho "$@" > ${started}.tmp && mv ${started}.tmp ${started}\n`);
  chmodSync(program, 0o700);
  box.write(join(box.pawlHome, "backend.json"), JSON.stringify({ kind: "command", pawl: program }));
  await agent.ask("Rebuild the payroll summary");
  await eventually("the worker to start", () => existsSync(started));
  assert.equal(readFileSync(started, "utf8"), "jobs run\n");
  assert.deepEqual(model.sideRequests, []);
});

test("with SE_LLM_CMD set, no job goes to the harness's model", async (t) => {
  const { box, model, agent } = await setUp(t, "pi", { side: () => [text(JSON.stringify({ reusableLesson: LESSON }))] });
  box.env.SE_LLM_CMD = "true";
  addReport(box);
  model.queue(...failThenFix(agent));
  await agent.ask(TASK);
  assert.deepEqual(model.sideRequests, []);
});

test("a draft becomes a file of the library", async (t) => {
  const draft = `---\nname: ledger-report\ndescription: "Use when generating the ledger report"\n---\n\n# Ledger report\n\n## Steps\n\n1. ${LESSON}\n`;
  const side = ({ raw }) => [text(raw.includes("reusableLesson") ? JSON.stringify({ reusableLesson: LESSON }) : draft)];
  const { box, model, agent } = await setUp(t, "pi", { side });
  addReport(box);
  model.queue(...failThenFix(agent));
  await agent.ask(TASK);
  assert.ok(readFileSync(join(box.pawlHome, "library/candidates/ledger-report/SKILL.md"), "utf8").includes(LESSON));
  assert.deepEqual(box.faults(), []);
});
