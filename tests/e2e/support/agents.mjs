// Every real harness, with pawl put into it by `pawl install`, behind one interface.

import assert from "node:assert/strict";
import { chmodSync } from "node:fs";
import { join } from "node:path";
import { claudeCode, codex, copilot, dsh, geminiCli, pi, qwenCode } from "./harnesses.mjs";
import { call, text } from "./model.mjs";
import { opencode } from "./opencode.mjs";
import { built, jsonLines } from "./sandbox.mjs";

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

const prefixed = (prefix) => (tool, input) => call(prefix + tool, input);

const opencodeAt = (version) => ({
  harness: "opencode",
  program: "opencode",
  launch: (box, url) => opencode(box, url, version),
  tool: prefixed("pawl_"),
});

// `turn(task, options)` gives the arguments of one turn, where the driver has no `headless`. `tool` is a call of one of pawl's tools.
// `runFlags` are those of `pawl run`, for a harness with hooks: a plugin sees the stream by itself.
const AGENTS = {
  "claude-code": {
    program: "claude",
    launch: claudeCode,
    turn: (task, { resume }) => [...CLAUDE_FLAGS, ...(resume ? ["-c"] : []), "--", task],
    tool: prefixed("mcp__pawl__"),
    runFlags: [],
  },
  codex: {
    program: "codex",
    launch: codex,
    turn: (task, { resume, variant = "workspace-write" }) => [
      ...CODEX_FLAGS,
      ...NO_TMP,
      "-s",
      variant,
      ...(resume ? ["resume", "--last"] : []),
      task,
    ],
    tool: (tool, input) => ({ ...call(tool, input), namespace: "mcp__pawl" }),
    runFlags: [],
  },
  pi: {
    program: "pi",
    launch: pi,
    turn: (task, { resume }) => [...(resume ? ["--continue"] : []), "--approve", "-p", task],
    tool: prefixed("pawl_"),
  },
  dsh: {
    program: "dsh",
    launch: dsh,
    tool: prefixed("pawl_"),
  },
  "opencode-1": opencodeAt(1),
  "opencode-2": opencodeAt(2),
  "gemini-cli": {
    program: "gemini",
    launch: geminiCli,
    turn: (task, { resume }) => ["--yolo", ...(resume ? ["--resume", "latest"] : []), "-p", task],
    tool: prefixed("mcp_pawl_"),
    runFlags: [],
  },
  "qwen-code": {
    program: "qwen",
    launch: qwenCode,
    turn: (task, { resume }) => ["--approval-mode", "yolo", ...(resume ? ["-c"] : []), task],
    tool: prefixed("mcp__pawl__"),
    runFlags: [],
  },
  copilot: {
    program: "copilot",
    launch: copilot,
    turn: (task, { resume }) => ["--allow-all-tools", ...(resume ? ["--continue"] : []), "-p", task],
    tool: prefixed("pawl-"),
    runFlags: ["--env", "COPILOT_PROVIDER_BASE_URL"],
  },
};

/** Puts the pinned copy first on the PATH, under the name by which pawl knows it. Returns the variables to run with. */
function putOnPath(box, program, { command, leading, env }) {
  const words = [command, ...leading].map((word) => `'${word}'`).join(" ");
  chmodSync(box.write(join(box.root, "bin", program), `#!/bin/sh\nexec ${words} "$@"\n`), 0o700);
  return { ...env, PATH: `${join(box.root, "bin")}:${env.PATH ?? box.env.PATH}` };
}

/**
 * Installs pawl in a harness; `variant` is Codex's sandbox. Returns `{ name, harness, hasHooks, shell(command), tool(name, input),
 * pawl(...args), ask, session }`, of which `harness` is pawl's name for it, and `shell` and `tool` are scripted calls.
 *
 * `ask(task, options)` runs a turn, and gives its exit `code`, the model's `requests` and all that the harness has `shown`. The
 * options are `cwd`, `resume`, and `guarded`, which starts a harness with hooks through `pawl run`.
 * `session(task, replies, options)` also scripts the model, and checks that all went well.
 */
export async function installAgent(name, box, model, variant) {
  const { harness = name, program, launch, turn, tool, runFlags } = AGENTS[name];
  const launched = launch(box, model.url);
  const env = putOnPath(box, program, launched);
  const pawl = (...args) => box.succeed(built("pawl"), args, { env });
  await pawl("install", harness, "--yes", "--backend", "none");

  function run(task, { cwd, resume, guarded } = {}) {
    if (!turn) return launched.headless(task, { cwd, resume });
    const args = turn(task, { resume, variant });
    if (!runFlags) return box.run(program, args, { cwd, env });
    if (guarded) return box.run(built("pawl"), ["run", ...runFlags, "--", program, ...args], { cwd, env });
    // As the user's do, this runs without `PAWL_HOME`: what `pawl install` registered must find the home by itself.
    return box.run(program, args, { cwd, env: { ...env, PAWL_HOME: undefined } });
  }

  async function ask(task, options) {
    const first = model.requests.length;
    const { code, stdout, stderr } = await run(task, options);
    return { code, requests: model.requests.slice(first), shown: stdout + stderr };
  }

  async function session(task, replies = [[text("Done.")]], options = {}) {
    model.queue(...replies);
    const result = await ask(task, options);
    assert.equal(result.code, 0, result.shown);
    assert.deepEqual(box.faults(), []);
    return result;
  }

  const doctor = async () => jsonLines((await box.run(built("pawl"), ["doctor", "--json"], { env })).stdout);
  return { name, harness, hasHooks: Boolean(runFlags), shell: launched.shell, tool, pawl, doctor, ask, session };
}

/** The JSON of the newest tool result in a request, whatever its API. */
export function lastResult({ body }) {
  if (body.contents) return JSON.stringify(body.contents.at(-1).parts);
  const isResult = (item) =>
    item.role === "tool" ||
    item.type === "function_call_output" ||
    (Array.isArray(item.content) && item.content.some(({ type }) => type === "tool_result"));
  const { content, output } = (body.messages ?? body.input).findLast(isResult);
  return JSON.stringify(content?.findLast?.(({ type }) => type === "tool_result") ?? content ?? output);
}
