// The worker thread's connections. A store holds one only during a transaction, so a process's sessions need one between them.
// Everything has a time limit, since a server may accept and then say nothing.

import type pg from "pg";
import { messageOf } from "../../binding/error.js";
import type { Address } from "./address.js";
import { connect, destroy } from "./connect.js";
import type { Reply, Request, Row, Statement } from "./messages.js";
import { CREATE, FIND_TABLE } from "./table.js";

/** A lock that was not freed in time, a deadlock, and a failure to serialize. */
const CONFLICTS = ["55P03", "40P01", "40001"];

/**
 * An attempt to connect goes on this long after a less patient store has given up, and that store does not wait for it again.
 * A silent server thus costs an agent one wait and not one for each event, and a slow one is reached in the end.
 */
const ATTEMPT_MS = 5000;

class Silence extends Error {
  constructor(limitMs: number) {
    super(`no answer within ${limitMs / 1000}s`);
  }
}

function within<T>(work: Promise<T>, limitMs: number, spentMs = 0): Promise<T> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new Silence(limitMs)), Math.max(0, limitMs - spentMs));
    work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

/** A name with several addresses fails with an error for each, and no message of its own. */
const causes = (error: unknown) => (error instanceof AggregateError ? error.errors.map(messageOf).join(", ") : messageOf(error));

async function run(client: pg.Client, statement: Statement): Promise<Row[]> {
  // A text of several statements gives a list of results, and so no `rows`.
  const { rows = [] } = await client.query<Buffer[]>({ ...statement, rowMode: "array" });
  // Copied, since a `Buffer` would take the whole of Node's pool of memory across with it.
  return rows.map(([key, value]) => [new Uint8Array(key ?? []), new Uint8Array(value ?? [])]);
}

export class Pool {
  readonly #address: Address;
  readonly #idle: pg.Client[] = [];
  readonly #held = new Map<number, pg.Client>();
  #attempt: { since: number; limitMs: number; done: Promise<void> } | undefined;

  constructor(address: Address) {
    this.#address = address;
  }

  async answer(request: Request): Promise<Reply> {
    try {
      return { rows: await (request.connectMs ? this.#begin(request, request.connectMs) : this.#run(request)) };
    } catch (error) {
      return { failure: causes(error), isConflict: CONFLICTS.includes((error as pg.DatabaseError).code ?? "") };
    }
  }

  async #begin(request: Request, connectMs: number): Promise<Row[][]> {
    const beginOnIdle = () => {
      this.#drop(request.store);
      const client = this.#idle.pop();
      if (client) this.#held.set(request.store, client);
      return this.#run(request);
    };
    if (this.#idle.length > 0) {
      try {
        return await beginOnIdle();
      } catch (error) {
        // The server may have restarted since the last call. One that has only just timed out gets no second wait.
        if (error instanceof Silence) throw error;
      }
    }
    await this.#addConnection(connectMs);
    return beginOnIdle();
  }

  async #run({ store, statements, limitMs, isLast }: Request): Promise<Row[][]> {
    const client = this.#held.get(store);
    if (!client) throw new Error("the connection was lost");
    try {
      const rows = await within(Promise.all(statements.map((statement) => run(client, statement))), limitMs);
      if (isLast && this.#held.delete(store)) this.#idle.push(client);
      return rows;
    } catch (error) {
      // After anything but a conflict, the connection's state is unknown. The server rolls back when it ends.
      if (isLast || !CONFLICTS.includes((error as pg.DatabaseError).code ?? "")) this.#drop(store);
      throw error;
    }
  }

  #drop(store: number): void {
    const client = this.#held.get(store);
    if (client) destroy(client);
    this.#held.delete(store);
  }

  #addConnection(connectMs: number): Promise<void> {
    const limitMs = Math.max(connectMs, ATTEMPT_MS);
    this.#attempt ??= { since: performance.now(), limitMs, done: this.#connect(limitMs) };
    const attempt = this.#attempt;
    return connectMs >= attempt.limitMs ? attempt.done : within(attempt.done, connectMs, performance.now() - attempt.since);
  }

  async #connect(limitMs: number): Promise<void> {
    const givenUp = new AbortController();
    const prepare = async () => {
      const client = await connect(this.#address, givenUp.signal);
      if ((await client.query(FIND_TABLE)).rows[0].is_missing) await client.query(CREATE);
      return client;
    };
    try {
      this.#idle.push(await within(prepare(), limitMs));
    } catch (error) {
      givenUp.abort();
      throw error;
    } finally {
      this.#attempt = undefined;
    }
  }
}
