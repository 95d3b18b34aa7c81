import { isBusy } from "../binding/error.js";
import { Pawl } from "../binding/pawl.js";
import type { Effect, ModelRequest, Plan, SessionEvent, Settings } from "../binding/protocol.js";
import { storeAddress } from "../machine/environment.js";
import { recordFault, tolerate } from "../machine/faults.js";
import { MemoryStore } from "../store/memory.js";
import { SqliteStore } from "../store/sqlite.js";
import { Backlog } from "./backlog.js";

/** An agent is waiting. */
const LOCK_WAIT_MS = 250;
const CATCH_UP_MS = 1000;

/** A session's way to the component. `handle` and `plan` never throw, and keep the guard working without the store. */
export class Link {
  readonly pawl: Pawl;
  readonly #store = new SqliteStore(storeAddress(), LOCK_WAIT_MS);
  readonly #storeless = new Pawl({ store: new MemoryStore() });
  readonly #backlog = new Backlog();
  readonly #host: string;
  readonly #onWork: () => void;
  #timer: NodeJS.Timeout | undefined;
  /** The last plan's. They hold the user's modes, which the store in memory does not know. */
  #guardSettings: Settings = {};

  /** `onWork` is called when an event that was delivered late leaves jobs waiting. */
  constructor(host: string, onWork: () => void) {
    this.pawl = new Pawl({ store: this.#store });
    this.#host = host;
    this.#onWork = onWork;
  }

  handle(event: SessionEvent): Effect[] {
    const at = Date.now();
    try {
      // The agent has waited for this lock once already. The last event is the last chance, though.
      this.#catchUp(event.type === "end" ? LOCK_WAIT_MS : 0);
      return this.pawl.handle(event, at);
    } catch (error) {
      recordFault(this.#host, error);
      if (isBusy(error)) this.#postpone(event, at);
    }
    if (event.type !== "cut" && event.type !== "switch") return [];
    return tolerate(this.#host, () => this.#storeless.handle({ ...event, settings: this.#guardSettings }, at)) ?? [];
  }

  plan(request: ModelRequest): Plan {
    const ask = (pawl: Pawl) => tolerate(this.#host, () => pawl.plan(request));
    const plan = ask(this.pawl) ?? ask(this.#storeless) ?? { watch: null };
    this.#guardSettings = plan.watch ?? {};
    return plan;
  }

  close(): void {
    clearTimeout(this.#timer);
    if (!this.#backlog.isEmpty) recordFault(this.#host, "a session closed while the store was locked, so its last events were not learned");
    tolerate(this.#host, () => this.pawl.close());
    this.#storeless.close();
  }

  #postpone(event: SessionEvent, at: number): void {
    if (!this.#backlog.add(event, at)) recordFault(this.#host, "the store stayed locked for so long that events were dropped");
    this.#catchUpLater();
  }

  #catchUpLater(): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      try {
        this.#catchUp(0);
      } catch {
        this.#catchUpLater();
      }
    }, CATCH_UP_MS).unref();
  }

  /** Throws while the store is still locked. */
  #catchUp(waitMs: number): void {
    this.#store.lockWaitMs = waitMs;
    try {
      this.#backlog.drain((event, at) => {
        try {
          if (this.pawl.handle(event, at).some((effect) => effect.type === "work")) this.#onWork();
        } catch (error) {
          if (isBusy(error)) throw error;
          recordFault(this.#host, error);
        }
      });
    } finally {
      this.#store.lockWaitMs = LOCK_WAIT_MS;
    }
  }
}
