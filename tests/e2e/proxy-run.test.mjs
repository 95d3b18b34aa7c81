// `pawl run` with real Claude Code and Codex, and with a plain program.

import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { claudeCode, codex, pi } from "./support/harnesses.mjs";
import { call, endless, httpError, LOOP_UNIT, reasoning, startModel, text } from "./support/model.mjs";
import { journal, startProxy } from "./support/proxy.mjs";
import { CODEX_FLAGS, PROXIED, underPawl } from "./support/run.mjs";
import { built, eventually, jsonLines, sandbox } from "./support/sandbox.mjs";

const behindProxy = (box, ...launch) => box.succeed(...underPawl(...launch));

const LOOPS = {
  reasoning: [endless("reasoning")],
  "an answer": [endless("text")],
  "an answer that follows thinking": [reasoning("Let me see."), endless("text")],
};

const corrections = (requests) => requests.map((request) => request.raw.includes("repeat itself"));

/** A shell call that is valid so far, and whose comment never ends. */
function loopingCall(harness, command) {
  const { name, content } = harness.shell(`${command} # `);
  return { ...endless("call", LOOP_UNIT, content.slice(0, -2)), name };
}

for (const [name, { setUp, turn, sessionHeader, login }] of Object.entries(PROXIED)) {
  test(`${name} behind pawl run`, async (t) => {
    const box = sandbox(t);
    const model = await startModel(t);
    const harness = setUp(box, model.url);
    const run = (prompt, isNext) => behindProxy(box, harness, turn(prompt, isNext));
    const exists = (file) => existsSync(join(box.work, file));

    await t.test("a loop is cut, the retry's call runs, and the journal names the session", async () => {
      model.queue([endless("reasoning")], [reasoning("Trim it."), harness.shell("touch trimmed")], [text("Trimmed.")]);
      assert.match(await run("Fix the lantern."), /Trimmed\./);
      assert.ok(exists("trimmed") && model.requests[0].hungUp);
      assert.match(model.requests[1].raw, /repeat itself/);
      assert.equal(login(model.requests[1].headers), "dummy");
      const [entry] = await journal(box);
      assert.deepEqual([entry.action, entry.harness, entry.projectName], ["retried", name, "work"]);
      assert.equal(entry.session, model.requests[0].headers[sessionHeader]);
    });

    await t.test("a cut tool call never runs, whether it is retried or stopped", async () => {
      const loop = [loopingCall(harness, "touch cut")];
      model.queue(loop, [harness.shell("touch whole")], loop, loop, loop);
      assert.match(await run("Now the wick.", true), /pawl cut a loop in the model's tool arguments/);
      assert.deepEqual([exists("cut"), exists("whole"), model.requests.length], [false, true, 8]);
    });

    await t.test("a turn that keeps looping ends with a notice", async () => {
      model.queue([endless("text")], [endless("reasoning")], [endless("reasoning")]);
      const output = await run("Now the glass.", true);
      const [entry] = await journal(box);
      assert.deepEqual([entry.action, model.requests.length], ["stopped", 11]);
      assert.ok(output.includes(entry.id));
    });

    await t.test("a retry that meets a busy server is waited out", async () => {
      const before = model.requests.length;
      model.queue([endless("reasoning")], httpError(429, "slow down", { "retry-after": "0" }), [reasoning("Oil it."), text("Oiled.")]);
      assert.match(await run("Now the hinge.", true), /Oiled\./);
      assert.deepEqual(corrections(model.requests.slice(before)), [false, true, true]);
    });

    for (const [place, loop] of Object.entries(LOOPS)) {
      await t.test(`after a loop in ${place}, a long wait is left to the agent, which asks again, streaming`, async () => {
        const before = model.requests.length;
        model.queue(loop, httpError(529, "the lamps are all lit", { "retry-after": "60" }), [reasoning("Hm."), text("Hung.")]);
        const { code, stdout, stderr } = await box.run(...underPawl(harness, turn("Now the hook.", true)));
        assert.deepEqual([code, corrections(model.requests.slice(before))], [0, [false, true, false]], stdout + stderr);
        assert.match(stdout, /Hung\./);
        assert.match(stderr, /the server answered 529: the lamps are all lit/);
        assert.equal(model.requests.at(-1).body.stream, true);
      });
    }

    await t.test("a retry in mid-turn follows finished thinking, and the turn goes on", async () => {
      const step = (thought) => [reasoning(thought), harness.shell("ls")];
      model.queue(step("Look."), LOOPS["an answer that follows thinking"], step("Look again."), step("Once more."), [text("Seen.")]);
      assert.match(await run("Now the shelf.", true), /Seen\./);
    });

    await t.test("the session goes on without the proxy, and holds none of the loops", async () => {
      model.queue([text("Still here.")]);
      assert.match(await harness.succeed(turn("Are you there?", true)), /Still here\./);
      assert.match(model.requests.at(-1).raw, /Fix the lantern.*Now the wick.*Now the glass/);
      assert.ok(model.requests.every((request) => !request.raw.includes(LOOP_UNIT.trim())));
    });

    await t.test("with hooks installed, a cut lowers the score of its turn", async () => {
      await box.succeed(built("pawl"), ["install", name, "--yes", "--backend", "none"], { env: harness.env });
      const work = [[harness.shell("ls")], [harness.shell("pwd")], [harness.shell("echo lit")], [text("Done.")]];
      model.queue(...work, [endless("reasoning")], ...work);
      await run("Polish the brass handle of the porch lamp.");
      await run("Replace the cracked chimney on the storm lantern.");
      const [withCut, without] = jsonLines(await box.pawl("memory", "list", "--json"));
      assert.ok(withCut.score < without.score, `${withCut.score} < ${without.score}`);
      assert.ok(withCut.sources.includes((await journal(box))[0].turn));
      model.queue([text("Still here.")]);
      assert.match(await run("Are you there?", true), /Still here\./);
    });

    assert.deepEqual(box.faults(), []);
  });
}

test("Claude Code's retry keeps the system message last, and lowers the effort in it", async (t) => {
  const box = sandbox(t);
  const model = await startModel(t, [[endless("reasoning")], [reasoning("Trim it."), text("Trimmed.")], [text("Lit.")]]);
  const claude = claudeCode(box, model.url);
  await behindProxy(box, claude, ["-p", "Fix it."]);
  const [first, retry] = model.requests.map(({ body }) => body);
  const shape = ({ messages }) => messages.map(({ role, output_config }) => [role, output_config?.effort]);
  assert.deepEqual(shape(first), [
    ["user", undefined],
    ["system", "medium"],
  ]);
  assert.deepEqual(shape(retry), [
    ["user", undefined],
    ["system", "low"],
  ]);
  assert.deepEqual([retry.output_config, retry.system, retry.tools], [first.output_config, first.system, first.tools]);
  assert.match(await claude.succeed(["-c", "-p", "And the wick?"]), /Lit\./);
});

test("Claude Code keeps a retry's thinking for the models that want it back", async (t) => {
  for (const name of ["claude-sonnet-4-5", "deepseek-v4"]) {
    const box = sandbox(t);
    const model = await startModel(t);
    const claude = claudeCode(box, model.url);
    const turn = (...turn) => ["--model", name, ...PROXIED["claude-code"].turn(...turn)];
    model.queue([endless("reasoning")], [reasoning("Trim it."), claude.shell("ls")], [text("Trimmed.")], [text("Lit.")]);
    assert.match(await behindProxy(box, claude, turn("Fix it.")), /Trimmed\./);
    assert.match(model.requests[2].raw, /Trim it\./);
    assert.match(await claude.succeed(turn("And the wick?", true)), /Lit\./);
  }
});

test("a base URL in Claude Code's settings is kept as the upstream, and the files are left alone", async (t) => {
  const box = sandbox(t);
  const [unused, model] = [await startModel(t), await startModel(t)];
  const claude = claudeCode(box, unused.url);
  const settings = JSON.stringify({ env: { ANTHROPIC_BASE_URL: model.url } });
  const file = box.write(join(box.home, ".claude/settings.json"), settings);
  const recovers = async (args, flags) => {
    model.queue([endless("reasoning")], [text("Trimmed.")]);
    assert.match(await behindProxy(box, claude, ["-p", "Fix it.", ...args], flags), /pawl cut a loop.*Trimmed/s);
    model.queue([text("Lit.")]);
    assert.match(await behindProxy(box, claude, ["-c", "-p", "And the wick?", ...args], flags), /Lit\./);
  };
  await recovers(["--settings", JSON.stringify({ model: "own-model" })]);
  assert.equal(model.requests[0].body.model, "own-model");
  assert.equal(readFileSync(file, "utf8"), settings);
  assert.ok(!readdirSync(box.env.TMPDIR).some((name) => name.startsWith("pawl-settings")));

  box.write(".claude/settings.json", JSON.stringify({ env: { ANTHROPIC_BASE_URL: unused.url } }));
  const { code, stderr } = await box.run(built("pawl"), ["run", "--", claude.command, "-p", "Fix it."], { env: claude.env });
  assert.equal(code, 2);
  assert.match(stderr, /settings\.json sets ANTHROPIC_BASE_URL.*--upstream/);
  await recovers([], ["--upstream", model.url]);
  assert.deepEqual(unused.requests, []);
});

test("Claude Code's compaction is retried, and its summary holds no notice", async (t) => {
  const box = sandbox(t);
  const summary = text("<summary>The lantern was mended.</summary>");
  const model = await startModel(t, [[text("Mended.")], [endless("text")], [summary], [text("Yes.")]]);
  const claude = claudeCode(box, model.url);
  for (const args of [["Fix the lantern."], ["/compact", "-c"], ["Is it done?", "-c"]]) await behindProxy(box, claude, ["-p", ...args]);
  assert.equal((await journal(box))[0].details.purpose, "compaction");
  assert.match(model.requests[3].raw, /The lantern was mended/);
  assert.doesNotMatch(model.requests[3].raw, /pawl cut|lantern configuration/);
});

test("Codex is retried at its own effort if the model has no lower one", async (t) => {
  const box = sandbox(t);
  const model = await startModel(t, [LOOPS.reasoning, [text("Trimmed.")], [text("Lit.")]]);
  const harness = codex(box, model.url, "gpt-5-pro");
  const turn = (...turn) => ["-c", "model_reasoning_effort=high", ...PROXIED.codex.turn(...turn)];
  assert.match(await behindProxy(box, harness, turn("Fix it.")), /Trimmed\./);
  assert.match(await harness.succeed(turn("And the wick?", true)), /Lit\./);
  const efforts = (requests) => requests.map(({ body }) => body.reasoning.effort);
  assert.deepEqual([efforts(model.takeRefusals()), efforts(model.requests)], [["low"], ["high", "high", "high"]]);
});

test("Codex's own provider falls back from a WebSocket, and is guarded", async (t) => {
  const box = sandbox(t);
  const model = await startModel(t, [[endless("reasoning")], [text("Trimmed.")], [text("Lit.")]]);
  const harness = codex(box, model.url);
  harness.env.CODEX_API_KEY = "dummy";
  const overrides = ["-c", "model_provider=openai", "-c", `openai_base_url=${model.url}/v1`];
  assert.match(await behindProxy(box, harness, [...CODEX_FLAGS, ...overrides, "Fix it."]), /Trimmed/);
  assert.deepEqual([model.requests[1].path, (await journal(box))[0].harness], ["/v1/responses", "codex"]);
  assert.match(await behindProxy(box, harness, [...CODEX_FLAGS, ...overrides, "resume", "--last", "And the wick?"]), /Lit\./);
});

test("pi, which keeps open blocks, does not run a cut tool call either", async (t) => {
  const box = sandbox(t);
  const model = await startModel(t);
  const proxy = await startProxy(box, model.url);
  for (const api of ["anthropic-messages", "openai-completions", "openai-responses"]) {
    const harness = pi(box, proxy.url, api);
    model.queue([loopingCall(harness, "touch cut")], [call("bash", { command: `touch ${api}` })], [text("Done.")]);
    await harness.succeed(["-p", "Fix the lantern."]);
    assert.deepEqual([existsSync(join(box.work, "cut")), existsSync(join(box.work, api))], [false, true]);
    model.queue([endless("reasoning")], [reasoning("Trim it."), text("Trimmed.")], [text("Lit.")]);
    assert.match(await harness.succeed(["-c", "-p", "And the wick?"]), /Trimmed\./);
    assert.match(await harness.succeed(["-c", "-p", "Is it lit?"]), /Lit\./);
  }
});

test("any other program", async (t) => {
  const box = sandbox(t);
  const model = await startModel(t, [], { side: false });
  const env = { ANTHROPIC_BASE_URL: model.url, OPENAI_BASE_URL: `${model.url}/v1`, OWN_URL: `${model.url}/own` };
  const node = (source, flags = []) => [built("pawl"), ["run", ...flags, "--", "node", "-e", source], { env }];

  await t.test("reaches its own upstream through the variable that it reads", async () => {
    const body = JSON.stringify({ stream: true, messages: [{ role: "user", content: "Fix it." }] });
    for (const [name, route, path, flags] of [
      ["ANTHROPIC_BASE_URL", "/v1/messages", "/v1/messages"],
      ["OPENAI_BASE_URL", "/chat/completions", "/v1/chat/completions"],
      ["OWN_URL", "/chat/completions", "/own/chat/completions", ["--env", "OWN_URL"]],
    ]) {
      model.queue([endless("text")], [text("Trimmed.")]);
      const source = `fetch(process.env.${name} + "${route}", { method: "POST", body: '${body}' }).then((r) => r.text()).then(console.log)`;
      assert.match(await box.succeed(...node(source, flags)), /pawl cut a loop.*Trimmed/s);
      assert.equal(model.requests.at(-1).path, path);
    }
  });

  await t.test("keeps its input, output and exit code", async () => {
    const [pawl, args] = node("process.stdin.pipe(process.stdout); process.exitCode = 7");
    const { code, stdout, stderr } = await box.run(pawl, args, { env, input: "hello" });
    assert.deepEqual([code, stdout], [7, "hello"]);
    assert.match(stderr, /no model request came through/);
  });

  await t.test("gets the signals that pawl gets", async () => {
    for (const [signal, code] of Object.entries({ SIGINT: 130, SIGTERM: 143 })) {
      const run = box.start(...node("console.log('ready'); setInterval(() => {}, 1000)"));
      await eventually("the program", () => run.stdout);
      run.child.kill(signal);
      assert.equal((await run.done).code, code);
    }
  });

  await t.test("must exist", async () => {
    const { code, stderr } = await box.run(built("pawl"), ["run", "--", "no-such-agent"], { env });
    assert.deepEqual([code, stderr], [2, "pawl: cannot find the program no-such-agent\n"]);
  });
});
