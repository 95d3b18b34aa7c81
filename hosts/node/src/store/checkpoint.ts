// Checkpoints that are safe from SQLite's WAL-reset bug (sqlite.org/wal.html#walresetbug): one that begins while
// another connection rewinds the log may mark new pages as copied, and so lose them.

import { statSync } from "node:fs";
import type { DatabaseSync } from "node:sqlite";

/** About where SQLite would checkpoint by itself. */
const LOG_BYTES = 4 << 20;

/** The first patch release with the fix, by minor version. Later minor versions all have it. */
const FIXED_IN: Record<number, number> = { 44: 6, 50: 7, 51: 3 };

export function hasWalResetBug(version: string): boolean {
  const [major = 0, minor = 0, patch = 0] = version.split(".").map(Number);
  return major === 3 && minor <= 51 && patch < (FIXED_IN[minor] ?? Infinity);
}

/** Whether the log was emptied. A reader in the way shows in the answer, not as an error. */
export const emptyLog = (database: DatabaseSync): boolean => !database.prepare("PRAGMA wal_checkpoint(TRUNCATE)").get()?.busy;

/** Takes over the checkpoints of a connection whose SQLite has the bug. */
export class Checkpointer {
  readonly #database: DatabaseSync;
  readonly #file: string;
  readonly #open: (file: string) => DatabaseSync;

  constructor(database: DatabaseSync, file: string, open: (file: string) => DatabaseSync) {
    this.#database = database;
    this.#file = file;
    this.#open = open;
    database.exec("PRAGMA wal_autocheckpoint = 0");
  }

  /** For after a commit. It goes by the file, since a process may end after a single one. */
  keepLogShort(): void {
    try {
      if (statSync(`${this.#file}-wal`).size > LOG_BYTES) this.emptyLog();
    } catch {
      // The commit stands, and the next one tries again.
    }
  }

  /** The first round copies the log. The second round's reader then has no need of it, and lets it be emptied. */
  emptyLog(): boolean {
    const other = this.#open(this.#file);
    try {
      return this.#whileReading(other) || this.#whileReading(other);
    } finally {
      other.close();
    }
  }

  /** A reader that uses the log keeps it from being rewound, and one that does not keeps pages from being copied. The bug needs both. */
  #whileReading(other: DatabaseSync): boolean {
    this.#database.exec("BEGIN");
    try {
      this.#database.exec("SELECT 1 FROM kv LIMIT 1");
      return emptyLog(other);
    } finally {
      this.#database.exec("ROLLBACK");
    }
  }
}
