// Transactions as `hosts/postgres` makes them, so that all hosts can work on one database at once.
//
// A writer locks a project when it first reads from it, so writers to one project take turns. It reads all else, such as
// its member's settings, without a lock, and checks just before it writes that none of that has changed.

import { isDeepStrictEqual } from "node:util";
import { messageOf, PawlError } from "../../binding/error.js";
import { memberName } from "../../machine/member.js";
import type { Access, Change, Entry, Store } from "../store.js";
import { parseAddress } from "./address.js";
import type { Request, Row, Statement } from "./messages.js";
import { entriesOf, PERSONAL, Table } from "./table.js";
import { Thread } from "./thread.js";

/** How long the server may take to answer, whatever the wait: a handshake over a distance needs this much. */
const ANSWER_MS = { least: 1000, most: 15_000 };

/** To PostgreSQL, zero means for ever. A longer wait is made of several tries. */
const LOCK_MS = { least: 1, most: 2000 };

const clamp = (value: number, { least, most }: typeof LOCK_MS) => Math.min(Math.max(Math.round(value), least), most);

/** `p/ID/`, for a key or prefix within a project. */
const projectOf = (key: string) => /^p\/[^/]*\//.exec(key)?.[0];

const scopeOf = (key: string) => projectOf(key) ?? (key.startsWith(PERSONAL) ? PERSONAL : "");

class Transaction {
  readonly began = performance.now();
  readonly locked = new Set<string>();
  /** What a writer read without a lock, and what it found. */
  readonly unchecked: { statement: Statement; rows: Row[] | undefined }[] = [];
  readonly access: Access;

  constructor(access: Access) {
    this.access = access;
  }
}

let stores = 0;

/** A store on a server that a team shares. It connects on first use, and makes the table `pawl_kv` if need be. */
export class PostgresStore implements Store {
  /** How long a writer waits for others, during which this thread sleeps. */
  lockWaitMs: number;
  readonly #id = stores++;
  readonly #url: string;
  readonly #member: string | undefined;
  readonly #answerMs: number;
  #opened: { thread: Thread; table: Table } | undefined;
  #transaction = new Transaction("read");
  #isUnderWay = false;
  /** When the first try of the current call began. */
  #tryingSince = 0;

  /** Projects are shared by all. What is personal is kept under the name `member`, by default the `pawl` command's. */
  constructor(url: string, lockWaitMs = 5000, member?: string) {
    this.#url = url;
    this.lockWaitMs = lockWaitMs;
    this.#member = member;
    this.#answerMs = clamp(lockWaitMs, ANSWER_MS);
  }

  getMany(keys: string[]): (Uint8Array | undefined)[] {
    const found = new Map(this.#read(keys, this.#table.get(keys)).map(({ key, value }) => [key, value]));
    return keys.map((key) => found.get(key));
  }

  scan(prefix: string, after: string | undefined, limit: number): Entry[] {
    return this.#read([prefix], this.#table.scan(prefix, after, limit)).slice(0, limit);
  }

  write(changes: Change[]): void {
    this.#checkReads(changes.map(({ key }) => scopeOf(key)));
    this.#ask([this.#table.write(changes)]);
  }

  begin(access: Access): void {
    this.#transaction = new Transaction(access);
    // The second limit frees the locks of a machine that has dropped off the network.
    const write = `BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL lock_timeout = ${this.#lockMs};
                   SET LOCAL idle_in_transaction_session_timeout = '30s'`;
    this.#ask([{ text: access === "write" ? write : "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY" }], { connectMs: this.#answerMs });
    this.#isUnderWay = true;
  }

  commit(): void {
    this.#checkReads([]);
    this.#end("COMMIT");
  }

  rollback(): void {
    try {
      if (this.#isUnderWay) this.#end("ROLLBACK");
    } catch {
      // It fails only when the connection is lost, and then the server rolls back.
    }
  }

  retryAfter(conflicts: number): number | undefined {
    if (conflicts === 0) this.#tryingSince = this.#transaction.began;
    // At random, so that the same writers do not meet again.
    const pauseMs = Math.random() * 2 ** Math.min(conflicts, 6);
    return performance.now() - this.#tryingSince + pauseMs < this.lockWaitMs ? pauseMs : undefined;
  }

  /** Deleted values stay in the server's files until it vacuums them. */
  purge(): void {}

  close(): void {
    this.rollback();
    this.#opened?.thread.leave();
    this.#opened = undefined;
  }

  get #lockMs(): number {
    return clamp(this.lockWaitMs, LOCK_MS);
  }

  get #table(): Table {
    return this.#open().table;
  }

  #open(): { thread: Thread; table: Table } {
    try {
      if (this.#opened) return this.#opened;
      const member = this.#member ?? memberName();
      if (!member) throw new PawlError("store", "a member of a PostgreSQL store needs a name");
      this.#opened = { table: new Table(member), thread: Thread.join(parseAddress(this.#url)) };
      return this.#opened;
    } catch (error) {
      throw error instanceof PawlError ? error : new PawlError("store", messageOf(error), { cause: error });
    }
  }

  #ask(statements: Statement[], rest?: Partial<Request>): Row[][] {
    if (statements.length === 0) return [];
    return this.#open().thread.ask({ store: this.#id, statements, limitMs: this.#answerMs + this.#lockMs, ...rest });
  }

  #end(text: string): void {
    this.#isUnderWay = false;
    this.#ask([{ text }], { isLast: true });
  }

  /** The locks share the statements' round trip. A statement sees all that was committed before its turn came. */
  #askLocked(scopes: string[], statements: Statement[]): Row[][] {
    const { locked } = this.#transaction;
    const missing = [...new Set(scopes)].filter((scope) => !locked.has(scope)).sort();
    const limitMs = this.#answerMs + this.#lockMs * Math.max(1, missing.length);
    const rows = this.#ask([...missing.map((scope) => this.#table.lock(scope)), ...statements], { limitMs });
    for (const scope of missing) locked.add(scope);
    return rows.slice(missing.length);
  }

  #read(keys: string[], statements: Statement[]): Entry[] {
    if (this.#transaction.access === "read") return entriesOf(this.#ask(statements));
    const projects = keys.flatMap((key) => projectOf(key) ?? []);
    const rows = this.#askLocked(projects, statements);
    if (projects.length < keys.length) {
      this.#transaction.unchecked.push(...statements.map((statement, index) => ({ statement, rows: rows[index] })));
    }
    return entriesOf(rows);
  }

  #checkReads(scopesToLock: string[]): void {
    const reads = this.#transaction.unchecked.splice(0);
    const now = this.#askLocked(
      scopesToLock,
      reads.map(({ statement }) => statement),
    );
    const isSame = reads.every(({ rows = [] }, index) => isDeepStrictEqual(entriesOf([rows]), entriesOf([now[index] ?? []])));
    if (!isSame) throw new PawlError("busy", "another process changed what this call had read from the PostgreSQL store");
  }
}
