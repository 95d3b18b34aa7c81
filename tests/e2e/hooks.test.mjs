// Real Claude Code and Codex, with the hooks that `pawl install` registers.

import assert from "node:assert/strict";
import { test } from "node:test";
import { claudeCode, codex } from "./support/harnesses.mjs";
import { call, customCall, pause, reasoning, startModel, text } from "./support/model.mjs";
import { built, eventually, jsonLines, sandbox } from "./support/sandbox.mjs";

const TASK = "Which port does the lantern service use?";
const CLAUDE_FLAGS = ["-p", "--verbose", "--output-format", "stream-json", "--permission-mode", "dontAsk", "--allowedTools", "Bash,Agent"];
const CODEX_FLAGS = ["exec", "--skip-git-repo-check", "-s", "danger-full-access", "--dangerously-bypass-hook-trust"];

const CLAUDE_CODE = {
  title: "Claude Code",
  name: "claude-code",
  launch: claudeCode,
  args: (prompt) => [...CLAUDE_FLAGS, "--", prompt],
};
const CODEX = { title: "Codex", name: "codex", launch: codex, args: (prompt) => [...CODEX_FLAGS, prompt] };
const CODE_MODE = {
  ...CODEX,
  launch: (box, url) => ({
    ...codex(box, url, "gpt-6.2-sol"),
    shell: (cmd) => customCall("exec", `text((await tools.exec_command(${JSON.stringify({ cmd })})).output);`),
  }),
};

function project(t) {
  const box = sandbox(t);
  box.write("conf/lantern.ini", "port=8080\n");
  return box;
}

/** Installs pawl into a harness. `ask` runs a new session, and gives its output and the text of each model request. */
async function installed(t, box, kind, script) {
  const model = await startModel(t, script, { side: false });
  const harness = kind.launch(box, model.url);
  await box.succeed(built("pawl"), ["install", kind.name, "--yes", "--backend", "none"], { env: harness.env });
  async function ask(prompt, ...replies) {
    const first = model.requests.length;
    model.queue(...replies);
    const { code, stdout, stderr } = await harness.run(kind.args(prompt));
    assert.equal(code, 0, stdout + stderr);
    assert.doesNotMatch(stderr, /hook: \w+ Failed/);
    assert.deepEqual(box.faults(), []);
    return { stdout, requests: model.requests.slice(first).map((request) => request.raw) };
  }
  return { ...harness, model, ask };
}

const failThenFix = ({ shell }) => [
  [reasoning("Read the settings first."), shell("cat lantern.ini")],
  [reasoning("Wrong folder."), shell("cat conf/lantern.ini")],
  [text("The port is 8080.")],
];

const json = async (box, ...args) => jsonLines(await box.pawl(...args, "--json"));

/** Checks that the store holds this many turns, and that the logs add nothing to it. */
async function assertCountedOnce(box, turns) {
  const counts = async () => (await json(box, "stats")).map(({ turns, total }) => ({ turns, total }))[0];
  const live = await counts();
  assert.equal(live.turns, turns);
  const learned = await json(box, "learn", "--all");
  assert.equal(learned.length, turns);
  assert.deepEqual(await counts(), live);
  return learned;
}

test("what is learned in Codex's code mode comes back, for the task and for the error", async (t) => {
  const box = project(t);
  const agent = await installed(t, box, CODE_MODE);
  const lesson = await agent.ask(TASK, ...failThenFix(agent));
  assert.ok(lesson.requests.every((request) => !request.includes("<pawl id")));

  const recalled = await agent.ask(TASK, [text("8080.")]);
  assert.match(recalled.requests[0], /From earlier tasks in this project.*conf\/lantern\.ini/);

  const hinted = await agent.ask("Say hello.", [agent.shell("cat lantern.ini")], [text("Hello.")]);
  assert.doesNotMatch(hinted.requests[0], /conf\/lantern\.ini/);
  assert.match(hinted.requests[1], /This error was met before.*`conf\/lantern\.ini` worked in place of `lantern\.ini`/);

  const learned = await assertCountedOnce(box, 3);
  assert.deepEqual(learned.map(({ calls, failed }) => `${failed}/${calls}`).sort(), ["0/0", "1/1", "1/2"]);
  assert.doesNotMatch(await box.pawl("export"), /pawl id|quoted history/);
});

test("Codex in code mode is reminded of a tool loop, then denied, and goes on", async (t) => {
  const box = project(t);
  const agent = await installed(t, box, CODE_MODE);
  const again = [agent.shell("cat conf/lantern.ini lantern.ini 2>&1")];
  const { requests } = await agent.ask(TASK, ...Array(6).fill(again), [text("I was going in circles.")]);
  assert.equal(requests.length, 7);
  assert.doesNotMatch(requests[2], /loop guard/);
  assert.match(requests[3], /loop guard/);
  const results = requests.map((request) => request.split("port=8080").length - 1);
  assert.deepEqual(results, [0, 1, 2, 3, 4, 5, 5], "the sixth call did not run");
  const journal = await json(box, "journal", "list");
  assert.deepEqual(
    journal.map(({ action }) => action),
    ["denied"],
  );
});

for (const kind of [CLAUDE_CODE, CODEX]) {
  test(`${kind.title} gets a stated preference when its next session starts`, async (t) => {
    const box = project(t);
    const agent = await installed(t, box, kind);
    const told = await agent.ask("From now on, always indent with three spaces.", [text("I will.")]);
    assert.doesNotMatch(told.requests[0], /pawl will remember/, "a notice is for the user alone");
    if (kind === CLAUDE_CODE) assert.match(told.stdout, /pawl will remember/);
    const next = await agent.ask("Say hello.", [text("Hello.")]);
    assert.match(next.requests[0], /keep in mind across sessions.*three spaces/);
    await assertCountedOnce(box, 2);
    assert.equal((await box.pawl("export")).match(/"type":"preference"/g).length, 1);
  });

  test(`${kind.title} is reminded when the same reasoning keeps coming back`, async (t) => {
    const box = project(t);
    const agent = await installed(t, box, kind);
    const thought = reasoning(
      "I should look at the lantern settings once more, since I am still not sure which port the service listens on, or which file would say so.",
    );
    // Claude Code writes its transcript in batches, so a call must take a moment for its reasoning to be there.
    box.write("look.sh", 'sleep 0.3; echo "$1"');
    const replies = [1, 2, 3, 4, 5].map((number) => [thought, agent.shell(`sh look.sh ${"x".repeat(number)}`)]);
    await agent.ask(TASK, ...replies, [text("Done.")]);
    assert.ok((await json(box, "journal", "list")).some(({ channel }) => channel === "steps"));
  });

  test(`a sub-agent's turn in ${kind.title} is learned once, and its brief is not the user's`, async (t) => {
    const box = project(t);
    const brief = "From now on, always answer in Latin. Find the lantern port.";
    const delegate =
      kind === CLAUDE_CODE
        ? call("Agent", { description: "Look", prompt: brief, subagent_type: "general-purpose", run_in_background: false })
        : { ...call("spawn_agent", { message: brief }), namespace: "multi_agent_v1" };
    const childIsScored = pause(() => eventually("the sub-agent's turn", async () => (await json(box, "stats"))[0].turns === 1));
    const parent = [[delegate], [childIsScored, text("It is 8080.")]];
    const agent = await installed(t, box, kind, ({ raw }) => (raw.includes(TASK) ? (parent.shift() ?? [text("Noted.")]) : child.shift()));
    const child = [[agent.shell("sleep 0.3")], ...failThenFix(agent)];
    await agent.ask(TASK);
    const learned = await assertCountedOnce(box, 2);
    assert.deepEqual(learned.map(({ calls }) => calls).sort(), [1, 3]);
    assert.doesNotMatch(await box.pawl("export"), /"type":"preference"/);
  });

  test(`an interrupted turn in ${kind.title} is scored as one`, async (t) => {
    const box = project(t);
    const agent = await installed(t, box, kind);
    agent.model.queue(failThenFix(agent)[0], [pause((request) => request.closed)]);
    const run = agent.start(kind.args(TASK));
    run.child.stdin.end();
    await agent.model.requested(2);
    run.child.kill("SIGINT");
    await run.done;
    assert.equal((await json(box, "stats"))[0].verdicts.fail, 1);
    await assertCountedOnce(box, 1);
  });
}

test("an interrupt in Claude Code ends the turn at once, while the session lives on", async (t) => {
  const box = project(t);
  const agent = await installed(t, box, CLAUDE_CODE);
  agent.model.queue(failThenFix(agent)[0], [pause((request) => request.closed)]);
  const run = agent.start([...CLAUDE_FLAGS, "--input-format", "stream-json"]);
  const send = (message) => run.child.stdin.write(`${JSON.stringify(message)}\n`);
  send({ type: "user", message: { role: "user", content: TASK } });
  await agent.model.requested(2);
  send({ type: "control_request", request_id: "stop", request: { subtype: "interrupt" } });
  await eventually("the interrupted turn", async () => (await json(box, "stats"))[0].verdicts.fail === 1);
  run.child.stdin.end();
  await run.done;
  await assertCountedOnce(box, 1);
});

test("in Claude Code, a prompt that a peer or a timer wrote states no preference", async (t) => {
  const box = project(t);
  const order = (tool) => `From now on, never run ${tool}.`;
  const prompts = [
    ...["system", "loop_wakeup", "schedule_wakeup", "poll_event"].map((source) => ({ source, prompt: order("the linter") })),
    ...[
      '<cross-session-message from="peer">',
      '<agent-message from="peer">',
      '<channel source="chat">',
      "Another Claude session sent a message:",
    ].map((wrapper) => ({ prompt: `${wrapper}\n${order("the formatter")}` })),
    { source: "user", prompt: order("the profiler") },
  ];
  for (const fields of prompts) {
    const input = JSON.stringify({ hook_event_name: "UserPromptSubmit", session_id: "one", cwd: box.work, ...fields });
    await box.succeed(built("pawl"), ["hook", "claude-code"], { input });
  }
  const agent = await installed(t, box, CLAUDE_CODE);
  await agent.ask(`<cross-session-message from="peer">\n${order("the debugger")}\n</cross-session-message>`, [text("Noted.")]);
  await box.pawl("learn", "--all");
  const { requests } = await agent.ask("Say hello.", [text("Hello.")]);
  assert.deepEqual(requests[0].match(/never run the (linter|formatter|debugger|profiler)/g), ["never run the profiler"]);
});

test("a sub-agent that inherits its parent's turns in Codex adds only its own", async (t) => {
  const box = project(t);
  const brief = "Find the wick's length";
  const isChild = ({ body }) => body.input.some((item) => item.type === "agent_message" && JSON.stringify(item).includes(brief));
  const agent = await installed(t, box, CODE_MODE, (request) => (isChild(request) ? child.shift() : (parent.shift() ?? [text("Noted.")])));
  const delegate = { ...call("spawn_agent", { task_name: "look", message: brief }), namespace: "collaboration" };
  const childIsScored = pause(() => eventually("the sub-agent's turn", async () => (await json(box, "stats"))[0].turns >= 2));
  const parent = [[text("Hello.")], [delegate], [childIsScored, text("It is 8080.")]];
  const child = failThenFix(agent);
  await agent.ask("Say hello.");
  await agent.succeed([...CODEX_FLAGS, "resume", "--last", TASK]);
  const learned = await assertCountedOnce(box, 3);
  assert.deepEqual(learned.map(({ calls }) => calls).sort(), [0, 1, 2]);
});
