// The Node package behind the line protocol of `../hosts.mjs`. Its argument is the package's folder.

import { join } from "node:path";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";

const binding = await import(pathToFileURL(join(process.argv[2], "lib/index.js")));
const { MemoryStore, Pawl, PawlError, PostgresStore, projectAt, projectOf, replay, SqliteStore } = binding;
let pawl = new Pawl();
let store;
/** How many more of the store's calls succeed before one fails. */
let countdown = -1;

function openStore({ address, waitMs }) {
  if (address === ":memory:") store = new MemoryStore();
  else store = address.startsWith("postgres:") ? new PostgresStore(address, waitMs) : new SqliteStore(address, waitMs);
  for (const name of ["begin", "getMany", "scan", "write", "commit"]) {
    const call = store[name].bind(store);
    store[name] = (...args) => {
      if (countdown-- === 0) throw new PawlError("store", "the disk is full");
      return call(...args);
    };
  }
  pawl.close();
  pawl = new Pawl({ store });
}

const hex = (value) => value && Buffer.from(value).toString("hex");

const STORE_ACTIONS = {
  open: openStore,
  "fail-after"(calls) {
    const left = countdown;
    countdown = calls;
    return left;
  },
  begin: (access) => store.begin(access),
  commit: () => store.commit(),
  rollback: () => store.rollback(),
  get: (keys) => store.getMany(keys).map(hex),
  list: ([prefix, after, limit]) => store.scan(prefix, after ?? undefined, limit).map(({ key, value }) => [key, hex(value)]),
  write: (changes) => store.write(changes.map(([key, value]) => ({ key, value: value === null ? undefined : Buffer.from(value, "hex") }))),
};

const ACTIONS = {
  ...STORE_ACTIONS,
  learn({ workspace, final, ...turn }, now) {
    const evaluation = pawl.evaluateTurn({ ...turn, project: projectOf(workspace), answer: final }, now);
    return { ...evaluation, stored: evaluation.experience !== undefined };
  },
  scan({ channel, deltas, settings }) {
    const watch = pawl.watch(settings);
    let verdict;
    for (const delta of deltas) verdict ??= watch.feed(channel, delta);
    verdict ??= watch.flush();
    watch.close();
    return verdict;
  },
  recall: (query, now) => pawl.selectExperiences(query, now),
  handle: (event, now) => pawl.handle(event, now),
  plan: (request, now) => pawl.plan(request, now),
  "next-job": (worker, now) => pawl.nextJob(worker, now),
  "complete-job": (result, now) => pawl.completeJob(result, now),
  query: (request, now) => pawl.query(request, now),
  command: (request, now) => pawl.command(request, now),
  project: projectAt,
  workspace: projectOf,
  replay,
};

for await (const line of createInterface({ input: process.stdin })) {
  const { action, input, now } = JSON.parse(line);
  let answer;
  try {
    answer = { ok: await ACTIONS[action](input, now) };
  } catch (error) {
    if (!(error instanceof PawlError)) throw error;
    answer = { err: { kind: error.kind, message: error.message } };
  }
  process.stdout.write(`${JSON.stringify(answer, (_, field) => field ?? null)}\n`);
}
pawl.close();
