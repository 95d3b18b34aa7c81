import type { Change, Entry } from "../../component/interfaces/pawl-core-store.js";

export type { Change, Entry };

export type Access = "read" | "write";

/** What the component asks of a store. `wit/store.wit` gives the meaning of each call. */
export interface Tables {
  getMany(keys: string[]): (Uint8Array | undefined)[];
  scan(prefix: string, after: string | undefined, limit: number): Entry[];
  write(changes: Change[]): void;
}

/** An ordered key-value store with transactions. A failure is a `PawlError` of the kind `busy` or `store`. */
export interface Store extends Tables {
  /** For `write`, takes the write lock, unless the store locks as the transaction goes. */
  begin(access: Access): void;
  commit(): void;
  rollback(): void;
  /** How many milliseconds to pause before running a call again that was `busy`, after so many earlier tries. Nothing gives up. */
  retryAfter?(conflicts: number): number | undefined;
  /** Destroys what is left of deleted values. */
  purge(): void;
  close(): void;
}
