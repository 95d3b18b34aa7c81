// Finds what an event comes to without the write lock, and keeps it for later.

import { Pawl } from "../binding/pawl.js";
import type { Caller, Effect, SessionEvent } from "../binding/protocol.js";
import { tolerate } from "../machine/faults.js";
import { MemoryStore } from "../store/memory.js";
import { newEventId, type PendingFiles } from "./files.js";

/** A rehearsal goes through all of the earlier events again, while the agent waits. */
const MOST_EARLIER_EVENTS = 300;
const MOST_EARLIER_BYTES = 16 << 20;

/** For an event whose effects are dropped: nothing may be credited that the agent was not given. */
const NO_INJECTION = { "memory.recall.enabled": false, "memory.hints": false };

/** Rehearses one session's events. */
export class Rehearser {
  readonly #caller: Caller;
  readonly #pawl: Pawl;
  readonly #files: PendingFiles;
  readonly #empty = new Pawl({ store: new MemoryStore() });

  constructor(caller: Caller, pawl: Pawl, files: PendingFiles) {
    this.#caller = caller;
    this.#pawl = pawl;
    this.#files = files;
  }

  /** The session's kept events, or nothing if they are too many to go through. */
  earlier(): SessionEvent[] | undefined {
    const names = this.#files.of(this.#caller);
    if (names.length > MOST_EARLIER_EVENTS) return undefined;
    if (names.reduce((sum, name) => sum + this.#files.bytes(name), 0) > MOST_EARLIER_BYTES) return undefined;
    return names.flatMap((name) => this.#tolerate(() => this.#files.read(name)) ?? []);
  }

  /** Keeps the event. Returns its effects, or nothing if they could not be worked out from the store and the earlier events. */
  keep(event: SessionEvent, at: number, library?: Record<string, unknown>): Effect[] | undefined {
    const id = newEventId(at);
    const ask = (pawl: Pawl, request: { event: SessionEvent; earlier?: SessionEvent[] }) =>
      this.#tolerate(() => pawl.query({ op: "session.rehearse", id, library, ...request }, at));

    const earlier = this.#tolerate(() => this.earlier());
    const whole = earlier && ask(this.#pawl, { event, earlier });
    const alone = { event: { ...event, settings: { ...event.settings, ...NO_INJECTION } } };
    // Even an empty store learns from the earlier events which words are private.
    const keep = (whole ?? ask(this.#pawl, alone) ?? ask(this.#empty, { ...alone, earlier }))?.keep;
    if (keep) this.#tolerate(() => this.#files.add(this.#caller, id, keep));
    return whole?.effects;
  }

  close(): void {
    this.#empty.close();
  }

  #tolerate<T>(action: () => T): T | undefined {
    return tolerate(this.#caller.harness, action);
  }
}
