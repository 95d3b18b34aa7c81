// The one table and its statements, which are those of `hosts/postgres`. A row's `member` is empty if the whole team shares it.

import type { Change, Entry } from "../store.js";
import type { Row, Statement } from "./messages.js";
import { xxh3 } from "./xxh3.js";

/** Keys with this prefix are each member's own. */
export const PERSONAL = "u/";

export const FIND_TABLE = "SELECT to_regclass('pawl_kv') IS NULL AS is_missing";
export const CREATE = `
  SELECT pg_advisory_xact_lock(hashtext('pawl_kv'));
  CREATE TABLE IF NOT EXISTS pawl_kv (
    member text COLLATE "C" NOT NULL, key bytea NOT NULL, value bytea NOT NULL, PRIMARY KEY (member, key)
  ) WITH (fillfactor = 70, toast_tuple_target = 8160);
  ALTER TABLE pawl_kv ALTER value SET STORAGE EXTERNAL`;
const LOCK = "SELECT FROM pg_advisory_xact_lock($1::int8)";
const GET = "SELECT key, value FROM pawl_kv WHERE member = $1 AND key = ANY($2)";
const SCAN = "SELECT key, value FROM pawl_kv WHERE member = $1 AND key >= $2 AND key < $3 ORDER BY key LIMIT $4";
const WRITE = `
  WITH changes AS (SELECT * FROM unnest($1::text[], $2::bytea[], $3::bytea[]) AS change (member, key, value)),
  deleted AS (
    DELETE FROM pawl_kv WHERE member IN (SELECT member FROM changes)
    AND key = ANY(ARRAY(SELECT key FROM changes WHERE value IS NULL))
  )
  INSERT INTO pawl_kv SELECT * FROM changes WHERE value IS NOT NULL
  ON CONFLICT (member, key) DO UPDATE SET value = excluded.value WHERE pawl_kv.value <> excluded.value`;

const utf8 = (text: string) => new TextEncoder().encode(text);

/** The rows of a read's statements, in the order of their keys. */
export const entriesOf = (rows: Row[][]): Entry[] =>
  rows
    .flat()
    .sort(([a], [b]) => Buffer.compare(a, b))
    .map(([key, value]) => ({ key: Buffer.from(key).toString(), value }));

/** The table as one member sees it. */
export class Table {
  readonly #member: string;

  constructor(member: string) {
    this.#member = member;
  }

  /** Holds a scope, named by its prefix, until the transaction ends. */
  lock(scope: string): Statement {
    return { text: LOCK, values: [String(BigInt.asIntN(64, xxh3(Buffer.from(`pawl\0${this.#owner(scope)}\0${scope}`))))] };
  }

  get(keys: string[]): Statement[] {
    const byOwner = Map.groupBy(keys, (key) => this.#owner(key));
    return [...byOwner].map(([owner, keys]) => ({ text: GET, values: [owner, keys.map(utf8)] }));
  }

  scan(prefix: string, after: string | undefined, limit: number): Statement[] {
    // No key holds a NUL, so this is the first that could follow. No UTF-8 holds the byte 0xff.
    const [first, next] = [utf8(prefix), utf8(after === undefined ? "" : `${after}\0`)];
    const [start, end] = [Buffer.compare(first, next) > 0 ? first : next, Uint8Array.of(...first, 0xff)];
    const owners = new Set([this.#owner(prefix), ...(PERSONAL.startsWith(prefix) ? [this.#member] : [])]);
    return [...owners].map((owner) => ({ text: SCAN, values: [owner, start, end, limit] }));
  }

  write(changes: Change[]): Statement {
    // One statement may touch a row only once, so the last change to each key stands.
    // Values are copied, since a view would take all the memory that it lies in to the other thread.
    const last = new Map(changes.map(({ key, value }) => [key, value ? new Uint8Array(value) : null]));
    const keys = [...last.keys()];
    return { text: WRITE, values: [keys.map((key) => this.#owner(key)), keys.map(utf8), [...last.values()]] };
  }

  #owner(key: string): string {
    return key.startsWith(PERSONAL) ? this.#member : "";
  }
}
