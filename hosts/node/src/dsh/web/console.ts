import { setTimeout as sleep } from "node:timers/promises";
import { PawlError } from "../../binding/error.js";
import { Pawl } from "../../binding/pawl.js";
import type { ConsoleRequest } from "../../binding/protocol.js";
import { NEEDS_SYNC, SUMMED } from "../../generated/constants.js";
import { syncLibrary } from "../../library/sync.js";
import { storeAddress } from "../../machine/environment.js";
import { changeFiles } from "../../plugin/jobs.js";
import { SqliteStore } from "../../store/sqlite.js";

/** Waiting for the lock stops every session of this DSH. */
const LOCK_WAIT_MS = 250;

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

/** The console for the page, with the work on files that the component leaves to its host. */
export class PageConsole {
  readonly #pawl = new Pawl({ store: new SqliteStore(storeAddress(), LOCK_WAIT_MS) });

  query(request: ConsoleRequest): unknown {
    this.#catchUp(request);
    return this.#pawl.query(request);
  }

  async command(request: ConsoleRequest): Promise<unknown> {
    this.#catchUp(request);
    let answer = this.#pawl.command(request);
    while (answer.more) {
      await sleep(BATCH_PAUSE_MS);
      answer = summed(answer, this.#pawl.command(request));
    }
    if (answer.work) this.#doFileJobs();
    return answer;
  }

  close(): void {
    this.#pawl.close();
  }

  /** Picks up edits by hand. A sync is put off while file jobs wait, so those come first. */
  #catchUp(request: ConsoleRequest): void {
    if (!needsSync(request)) return;
    this.#doFileJobs();
    if (syncLibrary(this.#pawl)) this.#doFileJobs();
  }

  #doFileJobs(): void {
    for (let job = this.#pawl.nextJob({ files: true }); job?.type === "files"; job = this.#pawl.nextJob({ files: true })) {
      const result = changeFiles(job.ops);
      this.#pawl.completeJob({ id: job.id, ...result });
      if (result.error) throw new PawlError("files", `the library's files could not be changed: ${result.error}`);
    }
  }
}
