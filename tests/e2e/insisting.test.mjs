// A model that insists on a denied call has its turn ended, in each real harness.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { claudeCode, codex } from "./support/harnesses.mjs";
import { call, startModel, text } from "./support/model.mjs";
import { setUp } from "./support/package.mjs";
import { built, jsonLines, sandbox } from "./support/sandbox.mjs";
import { assertAnswered, occurrences, TASK } from "./support/scenes.mjs";

const STUCK = "echo ran >> tries; cat missing.ini";
const NEXT = "Leave that, and say hello";
const [RUNS, DENIALS, PATIENCE] = [5, 4, 80];
const ENDED = "pawl ended this turn";

const CLAUDE_FLAGS = ["-p", "--verbose", "--output-format", "stream-json", "--permission-mode", "dontAsk", "--allowedTools", "Bash,Agent"];
const CODEX_FLAGS = ["exec", "--skip-git-repo-check", "-s", "danger-full-access", "--dangerously-bypass-hook-trust"];

const runs = (box) => occurrences(readFileSync(join(box.work, "tries"), "utf8"), "ran");
const outcomes = async (box) => jsonLines(await box.pawl("export")).flatMap(({ type, outcome }) => (type === "turn" ? [outcome] : []));

/** Gives `reply` until the next prompt comes or its patience is over. In the next turn it makes the same call once. */
function insist(model, reply, shell) {
  const next = [[shell(STUCK)], [text("Hello.")]];
  model.answerWith(({ raw }, index) => {
    if (raw.includes(NEXT)) return next.shift();
    return index < PATIENCE ? reply : [text("I give up.")];
  });
}

async function assertOneLoop(box, denials = DENIALS) {
  const journal = jsonLines(await box.pawl("journal", "--json"));
  assert.deepEqual(
    journal.map(({ action, details }) => [action, details.denials]),
    [["denied", denials]],
  );
  assert.deepEqual([runs(box), box.faults()], [RUNS, []]);
}

async function withHooks(t, name, launch) {
  const box = sandbox(t);
  const model = await startModel(t);
  const harness = launch(box, model.url);
  await box.succeed(built("pawl"), ["install", name, "--yes", "--backend", "none"], { env: harness.env });
  return { box, model, harness };
}

for (const [name, variant] of [["pi"], ["pi", "anthropic-messages"], ["dsh"]]) {
  test(`${name} ends the turn, and the next prompt starts afresh${variant ? ` (${variant})` : ""}`, async (t) => {
    const { box, model, agent } = await setUp(t, name, { variant });
    insist(model, [agent.shell(STUCK)], agent.shell);

    const { code, stderr } = await agent.ask(TASK);
    assert.deepEqual([code, model.requests.length, occurrences(stderr, ENDED)], [1, RUNS + DENIALS, 1], stderr);
    assert.equal(occurrences(stderr, "pawl denied"), 1, stderr);
    await assertOneLoop(box);
    const [{ end, calls, failed }] = await outcomes(box);
    assert.deepEqual([end, calls, failed], ["error", RUNS + DENIALS, RUNS + DENIALS]);
    const [logged] = jsonLines(await box.pawl("learn", "--json", ...agent.logs()));
    assert.deepEqual([logged.verdict, (await outcomes(box)).map(({ end }) => end)], ["fail", ["error"]]);

    assertAnswered(await agent.ask(NEXT, { resume: true }), "Hello.");
    assert.equal(runs(box), RUNS + 1);
  });
}

for (const name of ["pi", "dsh"]) {
  test(`${name} ends the turn though each response also has a call that is allowed`, async (t) => {
    const { box, model, agent } = await setUp(t, name);
    insist(model, [agent.shell("echo Trying again"), agent.shell(STUCK)], agent.shell);
    const { stderr } = await agent.ask(TASK);
    // The two calls may finish in either order. The first time that two echoes come in a row, the count starts again.
    assert.ok(runs(box) >= RUNS && runs(box) <= 3 * RUNS, stderr);
    assert.equal(occurrences(stderr, ENDED), 1, stderr);
    assert.ok(model.requests.length <= runs(box) + 2 * DENIALS, stderr);
  });
}

for (const [name, variant] of [["pi"], ["dsh"], ["dsh", "dsh-v3"]]) {
  test(`${variant ?? name} takes its next prompt in the same process`, async (t) => {
    const { box, model, agent } = await setUp(t, name, { variant });
    insist(model, [agent.shell(STUCK)], agent.shell);
    assertAnswered(await agent.ask(TASK, name === "pi" ? { after: [NEXT] } : { followUp: NEXT }), "Hello.");
    assert.deepEqual([model.requests.length, runs(box)], [RUNS + DENIALS + 2, RUNS + 1]);
  });
}

test("pi ends a script in code mode that would insist for ever", async (t) => {
  const { box, model, agent } = await setUp(t, "pi");
  box.write(".pi/settings.json", JSON.stringify({ defaultTools: ["+codemode"] }));
  const code = `for (;;) await tools.bash(${JSON.stringify({ command: STUCK })}).catch(() => {});`;
  insist(model, [call("codemode", { code })], agent.shell);
  const { stderr } = await agent.ask(TASK);
  assert.deepEqual([model.requests.length, occurrences(stderr, ENDED), runs(box)], [1, 1, RUNS], stderr);
});

test("DSH does not start a goal's next round after the turn that was ended", async (t) => {
  const { box, model, agent } = await setUp(t, "dsh");
  insist(model, [agent.shell(STUCK)], agent.shell);
  await agent.ask(TASK, { goal: "create" });
  assert.equal(model.requests.length, RUNS + DENIALS);
  await assertOneLoop(box);
});

describe("Claude Code", () => {
  test("ends the turn, and the next prompt starts afresh", async (t) => {
    const { box, model, harness } = await withHooks(t, "claude-code", claudeCode);
    insist(model, [harness.shell(STUCK)], harness.shell);

    const stdout = await harness.succeed([...CLAUDE_FLAGS, "--", TASK]);
    assert.deepEqual(
      [model.requests.length, occurrences(stdout, "pawl denied"), occurrences(stdout, ENDED)],
      [RUNS + DENIALS, 1, 1],
      stdout,
    );
    await assertOneLoop(box);
    assert.equal(jsonLines(await box.pawl("stats", "--json"))[0].verdicts.fail, 1);

    assert.match(await harness.succeed([...CLAUDE_FLAGS, "-c", "--", NEXT]), /Hello\./);
    assert.equal(runs(box), RUNS + 1);
  });

  for (const place of ["foreground", "background"]) {
    test(`ends the turn of a sub-agent in the ${place}, says why, and its parent goes on`, async (t) => {
      const { box, model, harness } = await withHooks(t, "claude-code", claudeCode);
      const isBackground = place === "background";
      const brief = { description: "Look", prompt: "Read it", subagent_type: "general-purpose", run_in_background: isBackground };
      const replies = [[call("Agent", brief)], ...(isBackground ? [[text("I will wait.")]] : []), [text("It is stuck.")]];
      const parent = [...replies, [text("Hello.")]];
      model.answerWith(({ raw }, index) => {
        if (raw.includes(TASK)) return parent.shift();
        return [index < PATIENCE ? harness.shell(STUCK) : text("I give up.")];
      });

      const stdout = await harness.succeed([...CLAUDE_FLAGS, "--", TASK]);
      assert.deepEqual([model.requests.length, jsonLines(stdout).at(-1).result], [RUNS + DENIALS + replies.length, "It is stuck."], stdout);
      assert.equal(occurrences(stdout, ENDED), 1);
      await assertOneLoop(box);
      const [{ turns, verdicts }] = jsonLines(await box.pawl("stats", "--json"));
      assert.deepEqual([turns, verdicts.fail], [2, 1]);
      assert.match(await harness.succeed([...CLAUDE_FLAGS, "-c", "--", NEXT]), /Hello\./);
    });
  }
});

describe("Codex", () => {
  test("under pawl run ends the turn, and the next prompt starts afresh", async (t) => {
    const { box, model, harness } = await withHooks(t, "codex", codex);
    const ask = (...args) => box.run(built("pawl"), ["run", "--", harness.command, ...CODEX_FLAGS, ...args], { env: harness.env });
    insist(model, [harness.shell(STUCK)], harness.shell);

    const { code, stdout, stderr } = await ask(TASK);
    assert.deepEqual([code, model.requests.length, occurrences(stdout, ENDED)], [0, RUNS + DENIALS, 1], stdout + stderr);
    assert.doesNotMatch(stderr, /Press Esc/);
    await assertOneLoop(box);
    assert.equal(jsonLines(await box.pawl("stats", "--json"))[0].verdicts.fail, 1);

    assertAnswered(await ask("resume", "--last", NEXT), "Hello.");
    assert.equal(runs(box), RUNS + 1);
  });

  test("without the proxy goes on denying, and says once how to end the turn", async (t) => {
    const { box, model, harness } = await withHooks(t, "codex", codex);
    const insisted = RUNS + DENIALS + 3;
    model.queue(...Array(insisted).fill([harness.shell(STUCK)]), [text("I give up.")]);
    // `codex exec` shows no notice of a hook, so they are read on their way to it.
    const file = join(harness.env.CODEX_HOME, "hooks.json");
    const settings = JSON.parse(readFileSync(file, "utf8"));
    settings.hooks.PreToolUse[0].hooks[0].command += " | tee -a replies";
    box.write(file, JSON.stringify(settings));

    assertAnswered(await harness.run([...CODEX_FLAGS, TASK]), "I give up.");
    const notices = jsonLines(readFileSync(join(box.work, "replies"), "utf8")).flatMap(({ systemMessage }) => systemMessage ?? []);
    assert.equal(notices.length, 2, notices.join("\n"));
    assert.match(notices[1], /Press Esc to end the turn.*pawl run -- codex/);
    await assertOneLoop(box, insisted - RUNS);
  });
});
