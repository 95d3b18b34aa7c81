// The four real harnesses with pawl installed, behind one interface.

import assert from "node:assert/strict";
import { claudeCode, codex } from "./harnesses.mjs";
import { call, text } from "./model.mjs";
import { install } from "./package.mjs";
import { built } from "./sandbox.mjs";

const CLAUDE_FLAGS = [
  "-p",
  "--verbose",
  "--output-format",
  "stream-json",
  "--permission-mode",
  "dontAsk",
  "--allowedTools",
  "Bash,mcp__pawl",
];
const CODEX_FLAGS = ["exec", "--skip-git-repo-check", "--dangerously-bypass-hook-trust"];

/** pawl's home is under /tmp here, where Codex's sandbox would otherwise let commands write. */
export const NO_TMP = ["-c", "sandbox_workspace_write.exclude_slash_tmp=true"];

async function withHooks(box, name, harness) {
  await box.succeed(built("pawl"), ["install", name, "--yes", "--backend", "none"], { env: harness.env });
  return harness;
}

/** As the user's harnesses do, these run without `PAWL_HOME`: what `pawl install` registered must find the home by itself. */
const WITHOUT_HOME = { PAWL_HOME: undefined };

async function withPlugin(name, box, url) {
  const { shell, ask } = await install(name, box, url);
  return { shell, tool: (tool, input) => call(`pawl_${tool}`, input), run: (task, cwd) => ask(task, { cwd }) };
}

const INSTALLERS = {
  async "claude-code"(box, url) {
    const { shell, run } = await withHooks(box, "claude-code", claudeCode(box, url));
    return {
      shell,
      tool: (tool, input) => call(`mcp__pawl__${tool}`, input),
      run: (task, cwd) => run([...CLAUDE_FLAGS, "--", task], { cwd, env: WITHOUT_HOME }),
    };
  },
  async codex(box, url, sandbox = "workspace-write") {
    const { shell, run } = await withHooks(box, "codex", codex(box, url));
    return {
      shell,
      tool: (tool, input) => ({ ...call(tool, input), namespace: "mcp__pawl" }),
      run: (task, cwd) => run([...CODEX_FLAGS, ...NO_TMP, "-s", sandbox, task], { cwd, env: WITHOUT_HOME }),
    };
  },
  pi: (box, url) => withPlugin("pi", box, url),
  dsh: (box, url) => withPlugin("dsh", box, url),
};

export const HARNESSES = Object.keys(INSTALLERS);

/**
 * Installs pawl in a harness; `variant` is Codex's sandbox. Returns `{ name, shell(command), tool(name, input), session }`, of
 * which `shell` and `tool` are scripted calls. `session(task, replies, cwd)` runs a new session, and gives the model's
 * `requests` and all that the harness has `shown`.
 */
export async function installAgent(name, box, model, variant) {
  const { run, ...calls } = await INSTALLERS[name](box, model.url, variant);
  async function session(task, replies = [[text("Done.")]], cwd = box.work) {
    const first = model.requests.length;
    model.queue(...replies);
    const { code, stdout, stderr } = await run(task, cwd);
    assert.equal(code, 0, stdout + stderr);
    assert.deepEqual(box.faults(), []);
    return { requests: model.requests.slice(first), shown: stdout + stderr };
  }
  return { name, ...calls, session };
}

/** The JSON of the newest tool result in a request, whatever its API. */
export function lastResult({ body }) {
  const isResult = (item) =>
    item.role === "tool" ||
    item.type === "function_call_output" ||
    (Array.isArray(item.content) && item.content.some(({ type }) => type === "tool_result"));
  const { content, output } = (body.messages ?? body.input).findLast(isResult);
  return JSON.stringify(content?.findLast?.(({ type }) => type === "tool_result") ?? content ?? output);
}
