// Writers in three languages, and the checks that a store must pass after them, however they ended.
// `env` goes to every process, so its `PAWL_STORE` chooses the store.

import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { EventEmitter } from "node:events";
import { createInterface } from "node:readline";
import { driver } from "./hosts.mjs";
import { fixtures, readLines } from "./recordings.mjs";
import { built, jsonLines } from "./sandbox.mjs";

export const LANGUAGES = ["rust", "node", "python"];

/** Reading a store of the long run takes a while. */
const CHECK_LIMIT_MS = 1_800_000;

const MODELS = fixtures("turns/*.jsonl").flatMap(readLines).slice(0, 4);

/** A number from 0 to 1 that depends on its arguments alone. */
export const seeded = (...seed) => createHash("sha256").update(JSON.stringify(seed)).digest().readUInt32BE() / 2 ** 32;

/** Turns that are all worth storing, with ids that start with `name`. Keep a project under its cap of 10,000. */
export const makeTurns = (name, count, workspace = "shop") =>
  Array.from({ length: count }, (_, number) => {
    const model = MODELS[number % MODELS.length];
    return { ...model, id: `${name}-${number}`, workspace, task: `${model.task}, for customer ${name}x${number}` };
  });

/**
 * Starts a process that learns `turns`, then waits for more until `child.stdin` is ended. `wrap` may change its
 * command line. Returns `{ child, done, stored, errors, reports }`: `stored` grows with each `{ id, experience }` that it
 * reports, `errors` with each `{ kind, message }` of a binding, and `reports` emits `line` after either.
 * The command ends at its first error, which is then in `done`'s `stderr`.
 */
export function startWriter(box, language, turns, { env, wrap = (...line) => line } = {}) {
  const isCommand = language === "rust";
  const { child, done } = box.start(...wrap(...(isCommand ? [built("pawl"), ["learn", "--json", "-"]] : driver(language))), { env });
  const writer = { child, done, stored: [], errors: [], reports: new EventEmitter() };
  createInterface({ input: child.stdout }).on("line", (line) => {
    // A kill may cut the last line short.
    if (!line.endsWith("}")) return;
    const { ok, err } = isCommand ? { ok: JSON.parse(line) } : JSON.parse(line);
    if (err) writer.errors.push(err);
    else if (ok.stored) writer.stored.push({ id: ok.id, experience: ok.experience });
    writer.reports.emit("line");
  });
  child.stdin.write(turns.map((input) => `${JSON.stringify(isCommand ? input : { action: "learn", input })}\n`).join(""));
  return writer;
}

/** Runs a writer to its end. Returns `{ stored, errors, code, stderr }`. */
export async function write(...args) {
  const { child, done, stored, errors } = startWriter(...args);
  child.stdin.end();
  return { stored, errors, ...(await done) };
}

/**
 * Asserts that every turn in `stored` is in the export, that no turn is there in part, and that the index agrees with
 * the records. Returns how many turns the store holds, which is more if writers died between a commit and its report.
 */
export async function assertDurable(box, stored, env) {
  assert.ok(stored.length > 0, "no turn was reported as stored");
  const options = { env, timeout: CHECK_LIMIT_MS };
  const items = jsonLines(await box.succeed(built("pawl"), ["export"], options));
  const ofType = (type) => items.filter((item) => item.type === type);
  const holders = new Map(ofType("experience").flatMap(({ id, sources }) => sources.map((turn) => [turn, id])));
  const lost = stored.filter(({ id, experience }) => holders.get(id) !== experience);
  assert.deepEqual(lost, [], "turns that were reported as stored are missing");
  const logged = new Map(ofType("turn").map(({ id, experience }) => [id, experience]));
  assert.deepEqual(logged, holders, "the log of turns and the experiences disagree");

  const { stdout, stderr } = await box.run(built("pawl"), ["doctor", "--json"], options);
  const findings = jsonLines(stdout).filter(({ check }) => check === "store");
  assert.ok(findings.length > 0 && findings.every(({ status, detail }) => status === "ok" && /is sound/.test(detail)), stdout + stderr);
  return holders.size;
}
