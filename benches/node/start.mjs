// The first command in a new home, learning from logs, and the binary, each beside an earlier release's.
// Usage: start.mjs CORPUS [RELEASE], where RELEASE is that release's `pawl`. It needs GNU time.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { writeLogs } from "./history-logs.mjs";
import { percentile, printTable } from "./table.mjs";

const NEW_HOMES = 9;
const ROUNDS = 3;
/** How many characters stand where the corpus has cut an output. */
const GAP_LENGTHS = [0, 8000];

const [corpus, release] = process.argv.slice(2);
if (!corpus) {
  console.error("usage: start.mjs CORPUS [RELEASE]");
  process.exit(2);
}
const programs = [resolve(import.meta.dirname, "../../dist/pawl"), ...(release ? [resolve(release)] : [])];

const folder = mkdtempSync(join(tmpdir(), "pawl-bench-"));
process.on("exit", () => rmSync(folder, { recursive: true, force: true }));

const newEnvironment = (home) => ({ HOME: home, PAWL_HOME: join(mkdtempSync(join(folder, "pawl-")), "pawl") });
const median = (values) => percentile(values, 0.5);

/** The milliseconds that a command takes. */
function run([program, ...args], env, input = "") {
  const start = performance.now();
  const { status, stderr, error } = spawnSync(program, args, { input, env, cwd: folder, encoding: "utf8" });
  const milliseconds = performance.now() - start;
  assert.deepEqual([error, status], [undefined, 0], stderr);
  return milliseconds;
}

/** A hook, since that also has to make the store. */
function firstAndLater(program) {
  const env = newEnvironment(folder);
  const start = (session) => {
    const payload = { hook_event_name: "SessionStart", source: "startup", session_id: session, cwd: folder };
    return run([program, "hook", "claude-code"], env, JSON.stringify(payload));
  };
  return { first: start("first"), later: median(["a", "b", "c", "d", "e"].map(start)) };
}

function learnTwice(program, home) {
  const [env, memory] = [newEnvironment(home), join(folder, "memory")];
  // The release compiles its component first, which is no part of learning.
  run([program, "memory", "list"], env);
  const first = run(["/usr/bin/time", "--format=%M", `--output=${memory}`, program, "learn", "--all"], env);
  const again = run([program, "learn", "--all"], env);
  rmSync(env.PAWL_HOME, { recursive: true });
  return { first, again, megabytes: (Number(readFileSync(memory, "utf8")) * 1024) / 1e6 };
}

/** For each program, the median of each figure over interleaved rounds. */
function compare(rounds, measure) {
  const results = Array.from({ length: rounds }, () => programs.map(measure));
  const medianOf = (index, name) => median(results.map((round) => round[index][name]));
  return programs.map((_, index) => Object.fromEntries(Object.keys(results[0][0]).map((name) => [name, medianOf(index, name)])));
}

const starts = compare(NEW_HOMES, firstAndLater);
const rows = [
  ["The binary, MB", ...programs.map((program) => (statSync(program).size / 1e6).toFixed(1))],
  ["The first hook in a new home, ms", ...starts.map(({ first }) => first.toFixed(1))],
  ["That ÷ a later one", ...starts.map(({ first, later }) => (first / later).toFixed(1))],
];
for (const gapLength of GAP_LENGTHS) {
  const home = mkdtempSync(join(folder, "home-"));
  const megabytes = writeLogs(corpus, home, gapLength).bytes / 1e6;
  const runs = compare(ROUNDS, (program) => learnTwice(program, home));
  rows.push(
    [`The first learn --all of ${megabytes.toFixed(0)} MB, MB/s`, ...runs.map(({ first }) => ((megabytes / first) * 1000).toFixed(1))],
    ["Its memory, MB", ...runs.map((run) => run.megabytes.toFixed(0))],
    ["The second ÷ the first", ...runs.map(({ first, again }) => `${((100 * again) / first).toFixed(1)}%`)],
  );
}
printTable(["", "This build", ...(release ? ["The release"] : [])], rows);
