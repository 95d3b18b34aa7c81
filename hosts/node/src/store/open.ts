import { isServer } from "../machine/environment.js";
import { PostgresStore } from "./postgres/store.js";
import { SqliteStore } from "./sqlite.js";

/** The store at a `postgres://` URL or in a SQLite file. It is opened on first use. */
export const storeAt = (address: string, lockWaitMs?: number): PostgresStore | SqliteStore =>
  isServer(address) ? new PostgresStore(address, lockWaitMs) : new SqliteStore(address, lockWaitMs);
