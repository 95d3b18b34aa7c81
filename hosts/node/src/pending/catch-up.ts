// Gives kept events to the component.

import { isBusy, messageOf, PawlError } from "../binding/error.js";
import type { Pawl } from "../binding/pawl.js";
import type { WorkEffect } from "../binding/protocol.js";
import { recordFault } from "../machine/faults.js";
import { type PendingFiles, sessionOf } from "./files.js";

/** One pass over kept events, which are given to it oldest first. */
export class CatchUp {
  readonly #host: string;
  readonly #pawl: Pawl;
  readonly #files: PendingFiles;
  /** Sessions with an event that failed. Their later events stay behind it. */
  readonly #stalled = new Set<string>();

  constructor(host: string, pawl: Pawl, files: PendingFiles) {
    this.#host = host;
    this.#pawl = pawl;
    this.#files = files;
  }

  /** Handles a file and deletes it. Returns the effects that still matter. It throws if the store is busy, and records other faults. */
  handle(name: string): WorkEffect[] {
    if (this.#stalled.has(sessionOf(name))) return [];
    try {
      const event = this.#files.read(name);
      const effects = event ? this.#pawl.handle(event) : [];
      this.#files.remove(name);
      return effects.filter((effect) => effect.type === "work");
    } catch (error) {
      if (isBusy(error)) throw error;
      if (error instanceof PawlError && error.kind === "invalid") {
        recordFault(this.#host, `the kept event ${name} was deleted: ${messageOf(error)}`);
        this.#files.remove(name);
      } else {
        recordFault(this.#host, error);
        this.#stalled.add(sessionOf(name));
      }
      return [];
    }
  }
}
