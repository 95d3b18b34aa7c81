import { setImmediate as nextTick, setTimeout as sleep } from "node:timers/promises";
import { isBusy, messageOf, PawlError } from "../../binding/error.js";
import { Pawl } from "../../binding/pawl.js";
import type { ConsoleRequest, JobResult } from "../../binding/protocol.js";
import { NEEDS_SYNC, SUMMED } from "../../generated/constants.js";
import { syncLibrary } from "../../library/sync.js";
import { storeAddress } from "../../machine/environment.js";
import { tolerate } from "../../machine/faults.js";
import { noteHeldBack } from "../../machine/held-back.js";
import { CatchUp } from "../../pending/catch-up.js";
import { PendingFiles } from "../../pending/files.js";
import { changeFiles } from "../../plugin/jobs.js";
import { storeAt } from "../../store/open.js";
import type { Store } from "../../store/store.js";
import { BRIEF_WAIT_MS, whenFree } from "../../store/waiting.js";
import { HARNESS } from "../conversation.js";

/** For a query, whose wait stops every session of this DSH, and for a command with `"wait": false`. */
const SHORT_WAIT_MS = 250;

/** For other commands, and for the rest of one that has begun. The sessions go on meanwhile. */
const LONG_WAIT_MS = 30_000;

/** Leaves the lock to others between the batches of a command. */
const BATCH_PAUSE_MS = 10;

type Answer = Record<string, unknown>;

function needsSync({ op, command }: ConsoleRequest): boolean {
  const previewed = command as Partial<ConsoleRequest> | null | undefined;
  return NEEDS_SYNC.includes(op === "preview" ? (previewed?.op ?? op) : op);
}

/** A batch's answer, with the counts of the batches before it added in. */
function summed(earlier: Answer, batch: Answer): Answer {
  const total = { ...batch };
  for (const count of SUMMED) {
    const [before, now] = [earlier[count], batch[count]];
    if (typeof before === "number" && typeof now === "number") total[count] = before + now;
  }
  return total;
}

/** Leaves the purge to the console, so that `busy` from a batch always means that the batch was not applied. */
const withoutPurge = (store: Store): Store => ({
  getMany: (keys) => store.getMany(keys),
  scan: (prefix, after, limit) => store.scan(prefix, after, limit),
  write: (changes) => store.write(changes),
  begin: (access) => store.begin(access),
  commit: () => store.commit(),
  rollback: () => store.rollback(),
  retryAfter: (conflicts) => store.retryAfter?.(conflicts),
  purge() {},
  close: () => store.close(),
});

/** The console for the page, with the work on files that the component leaves to its host. */
export class PageConsole {
  readonly #store = storeAt(storeAddress(), BRIEF_WAIT_MS);
  readonly #pawl = new Pawl({ store: withoutPurge(this.#store) });
  readonly #pending = new PendingFiles();
  readonly #closed = new AbortController();
  readonly #onWork: () => void;
  /** The result of a file job that was done, until the store has taken it. */
  #unreported: JobResult | undefined;

  /** `onWork` is called when a kept event leaves jobs waiting. */
  constructor(onWork = () => {}) {
    this.#onWork = onWork;
  }

  query(request: ConsoleRequest): unknown {
    this.#store.lockWaitMs = SHORT_WAIT_MS;
    try {
      this.#sync(request);
      return this.#pawl.query(request);
    } finally {
      this.#store.lockWaitMs = BRIEF_WAIT_MS;
    }
  }

  /** If it fails as `busy`, the command has changed nothing. */
  async command({ wait, ...request }: ConsoleRequest): Promise<unknown> {
    const waitMs = wait === false ? SHORT_WAIT_MS : LONG_WAIT_MS;
    await this.#handleKept(waitMs);
    const first = await this.#whenFree(waitMs, () => {
      this.#sync(request);
      return this.#pawl.command(request);
    });
    try {
      return await this.#finish(request, first);
    } catch (error) {
      throw isBusy(error) ? new PawlError("store", `the command was begun and could not be finished: ${messageOf(error)}`) : error;
    }
  }

  close(): void {
    this.#closed.abort();
    this.#pawl.close();
  }

  /** Forgetting must reach these too. */
  async #handleKept(waitMs: number): Promise<void> {
    const catchUp = new CatchUp(HARNESS, this.#pawl, this.#pending);
    for (const name of this.#pending.all()) {
      const work = await this.#whenFree(waitMs, () => catchUp.handle(name));
      if (work.length > 0) this.#onWork();
      await nextTick();
    }
  }

  async #finish(request: ConsoleRequest, first: Answer): Promise<Answer> {
    let answer = first;
    while (answer.more) {
      await sleep(BATCH_PAUSE_MS);
      answer = summed(answer, await this.#whenFree(LONG_WAIT_MS, () => this.#pawl.command(request)));
    }
    // The command may have changed a setting.
    tolerate(HARNESS, () => noteHeldBack(this.#pawl.plan({ harness: HARNESS, session: "" })));
    if (answer.erased) await this.#whenFree(LONG_WAIT_MS, () => this.#store.purge());
    if (answer.work) await this.#whenFree(LONG_WAIT_MS, () => this.#doFileJobs());
    return answer;
  }

  #whenFree<T>(waitMs: number, action: () => T): Promise<T> {
    return whenFree(action, waitMs, this.#closed.signal);
  }

  /** Picks up edits by hand. A sync is put off while file jobs wait, so those come first. */
  #sync(request: ConsoleRequest): void {
    if (!needsSync(request)) return;
    this.#doFileJobs();
    if (syncLibrary(this.#pawl)) this.#doFileJobs();
  }

  #doFileJobs(): void {
    this.#report();
    for (let job = this.#pawl.nextJob({ files: true }); job?.type === "files"; job = this.#pawl.nextJob({ files: true })) {
      this.#unreported = { id: job.id, ...changeFiles(job.ops, job.places) };
      this.#report();
    }
  }

  /** If the store is busy, the result stays for the next try: the job is leased, and would not be handed out again. */
  #report(): void {
    const result = this.#unreported;
    if (!result) return;
    try {
      this.#unreported = undefined;
      this.#pawl.completeJob(result);
    } catch (error) {
      if (isBusy(error)) this.#unreported = result;
      throw error;
    }
    if (result.error) throw new PawlError("files", `the library's files could not be changed: ${result.error}`);
  }
}
