import { setImmediate as nextTick, setTimeout as sleep } from "node:timers/promises";
import { isBusy, messageOf } from "../binding/error.js";
import type { Pawl } from "../binding/pawl.js";
import type { FileOp, JobResult, ModelJob, SkillPlaces } from "../binding/protocol.js";
import { applyChange } from "../library/changes.js";
import { syncLibrary } from "../library/sync.js";
import { recordFault, tolerate } from "../machine/faults.js";
import { whenFree } from "../store/waiting.js";
import { type Backend, chosenBackend, startWorker } from "./backend.js";

export type ModelReply = Omit<JobResult, "id">;

/**
 * One call of a harness's model, without tools and at its lowest effort. On `signal` it gives the text so far.
 * It gives nothing if the harness is exiting and has unloaded the model, which is no outage.
 */
export type AskModel = (job: ModelJob, signal: AbortSignal) => Promise<ModelReply | undefined>;

export interface JobHost {
  /** The harness's model, once the session has one. */
  model(): AskModel | undefined;
  notify(text: string): void;
}

/** Short, since a harness that is exiting waits for its jobs. Those that are not taken stay in the store. */
const TAKING_WAIT_MS = 250;

/** A reply has been paid for, so it waits longer for a locked store. */
const COMPLETION_WAIT_MS = 5000;

export function changeFiles(changes: FileOp[], places?: Record<string, SkillPlaces>): ModelReply {
  try {
    for (const change of changes) applyChange(change, places);
    return {};
  } catch (error) {
    return { error: messageOf(error) };
  }
}

/** Does a session's waiting jobs, one at a time, beside the agent's work. */
export class JobRunner {
  readonly #harness: string;
  readonly #pawl: Pawl;
  readonly #host: JobHost;
  readonly #stopped = new AbortController();
  #queue = Promise.resolve();
  #isQueued = false;
  /** Whether the last run came before the harness had a model for the session. */
  #lackedModel = false;

  constructor(harness: string, pawl: Pawl, host: JobHost) {
    this.#harness = harness;
    this.#pawl = pawl;
    this.#host = host;
  }

  /** A choice that cannot be read may have been `none`, so it counts as that. */
  get backend(): Backend {
    return tolerate(this.#harness, chosenBackend) ?? { kind: "none" };
  }

  wake(): void {
    if (this.#isQueued) return;
    this.#isQueued = true;
    this.#queue = this.#queue.then(() => this.#work()).catch((error) => recordFault(this.#harness, error));
  }

  wakeIfModelWasLacking(): void {
    if (this.#lackedModel) this.wake();
  }

  /** Lets the jobs go on for `graceMs` at most. One that is cut short is handed out again when its lease ends. */
  async stop(graceMs: number): Promise<void> {
    await Promise.race([this.#queue, sleep(graceMs, undefined, { signal: this.#stopped.signal })]);
    this.#stopped.abort();
  }

  async #work(): Promise<void> {
    await nextTick();
    this.#isQueued = false;
    const { signal } = this.#stopped;
    if (signal.aborted) return;
    const { backend } = this;
    if (backend.kind === "command") startWorker(backend.program, (error) => recordFault(this.#harness, error));
    const ask = backend.kind === "harness" ? this.#host.model() : undefined;
    this.#lackedModel = backend.kind === "harness" && !ask;
    const files = await this.#sync();
    do {
      const worker = { model: ask !== undefined, harness: this.#harness, files };
      const job = await whenFree(() => this.#pawl.nextJob(worker), TAKING_WAIT_MS, signal);
      if (!job) return;
      const result = job.type === "files" ? changeFiles(job.ops, job.places) : ask && (await this.#callModel(job, ask));
      if (signal.aborted || (job.type === "model" && !result)) return;
      await whenFree(() => this.#pawl.completeJob({ id: job.id, ...result }), COMPLETION_WAIT_MS, signal);
      await nextTick();
    } while (!signal.aborted);
  }

  /** Returns whether the library could be read. One that cannot is left as it is, and must not hold up lessons. */
  async #sync(): Promise<boolean> {
    try {
      await whenFree(() => syncLibrary(this.#pawl), TAKING_WAIT_MS, this.#stopped.signal);
      return true;
    } catch (error) {
      if (isBusy(error)) throw error;
      recordFault(this.#harness, error);
      return false;
    }
  }

  async #callModel(job: ModelJob, ask: AskModel): Promise<ModelReply | undefined> {
    if (job.notice) this.#host.notify(job.notice);
    const timeout = AbortSignal.timeout(job.timeoutMs);
    const reply = await ask(job, AbortSignal.any([timeout, this.#stopped.signal])).catch((error) => ({ error: messageOf(error) }));
    return timeout.aborted ? { ...reply, error: `the model took more than ${job.timeoutMs} ms` } : reply;
  }
}
