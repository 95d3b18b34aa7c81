// Copilot CLI and Cursor run Claude Code's hooks too. An event is filed under the harness that sent it, and counts once.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { copilot } from "./support/harnesses.mjs";
import { startModel, text } from "./support/model.mjs";
import { jsonLines, sandbox } from "./support/sandbox.mjs";
import { addReport, ERROR, FAILING, FIXED, failThenFix, occurrences, TASK } from "./support/scenes.mjs";

const HINT = "This error was met before";

const install = (box, harness) => box.pawl("install", harness, "--yes", "--backend", "none");
const readHooks = (box, file) => JSON.parse(readFileSync(join(box.home, file), "utf8")).hooks;

/** Each turn's harness, calls and failed calls. */
async function turns(box) {
  const all = jsonLines(await box.pawl("export")).filter(({ type }) => type === "turn");
  return all.map(({ id, outcome }) => `${id.split(":")[0]} ${outcome.failed}/${outcome.calls}`).sort();
}

async function assertOnlySeen(box, harness) {
  const findings = jsonLines((await box.run(join(box.pawlHome, "bin/pawl"), ["doctor", "--json"])).stdout);
  const active = findings.filter(({ check, status }) => check.endsWith(".activity") && status === "ok");
  assert.deepEqual([active.map(({ check }) => check), box.faults()], [[`${harness}.activity`], []]);
}

test("Copilot CLI runs a project's hooks for Claude Code, without and then with its own", async (t) => {
  const box = sandbox(t);
  const model = await startModel(t);
  const harness = copilot(box, model.url);
  addReport(box);
  await install(box, "claude-code");
  box.write(".claude/settings.json", JSON.stringify({ hooks: readHooks(box, ".claude/settings.json") }));
  box.write(join(box.home, ".copilot/config.json"), JSON.stringify({ trustedFolders: [box.work] }));
  const ask = (task) => harness.succeed(["--allow-all-tools", "-p", task]);

  model.queue(...failThenFix(harness));
  await ask(TASK);
  assert.deepEqual(await turns(box), ["copilot 1/2"]);

  await install(box, "copilot");
  model.queue(...Array(2).fill([harness.shell(FAILING)]), [text("I see.")]);
  await ask("See whether anything is broken");
  const { raw } = model.requests.at(-1);
  assert.deepEqual([occurrences(raw, HINT), occurrences(raw, "loop guard")], [1, 0], "two calls that counted twice would draw a reminder");
  await box.pawl("learn", "--all");
  assert.deepEqual(await turns(box), ["copilot 1/2", "copilot 2/2"]);
  await assertOnlySeen(box, "copilot");
});

/** Cursor's events, each with the event of Claude Code's whose hooks it runs too. */
const CLAUDES_EVENTS = {
  sessionStart: "SessionStart",
  beforeSubmitPrompt: "UserPromptSubmit",
  preToolUse: "PreToolUse",
  postToolUse: "PostToolUse",
  stop: "Stop",
  sessionEnd: "SessionEnd",
};
const EMAIL = "keeper@lighthouse.example";

/** Cursor needs a login, so this does what its documents say. Returns a function that fires an event, and gives the replies. */
function cursorSession(box, conversation, installed) {
  const own = installed.includes("cursor") ? readHooks(box, ".cursor/hooks.json") : {};
  const claudes = installed.includes("claude-code") ? readHooks(box, ".claude/settings.json") : {};
  const common = {
    conversation_id: conversation,
    generation_id: `${conversation}-1`,
    model: "composer",
    cursor_version: "3.2.0",
    workspace_roots: [box.work],
    transcript_path: null,
    user_email: EMAIL,
  };
  return async (event, fields) => {
    // On Windows the payload can begin with a byte order mark.
    const input = `\uFEFF${JSON.stringify({ hook_event_name: event, ...common, ...fields })}`;
    const hooks = [...(own[event] ?? []), ...(claudes[CLAUDES_EVENTS[event]] ?? []).flatMap(({ hooks }) => hooks)];
    const replies = await Promise.all(hooks.map(({ command }) => box.succeed("sh", ["-c", command], { input, cwd: box.home })));
    return jsonLines(replies.join("\n"));
  };
}

/** Gives the replies before the call if there are any, since those deny it, and else the ones after it. */
async function cursorShell(fire, command) {
  const call = { tool_name: "Shell", tool_input: { command }, tool_use_id: crypto.randomUUID(), cwd: "" };
  const denials = await fire("preToolUse", call);
  if (denials.length) return denials;
  const output = command === FIXED ? { exitCode: 0, stdout: "report written" } : { exitCode: 3, stdout: "", stderr: ERROR };
  return fire("postToolUse", { ...call, tool_output: JSON.stringify(output) });
}

for (const installed of [["cursor"], ["claude-code"], ["cursor", "claude-code"]]) {
  test(`Cursor's documented payloads, with pawl installed in ${installed.join(" and ")}`, async (t) => {
    const box = sandbox(t);
    addReport(box);
    for (const harness of installed) await install(box, harness);

    const first = cursorSession(box, "first", installed);
    await first("sessionStart", { session_id: "first", is_background_agent: false });
    assert.deepEqual(await first("beforeSubmitPrompt", { prompt: `${TASK}. From now on, always indent with three spaces.` }), [
      { continue: true },
    ]);
    for (const command of [FAILING, FIXED]) assert.deepEqual(await cursorShell(first, command), []);
    await first("stop", { status: "completed", loop_count: 0 });
    await first("sessionEnd", { session_id: "first", reason: "completed" });
    assert.deepEqual(await turns(box), ["cursor 1/2"]);

    const second = cursorSession(box, "second", installed);
    const briefs = await second("sessionStart", { session_id: "second", is_background_agent: false });
    assert.deepEqual(
      briefs.map((reply) => occurrences(reply.additional_context, "three spaces")),
      [1],
    );
    await second("beforeSubmitPrompt", { prompt: "See whether anything is broken" });
    const replies = [];
    for (let call = 0; call < 6; call++) replies.push(await cursorShell(second, FAILING));
    assert.deepEqual(
      replies.map(({ length }) => length),
      [1, 0, 1, 0, 0, 1],
    );
    const [hint, reminder, denial] = replies.flat();
    assert.ok(hint.additional_context.includes(HINT) && reminder.additional_context.includes("loop guard"));
    assert.deepEqual([denial.permission, denial.agent_message.includes("This call was not run")], ["deny", true]);
    await second("stop", { status: "aborted", loop_count: 0 });

    assert.deepEqual(await turns(box), ["cursor 1/2", "cursor 6/6"]);
    assert.ok(!(await box.pawl("export")).includes(EMAIL));
    if (installed.includes("cursor")) await assertOnlySeen(box, "cursor");
    assert.deepEqual(box.faults(), []);
  });
}
