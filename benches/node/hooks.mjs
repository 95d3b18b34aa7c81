// Times whole hook processes over a project of many experiences, beside `node -e 0`. Usage: hooks.mjs [EXPERIENCES [ROUNDS]]

import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { copyFileSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { makeTurn, writeTurns } from "./invented-turns.mjs";
import { percentile } from "./table.mjs";

const ROOT = resolve(import.meta.dirname, "../..");
const WARM_UP = 5;

const [experiences = 10_000, rounds = 200] = process.argv.slice(2).map(Number);
if (![experiences, rounds].every((count) => Number.isInteger(count) && count > 0)) {
  console.error("usage: hooks.mjs [EXPERIENCES [ROUNDS]], with counts from 1");
  process.exit(2);
}

const folder = realpathSync(mkdtempSync(join(tmpdir(), "pawl-bench-")));
process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
const work = join(folder, "work");
mkdirSync(work);
const env = { HOME: folder, PAWL_HOME: join(folder, "pawl") };

function run(command, args, input = "") {
  const start = performance.now();
  const { status, stdout, stderr, error } = spawnSync(command, args, { input, env, cwd: work, encoding: "utf8", maxBuffer: 1 << 30 });
  const milliseconds = performance.now() - start;
  assert.deepEqual([error, status], [undefined, 0], stderr);
  return { milliseconds, stdout, stderr };
}

// A copy, so that a rebuild during the run changes nothing.
const program = join(folder, "pawl-program");
copyFileSync(join(ROOT, "dist/pawl"), program);
const pawl = (...args) => run(program, args).stdout;

pawl("config", "set", "memory.max", String(experiences));
writeTurns(join(folder, "turns.jsonl"), experiences, work);
pawl("learn", join(folder, "turns.jsonl"));
assert.equal(JSON.parse(pawl("stats", "--json")).total, experiences);

/** A long session's transcript, whose tail holds `call_0001`, which failed, and `call_0002`, which worked. */
function transcript(harness) {
  const sample = readFileSync(join(ROOT, "fixtures/transcripts", harness, "tool-failure-then-fix.jsonl"), "utf8");
  const path = join(folder, `${harness}.jsonl`);
  writeFileSync(path, sample.replaceAll(/(call|toolu|msg)_/g, "old_").repeat(200) + sample.replaceAll("toolu_", "call_"));
  return path;
}

const times = new Map();
function note(name, { milliseconds }, round) {
  if (round >= WARM_UP) times.set(name, [...(times.get(name) ?? []), milliseconds]);
}

const transcripts = { "claude-code": transcript("claude-code"), codex: transcript("codex") };
for (let round = 0; round < WARM_UP + rounds; round++) {
  for (const [harness, path] of Object.entries(transcripts)) {
    const { task, steps } = makeTurn((round * 7919) % experiences);
    const hook = (event, fields) => {
      const ids = { session_id: `session-${round}`, prompt_id: `live-${round}`, turn_id: `live-${round}` };
      const result = run(
        program,
        ["hook", harness],
        JSON.stringify({ ...ids, cwd: work, transcript_path: path, hook_event_name: event, ...fields }),
      );
      assert.equal(result.stderr, "");
      return result;
    };
    const call = (id) => ({ tool_name: "Bash", tool_input: { command: steps[1].input }, tool_use_id: id });
    note("`node -e 0`", run(process.execPath, ["-e", "0"]), round);
    hook("SessionStart", { source: "startup" });

    const prompt = hook("UserPromptSubmit", { prompt: task });
    assert.match(prompt.stdout, /From earlier tasks/, task);
    note(`${harness}: prompt, with recall`, prompt, round);

    note(`${harness}: before a call`, hook("PreToolUse", call("call_0001")), round);
    const { output: error } = makeTurn((round * 104_729 + 1) % experiences).steps[1];
    const failure =
      harness === "codex"
        ? hook("PostToolUse", { ...call("call_0001"), tool_response: error })
        : hook("PostToolUseFailure", { ...call("call_0001"), error });
    assert.match(failure.stdout, /met before/, error);
    note(`${harness}: after a failed call, with its fix`, failure, round);
    note(`${harness}: after a call`, hook("PostToolUse", { ...call("call_0002"), tool_response: steps.at(-1).output }), round);
  }
}

const otherTurns = join(folder, "other.jsonl");
writeFileSync(otherTurns, readFileSync(join(folder, "turns.jsonl"), "utf8").replaceAll(JSON.stringify(work), '"other"'));
const bulk = spawn(program, ["learn", otherTurns], { env, stdio: "ignore" });
for (let round = 0; round < WARM_UP + rounds; round++) {
  const payload = { hook_event_name: "UserPromptSubmit", session_id: `busy-${round}`, cwd: work, prompt: makeTurn(round).task };
  const result = run(program, ["hook", "claude-code"], JSON.stringify(payload));
  assert.equal(result.stderr, "");
  note("claude-code: beside a running `pawl learn`", result, round);
}
bulk.kill();

const node = percentile(times.get("`node -e 0`"), 0.5);
console.log(
  `Whole processes, ${experiences.toLocaleString("en")} experiences, ${rounds} interleaved rounds, Node ${process.versions.node}\n`,
);
console.log("| Process | Median, ms | 95th percentile, ms | Share of Node's median | Target |\n|---|--:|--:|--:|--:|");
for (const [name, values] of times) {
  const [median, slow] = [0.5, 0.95].map((share) => percentile(values, share));
  const target = name.includes("prompt") || name.includes("call") ? "0.25" : "";
  console.log(`| ${name} | ${median.toFixed(1)} | ${slow.toFixed(1)} | ${(median / node).toFixed(2)} | ${target} |`);
}
