// Times the hooks of several builds in one run, as ratios to the first. Usage: builds.mjs PROGRAM:EXPERIENCES...

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { makeTurn, writeTurns } from "./invented-turns.mjs";

const WARM_UP = 5;
const ROUNDS = 100;

const choices = process.argv.slice(2).map((argument) => argument.match(/^(.+):([1-9]\d*)$/));
if (choices.length < 2 || choices.includes(null)) {
  console.error("usage: builds.mjs PROGRAM:EXPERIENCES PROGRAM:EXPERIENCES...");
  process.exit(2);
}

const folder = realpathSync(mkdtempSync(join(tmpdir(), "pawl-bench-")));
process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
const work = join(folder, "work");
mkdirSync(work);

/** Runs a build's command, and gives the milliseconds that it took. */
function run(build, args, input = "") {
  const start = performance.now();
  const { status, stderr } = spawnSync(build.program, args, { input, env: build.env, cwd: work, encoding: "utf8", maxBuffer: 1 << 30 });
  const milliseconds = performance.now() - start;
  assert.equal(status, 0, stderr);
  // A hook reports a fault only on standard error.
  assert.ok(args[0] !== "hook" || stderr === "", stderr);
  return milliseconds;
}

/** Each build learns the turns into a home of its own. */
function prepare([name, program, count], index) {
  const env = { HOME: folder, PAWL_HOME: join(folder, `pawl-${index}`) };
  const build = { name, program: resolve(program), experiences: Number(count), env, times: new Map() };
  writeTurns(join(folder, "turns.jsonl"), build.experiences, work);
  run(build, ["config", "set", "memory.max", count]);
  run(build, ["config", "set", "jobs.enabled", "false"]);
  run(build, ["learn", join(folder, "turns.jsonl")]);
  return build;
}

function playSession(build, round) {
  const { task, steps, final } = makeTurn((round * 7919) % build.experiences);
  const call = (id) => ({ tool_name: "Bash", tool_input: { command: steps[1].input }, tool_use_id: id });
  const events = {
    SessionStart: { source: "startup" },
    UserPromptSubmit: { prompt: task },
    PreToolUse: call("failing"),
    PostToolUseFailure: { ...call("failing"), error: steps[1].output },
    PostToolUse: { ...call("passing"), tool_response: steps.at(-1).output },
    Stop: { last_assistant_message: final },
  };
  for (const [event, fields] of Object.entries(events)) {
    const payload = { session_id: `session-${round}`, prompt_id: `live-${round}`, cwd: work, hook_event_name: event, ...fields };
    const milliseconds = run(build, ["hook", "claude-code"], JSON.stringify(payload));
    if (round >= WARM_UP) build.times.set(event, [...(build.times.get(event) ?? []), milliseconds]);
  }
}

const builds = choices.map(prepare);
for (let round = 0; round < WARM_UP + ROUNDS; round++) {
  for (const build of builds) playSession(build, round);
}

const median = (build, event) => build.times.get(event).toSorted((a, b) => a - b)[ROUNDS / 2];
console.log(`Medians of ${ROUNDS} interleaved sessions\n`);
console.log(`| Hook | ${builds.map((build) => build.name).join(" | ")} |\n|---|${"--:|".repeat(builds.length)}`);
for (const event of builds[0].times.keys()) {
  const cell = (build) => `${median(build, event).toFixed(1)} ms (${(median(build, event) / median(builds[0], event)).toFixed(2)})`;
  console.log(`| ${event} | ${builds.map(cell).join(" | ")} |`);
}
