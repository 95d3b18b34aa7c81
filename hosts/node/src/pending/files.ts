// The events that were kept while the store was busy, laid out as `docs/internals/hosting.md` says.

import { createHash } from "node:crypto";
import { readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { PawlError } from "../binding/error.js";
import type { Caller, SessionEvent } from "../binding/protocol.js";
import { inHome, storeName } from "../machine/environment.js";
import { ifPresent, makePrivateFolder, namesIn } from "../machine/files.js";

/** Bounds the disk that a lock which is never freed can cost. */
const MOST_FILES = 20_000;

const HASH_DIGITS = 16;

const shortHash = (text: string) => createHash("sha256").update(text).digest("hex").slice(0, HASH_DIGITS);

const prefixOf = ({ harness, session }: Caller) => `${shortHash(`${harness}\n${session}`)}.`;

/** The part of a file's name that is the same for a whole session. */
export const sessionOf = (name: string): string => name.slice(0, HASH_DIGITS);

const idOf = (name: string) => name.slice(HASH_DIGITS + 1);

let lastMs = 0;
let count = 0;

/** An id that sorts after all that this process has made, even if the clock is set back. */
export function newEventId(now: number): string {
  lastMs = Math.max(lastMs, now);
  count = (count + 1) % 1_000_000;
  return `${String(lastMs).padStart(13, "0")}-${process.pid}-${String(count).padStart(6, "0")}`;
}

/** The kept events of one store. Any process may delete a file at any time, once it has handled it. */
export class PendingFiles {
  readonly #folder = inHome("pending", shortHash(storeName()));

  /** The names of every session's files, oldest first. */
  all(): string[] {
    return this.#names().sort((a, b) => (idOf(a) < idOf(b) ? -1 : 1));
  }

  /** The names of one session's files, oldest first. */
  of(caller: Caller): string[] {
    const prefix = prefixOf(caller);
    return this.#names()
      .filter((name) => name.startsWith(prefix))
      .sort();
  }

  bytes(name: string): number {
    return ifPresent(() => statSync(join(this.#folder, name)).size) ?? 0;
  }

  /** Nothing, if the file is gone. Throws `invalid` if it holds no event. */
  read(name: string): SessionEvent | undefined {
    const text = ifPresent(() => readFileSync(join(this.#folder, name), "utf8"));
    if (text === undefined) return undefined;
    try {
      const event = JSON.parse(text);
      if (typeof event?.type === "string") return event;
    } catch {
      // The parser's message would quote the text.
    }
    throw new PawlError("invalid", "it is not the JSON of an event");
  }

  add(caller: Caller, id: string, event: object): void {
    if (this.#names().length >= MOST_FILES) {
      throw new PawlError("files", `${this.#folder} holds ${MOST_FILES} events that wait for the store, so no more are kept`);
    }
    makePrivateFolder(this.#folder);
    const name = `${prefixOf(caller)}${id}.json`;
    const temporary = join(this.#folder, `.${name}.tmp`);
    try {
      // Not flushed, since the agent is waiting.
      writeFileSync(temporary, JSON.stringify(event), { mode: 0o600 });
      renameSync(temporary, join(this.#folder, name));
    } finally {
      rmSync(temporary, { force: true });
    }
  }

  remove(name: string): void {
    rmSync(join(this.#folder, name), { force: true });
  }

  #names(): string[] {
    return namesIn(this.#folder).filter((name) => !name.startsWith(".") && name.endsWith(".json"));
  }
}
