// What passes between a store and the worker thread that talks to its server.

import type { MessagePort } from "node:worker_threads";
import type { Address } from "./address.js";

export interface Statement {
  text: string;
  values?: unknown[];
}

export type Row = [key: Uint8Array, value: Uint8Array];

/** Statements that go to the server in one round trip. */
export interface Request {
  /** Whose transaction they belong to. */
  store: number;
  statements: Statement[];
  limitMs: number;
  /** Given if they begin the transaction: how long to wait for a new connection. */
  connectMs?: number;
  /** Whether they end it, and so free its connection. */
  isLast?: boolean;
}

/** Each statement's rows, or the first failure. */
export type Reply = { rows: Row[][] } | { failure: string; isConflict?: boolean };

export interface Setup {
  address: Address;
  port: MessagePort;
  /** The worker sets it to 1 after each reply. Its first reply says that it has started. */
  signal: Int32Array;
}
