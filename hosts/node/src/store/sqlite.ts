// The default store, laid out as `docs/internals/hosting.md` says.

import { appendFileSync, existsSync } from "node:fs";
import { dirname } from "node:path";
import type { DatabaseSync, StatementSync } from "node:sqlite";
import { messageOf, PawlError } from "../binding/error.js";
import { makePrivateFolder } from "../machine/files.js";
import { refuseIfReading } from "./access.js";
import { Checkpointer, emptyLog, hasWalResetBug } from "./checkpoint.js";
import type { Access, Change, Entry, Store } from "./store.js";
import { pause } from "./waiting.js";

const SETUP = `
  PRAGMA synchronous = NORMAL;
  PRAGMA secure_delete = ON;
  PRAGMA journal_size_limit = 16777216;
  PRAGMA journal_mode = WAL;
  CREATE TABLE IF NOT EXISTS kv (key TEXT PRIMARY KEY NOT NULL, value BLOB NOT NULL)`;

const STATEMENTS = {
  get: "SELECT value FROM kv WHERE key = ?",
  // No UTF-8 holds the byte 0xff, so every key with the prefix sorts below the prefix with that byte added.
  scan: `SELECT key, value FROM kv WHERE key >= max(:prefix, coalesce(:after, '')) AND key IS NOT :after
         AND key < :prefix || CAST(x'ff' AS TEXT) ORDER BY key LIMIT :limit`,
  // Some versions of Node bind an empty array as NULL.
  put: "INSERT INTO kv VALUES (?, coalesce(?, x'')) ON CONFLICT (key) DO UPDATE SET value = excluded.value",
  delete: "DELETE FROM kv WHERE key = ?",
};

type Connection = { database: DatabaseSync; checkpointer?: Checkpointer } & Record<keyof typeof STATEMENTS, StatementSync>;

const SQLITE_BUSY = 5;
const SQLITE_LOCKED = 6;

/** SQLite's own back-off sleeps up to 100 ms, and so would miss the short gaps that bulk work leaves. */
const POLL_MS = 1;

/** Loaded late, so that the guard works without it, and quietly, as Node 22's warning would land in a harness's screen. */
export function loadSqlite(): typeof import("node:sqlite") {
  const { emitWarning } = process;
  process.emitWarning = () => {};
  try {
    const sqlite = process.getBuiltinModule?.("node:sqlite");
    if (!sqlite) throw new Error(`the store needs node:sqlite, which is in Node 22.13 or later, and this is ${process.version}`);
    return sqlite;
  } finally {
    process.emitWarning = emitWarning;
  }
}

function connect(path: string): Connection {
  const { DatabaseSync } = loadSqlite();
  if (!existsSync(path)) {
    makePrivateFolder(dirname(path));
    // SQLite gives its log files the mode of the main one.
    appendFileSync(path, "", { mode: 0o600 });
  }
  const database = new DatabaseSync(path);
  try {
    database.exec(SETUP);
    const statements = Object.entries(STATEMENTS).map(([name, sql]) => [name, database.prepare(sql)]);
    const { version, file } = database.prepare("SELECT sqlite_version() AS version, file FROM pragma_database_list").get() ?? {};
    const isAtRisk = file && hasWalResetBug(String(version));
    const checkpointer = isAtRisk ? new Checkpointer(database, String(file), (file) => new DatabaseSync(file)) : undefined;
    return { database, checkpointer, ...Object.fromEntries(statements) };
  } catch (error) {
    database.close();
    throw error;
  }
}

/** A store in a file that several processes may share. It is made, with its folder, on first use. */
export class SqliteStore implements Store {
  /** How long to wait for another process's lock, during which this thread sleeps. */
  lockWaitMs: number;
  readonly #path: string;
  #connection: Connection | undefined;
  #access: Access | undefined;

  constructor(path: string, lockWaitMs = 5000) {
    this.#path = path;
    this.lockWaitMs = lockWaitMs;
  }

  getMany(keys: string[]): (Uint8Array | undefined)[] {
    return this.#ask(({ get }) => keys.map((key) => get.get(key)?.value as Uint8Array | undefined));
  }

  scan(prefix: string, after: string | undefined, limit: number): Entry[] {
    return this.#ask(({ scan }) => scan.all({ prefix, after: after ?? null, limit }) as unknown as Entry[]);
  }

  write(changes: Change[]): void {
    refuseIfReading(this.#access);
    this.#ask((connection) => {
      for (const { key, value } of changes) {
        if (value) connection.put.run(key, value);
        else connection.delete.run(key);
      }
    });
  }

  begin(access: Access): void {
    this.#access = access;
    this.#ask(({ database }) => database.exec(access === "write" ? "BEGIN IMMEDIATE" : "BEGIN"));
  }

  commit(): void {
    this.#ask(({ database }) => database.exec("COMMIT"));
    if (this.#access === "write") this.#connection?.checkpointer?.keepLogShort();
    this.#access = undefined;
  }

  rollback(): void {
    this.#access = undefined;
    try {
      this.#connection?.database.exec("ROLLBACK");
    } catch {
      // SQLite has rolled back already.
    }
  }

  purge(): void {
    this.#ask(({ database, checkpointer }) => {
      if (!(checkpointer?.emptyLog() ?? emptyLog(database))) throw Object.assign(new Error(), { errcode: SQLITE_BUSY });
    });
  }

  close(): void {
    this.#connection?.database.close();
    this.#connection = undefined;
  }

  #ask<T>(question: (connection: Connection) => T): T {
    if (/^[a-z][a-z0-9+.-]+:\/\//i.test(this.#path)) {
      // The address is left out, as it may hold a password.
      throw new PawlError("store", "this URL is no SQLite file's path; the only other store is PostgreSQL, at a postgres:// URL");
    }
    for (const deadline = performance.now() + this.lockWaitMs; ; pause(POLL_MS)) {
      try {
        this.#connection ??= connect(this.#path);
        return question(this.#connection);
      } catch (error) {
        const code = ((error as { errcode?: number }).errcode ?? 0) & 0xff;
        if (code !== SQLITE_BUSY && code !== SQLITE_LOCKED) {
          // The next call connects again, by when `pawl doctor` may have replaced the file.
          this.close();
          throw new PawlError("store", `${this.#path}: ${messageOf(error)}`, { cause: error });
        }
        if (performance.now() >= deadline) throw new PawlError("busy", `${this.#path} is locked by another process`);
      }
    }
  }
}
