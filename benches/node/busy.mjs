// Sessions beside a large `pawl learn`, and what a call writes to the store. Usage: busy.mjs [CORPUS]

import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, readdirSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { promisify } from "node:util";
import { importPacked } from "../../tests/e2e/support/package.mjs";
import { ROOT } from "../../tests/e2e/support/sandbox.mjs";
import { historyTurns } from "./corpus.mjs";
import { makeTurn, writeTurns } from "./invented-turns.mjs";
import { percentile, printTable } from "./table.mjs";

const PROGRAM = join(ROOT, "dist/pawl");
const SESSIONS = 16;
const TURNS = 5;
const BULK_TURNS = 200_000;
const LOOK_EVERY_MS = 20;

const [corpus = join(ROOT, "../shared/corpus")] = process.argv.slice(2);
const folder = realpathSync(mkdtempSync(join(tmpdir(), "pawl-bench-")));
process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
const work = join(folder, "work");
mkdirSync(work);

/** @typedef {{ env: { HOME: string, PAWL_HOME: string }, times: number[], faults: number, kept: Set<string> }} Trial */

/**
 * @param {Trial} trial
 * @param {string[]} args
 */
function pawl(trial, args, input = "") {
  const running = promisify(execFile)(PROGRAM, args, { env: trial.env, cwd: work, maxBuffer: 1 << 30 });
  running.child.stdin?.end(input);
  return running;
}

/**
 * Sends one turn through Claude Code's hooks.
 * @param {Trial} trial
 * @param {{ session_id: string, prompt_id: string, agent_id?: string }} ids
 * @param {number} number Chooses the invented turn.
 */
async function playTurn(trial, ids, number) {
  const { task, steps, final } = makeTurn(number);
  const events = [{ hook_event_name: "UserPromptSubmit", prompt: task }];
  for (const [index, { tool, input, ok, output }] of steps.entries()) {
    const call = {
      tool_name: tool,
      tool_input: tool === "Bash" ? { command: input } : JSON.parse(input),
      tool_use_id: `${number}-${index}`,
    };
    const result = ok
      ? { hook_event_name: "PostToolUse", tool_response: output }
      : { hook_event_name: "PostToolUseFailure", error: output };
    events.push({ hook_event_name: "PreToolUse", ...call }, { ...result, ...call });
  }
  events.push({ hook_event_name: ids.agent_id ? "SubagentStop" : "Stop", last_assistant_message: final });
  for (const event of events) {
    const start = performance.now();
    const { stderr } = await pawl(trial, ["hook", "claude-code"], JSON.stringify({ ...ids, cwd: work, ...event }));
    trial.times.push(performance.now() - start);
    trial.faults += Number(stderr !== "");
  }
}

/**
 * @param {Trial} trial
 * @param {number} session
 */
async function playSession(trial, session) {
  for (let turn = 0; turn < TURNS; turn++) {
    const ids = { session_id: `session-${session}`, prompt_id: `prompt-${session}-${turn}` };
    const number = 2 * (session * TURNS + turn);
    await Promise.all([playTurn(trial, ids, number), playTurn(trial, { ...ids, agent_id: `agent-${turn}` }, number + 1)]);
  }
}

/** @param {Trial} trial */
function noteKeptEvents(trial) {
  const pending = join(trial.env.PAWL_HOME, "pending");
  try {
    const paths = readdirSync(pending, { recursive: true, encoding: "utf8" });
    for (const path of paths.filter((path) => path.endsWith(".json"))) trial.kept.add(basename(path));
  } catch (error) {
    // Hooks remove a folder once they have caught up with it.
    if (error.code !== "ENOENT") throw error;
  }
}

/** @param {boolean} isBusy */
async function runTrial(isBusy) {
  const trial = { env: { HOME: folder, PAWL_HOME: join(folder, `pawl-${isBusy}`) }, times: [], faults: 0, kept: new Set() };
  await pawl(trial, ["stats"]);
  const learn = isBusy ? spawn(PROGRAM, ["learn", join(folder, "bulk.jsonl")], { env: trial.env, stdio: "ignore" }) : undefined;
  const looking = setInterval(() => noteKeptEvents(trial), LOOK_EVERY_MS);
  await Promise.all(Array.from({ length: SESSIONS }, (_, session) => playSession(trial, session)));
  clearInterval(looking);
  if (learn) {
    assert.equal(learn.exitCode, null, "`pawl learn` must outlast the sessions");
    learn.kill();
    await once(learn, "exit");
  }
  const { stdout } = await pawl(trial, ["export", "--project"]);
  const items = stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const turns = items.filter(({ type }) => type === "turn").map(({ id, outcome }) => JSON.stringify([id, outcome]));
  return { ...trial, turns };
}

async function besideLearn() {
  writeTurns(join(folder, "bulk.jsonl"), BULK_TURNS, "bulk");
  const [quiet, busy] = [await runTrial(false), await runTrial(true)];
  const row = (title, { times, faults, kept, turns }) => {
    const same = turns.filter((turn) => quiet.turns.includes(turn));
    const waits = [0.5, 0.99].map((share) => percentile(times, share).toFixed(0));
    return [title, times.length, kept.size, faults, turns.length, same.length, ...waits];
  };
  console.log(`${SESSIONS} sessions of ${TURNS} turns, each turn beside a sub-agent's, with no pause between hooks.\n`);
  const head = ["Sessions run", "Hooks", "Seen waiting in a file", "Faults", "Turns", "The same as alone", "Median ms", "99th percentile"];
  printTable(head, [row("Alone", quiet), row("Beside `pawl learn`", busy)]);
}

async function bytesOfCalls() {
  if (!existsSync(join(corpus, "histories"))) return console.log(`No corpus at ${corpus}: a call's writes are skipped.`);
  const { MemoryStore, Pawl } = await importPacked();
  class CountingStore extends MemoryStore {
    written = 0;
    write(changes) {
      for (const { key, value } of changes) this.written += key.length + (value?.length ?? 0);
      super.write(changes);
    }
  }
  const calls = [];
  for (const turns of Map.groupBy(historyTurns(corpus), (turn) => turn.session).values()) {
    const store = new CountingStore();
    const component = new Pawl({ store });
    const { session, harness, workspace } = turns[0];
    const send = (event) => component.handle({ harness, session, project: { name: workspace }, ...event });
    let position = 0;
    for (const { id, task, steps, final, end } of turns) {
      send({ type: "prompt", turn: id, text: task });
      for (const { tool, input, ok, output } of steps) {
        store.written = 0;
        send({ type: "tool-call", tool, input });
        send({ type: "tool-result", tool, input, ok, output });
        calls.push({ position: ++position, written: store.written, size: Buffer.byteLength(input + output) });
      }
      send({ type: "turn-end", answer: final, end });
    }
  }
  const row = (title, some) => {
    const [sizes, written] = [some.map((call) => call.size), some.map((call) => call.written)];
    return [title, some.length, percentile(sizes, 0.5), percentile(written, 0.5), percentile(written, 0.99), Math.max(...written)];
  };
  const { early, late } = Object.groupBy(calls, ({ position }) => (position <= 100 ? "early" : "late"));
  console.log("Bytes of keys and values that the two events of a call write, over the histories.\n");
  const head = ["Calls of a session", "Calls", "Median size of the call", "Median written", "99th percentile", "Most"];
  printTable(head, [row("The first 100", early), row("Later ones", late)]);
}

await besideLearn();
await bytesOfCalls();
