// Carries out the rebuild that a `work` effect asks for, beside the agent's work.

import { rmSync } from "node:fs";
import { setImmediate as nextTick, setTimeout as sleep } from "node:timers/promises";
import { isBusy } from "../binding/error.js";
import { Pawl } from "../binding/pawl.js";
import type { Project } from "../binding/protocol.js";
import { isServer, storeAddress } from "../machine/environment.js";
import { recordFault } from "../machine/faults.js";
import { backUp } from "../store/backups.js";
import { SqliteStore } from "../store/sqlite.js";
import { installedCommand, startWorker } from "./backend.js";

/** A batch holds this thread and the store's lock. The pause leaves both to the agent. */
const BATCH_PAUSE_MS = 100;

/** The sessions of one process take turns, so that they do not all back the store up at once. */
let isAnyRunning = false;

/** Returns whether there is more to do. */
function sendBatch(pawl: Pawl, project: Project | undefined): boolean {
  try {
    return pawl.command({ op: "store.rebuild", project }).more;
  } catch (error) {
    if (isBusy(error)) return true;
    throw error;
  }
}

/** The backup stays only if a batch fails: the store is sound between batches. */
async function rebuild(project: Project | undefined, signal: AbortSignal): Promise<void> {
  const backup = await backUp(storeAddress());
  // It never waits for the lock, since the agent would wait with it.
  const pawl = new Pawl({ store: new SqliteStore(storeAddress(), 0) });
  try {
    while (!signal.aborted && sendBatch(pawl, project)) await sleep(BATCH_PAUSE_MS);
  } finally {
    pawl.close();
  }
  rmSync(backup, { force: true });
}

/** One session's rebuild. What it leaves undone is asked for again when the next session starts. */
export class Rebuilder {
  readonly #harness: string;
  readonly #stopped = new AbortController();
  #queue = Promise.resolve();

  constructor(harness: string) {
    this.#harness = harness;
  }

  start(project: Project | undefined): void {
    // A team's store is rebuilt only when asked, since nobody here can back it up.
    if (isServer(storeAddress())) return;
    this.#queue = this.#queue.then(() => this.#work(project)).catch((error) => recordFault(this.#harness, error));
  }

  /** Ends it after the current batch. */
  stop(): Promise<void> {
    this.#stopped.abort();
    return this.#queue;
  }

  async #work(project: Project | undefined): Promise<void> {
    await nextTick();
    const program = installedCommand();
    if (program) return startWorker(program, (error) => recordFault(this.#harness, error), ["--no-wait"]);
    if (isAnyRunning || this.#stopped.signal.aborted) return;
    isAnyRunning = true;
    try {
      await rebuild(project, this.#stopped.signal);
    } finally {
      isAnyRunning = false;
    }
  }
}
