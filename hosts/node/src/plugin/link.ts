import { isBusy } from "../binding/error.js";
import { Pawl } from "../binding/pawl.js";
import type { Caller, Effect, ModelRequest, Plan, SessionEvent, Settings, WorkEffect } from "../binding/protocol.js";
import { readLibrary, syncLibrary } from "../library/sync.js";
import { storeAddress } from "../machine/environment.js";
import { recordFault, tolerate } from "../machine/faults.js";
import { isHeldBack, noteHeldBack } from "../machine/held-back.js";
import { CatchUp } from "../pending/catch-up.js";
import { PendingFiles } from "../pending/files.js";
import { Rehearser } from "../pending/rehearsal.js";
import { MemoryStore } from "../store/memory.js";
import { storeAt } from "../store/open.js";
import { BRIEF_WAIT_MS } from "../store/waiting.js";

/** The agent waits for the answer to these, so they wait only briefly for the lock. */
const AWAITED = ["start", "compaction", "prompt", "tool-call", "files-gone"];
const LOCK_WAIT_MS = 250;

/** How long a start spends on the kept events of other sessions. */
const OTHERS_MS = 50;
const CATCH_UP_MS = 1000;

/** A session's way to the component. `handle` and `plan` never throw, lose no event to a lock, and keep the guard working without the store. */
export class Link {
  /** It waits only briefly for the lock. */
  readonly pawl: Pawl;
  readonly #store = storeAt(storeAddress(), BRIEF_WAIT_MS);
  readonly #storeless = new Pawl({ store: new MemoryStore() });
  readonly #files = new PendingFiles();
  readonly #rehearser: Rehearser;
  readonly #caller: Caller;
  readonly #host: string;
  readonly #onWork: (work: WorkEffect) => void;
  #timer: NodeJS.Timeout | undefined;
  /** Whether the start's `library.sync` has yet to get the lock. */
  #needsSync = false;
  /** The last plan's. They hold the user's modes, which the store in memory does not know. */
  #guardSettings: Settings = {};

  /** `onWork` is called when a sync or a kept event leaves work to do. */
  constructor(caller: Caller, onWork: (work: WorkEffect) => void) {
    this.pawl = new Pawl({ store: this.#store });
    this.#rehearser = new Rehearser(caller, this.pawl, this.#files);
    this.#caller = caller;
    this.#host = caller.harness;
    this.#onWork = onWork;
  }

  handle(event: SessionEvent): Effect[] {
    const at = Date.now();
    const isOpening = event.type === "start" && !event.agent;
    // The profile holds USER.md.
    if (isOpening) this.#needsSync = true;
    // The store in memory must know of a switch before it is needed.
    if (event.type === "switch") this.#handleStoreless(event, at);

    const kept = this.#kept();
    const waitMs = AWAITED.includes(event.type) ? BRIEF_WAIT_MS : LOCK_WAIT_MS;
    let effects: Effect[] | undefined;
    try {
      // A session with kept events has waited for this lock already.
      effects = this.#waiting(kept.length > 0 ? 0 : waitMs, () => {
        this.#catchUp(kept);
        if (isOpening) this.#helpOthers();
        return this.pawl.handle(event, at);
      });
    } catch (error) {
      if (isBusy(error)) effects = this.#keep(event, at);
      else recordFault(this.#host, error);
    }
    return effects ?? (event.type === "cut" ? this.#handleStoreless(event, at) : []);
  }

  plan(request: ModelRequest): Plan {
    const stored = tolerate(this.#host, () => this.read((pawl) => pawl.plan(request)));
    if (stored) noteHeldBack(stored);
    const plan = stored ?? tolerate(this.#host, () => (isHeldBack() ? undefined : this.#storeless.plan(request))) ?? { watch: null };
    this.#guardSettings = plan.watch ?? {};
    return plan;
  }

  /** The session's kept events, unless they are too many to go through. */
  earlier(): SessionEvent[] | undefined {
    return this.#rehearser.earlier();
  }

  read<T>(call: (pawl: Pawl) => T): T {
    return this.#waiting(LOCK_WAIT_MS, () => call(this.pawl));
  }

  /** Makes a call that must come after the session's kept events. */
  write<T>(call: (pawl: Pawl) => T): T {
    return this.#waiting(LOCK_WAIT_MS, () => {
      this.#catchUp(this.#kept());
      return call(this.pawl);
    });
  }

  /** What is still kept is left to the next session or command. */
  close(): void {
    clearTimeout(this.#timer);
    tolerate(this.#host, () => this.pawl.close());
    this.#storeless.close();
    this.#rehearser.close();
  }

  #kept(): string[] {
    return tolerate(this.#host, () => this.#files.of(this.#caller)) ?? [];
  }

  #keep(event: SessionEvent, at: number): Effect[] | undefined {
    const makesProfile = event.type === "start" || (event.type === "files-gone" && event.slot === "profile");
    const library = this.#needsSync && makesProfile ? tolerate(this.#host, readLibrary) : undefined;
    this.#catchUpLater();
    return this.#rehearser.keep(event, at, library);
  }

  #handleStoreless(event: SessionEvent, at: number): Effect[] {
    return tolerate(this.#host, () => this.#storeless.handle({ ...event, settings: this.#guardSettings }, at)) ?? [];
  }

  /** Throws while the store is busy. */
  #catchUp(kept: string[]): void {
    if (this.#needsSync) this.#sync();
    const catchUp = new CatchUp(this.#host, this.pawl, this.#files);
    for (const name of kept) {
      for (const work of catchUp.handle(name)) this.#onWork(work);
    }
  }

  #catchUpLater(): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      try {
        this.#catchUp(this.#kept());
      } catch (error) {
        if (isBusy(error)) this.#catchUpLater();
        else recordFault(this.#host, error);
      }
    }, CATCH_UP_MS).unref();
  }

  /** Throws while the store is busy. After any other fault the session goes on with the library as it was last read. */
  #sync(): void {
    try {
      if (syncLibrary(this.pawl)) this.#onWork({ type: "work" });
    } catch (error) {
      if (isBusy(error)) throw error;
      recordFault(this.#host, error);
    }
    this.#needsSync = false;
  }

  /** A session that closed while the store was busy cannot catch up by itself. */
  #helpOthers(): void {
    const deadline = performance.now() + OTHERS_MS;
    const catchUp = new CatchUp(this.#host, this.pawl, this.#files);
    tolerate(this.#host, () => {
      for (const name of this.#files.all()) {
        if (performance.now() >= deadline) return;
        // A rebuild is left to a session of that project.
        if (this.#waiting(0, () => catchUp.handle(name)).length > 0) this.#onWork({ type: "work" });
      }
    });
  }

  #waiting<T>(waitMs: number, action: () => T): T {
    const before = this.#store.lockWaitMs;
    this.#store.lockWaitMs = waitMs;
    try {
      return action();
    } finally {
      this.#store.lockWaitMs = before;
    }
  }
}
