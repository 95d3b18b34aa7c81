import { refuseIfReading } from "./access.js";
import type { Access, Change, Entry, Store } from "./store.js";

/** Keys sort by their UTF-8, which is not the order of JavaScript's strings. */
const compareKeys = (a: string, b: string) => Buffer.compare(Buffer.from(a), Buffer.from(b));

/** A store that lasts as long as its process. */
export class MemoryStore implements Store {
  readonly #values: Map<string, Uint8Array>;
  #undo: Change[] = [];
  #access: Access | undefined;

  constructor(entries: Iterable<[string, Uint8Array]> = []) {
    this.#values = new Map(entries);
  }

  getMany(keys: string[]): (Uint8Array | undefined)[] {
    return keys.map((key) => this.#values.get(key));
  }

  scan(prefix: string, after: string | undefined, limit: number): Entry[] {
    return [...this.#values]
      .filter(([key]) => key.startsWith(prefix) && (after === undefined || compareKeys(key, after) > 0))
      .sort(([a], [b]) => compareKeys(a, b))
      .slice(0, limit)
      .map(([key, value]) => ({ key, value }));
  }

  write(changes: Change[]): void {
    refuseIfReading(this.#access);
    for (const change of changes) {
      this.#undo.push({ key: change.key, value: this.#values.get(change.key) });
      this.#apply(change);
    }
  }

  begin(access: Access = "write"): void {
    this.#access = access;
    this.#undo = [];
  }

  commit(): void {
    this.#access = undefined;
    this.#undo = [];
  }

  rollback(): void {
    this.#access = undefined;
    for (const change of this.#undo.splice(0).reverse()) this.#apply(change);
  }

  purge(): void {}

  close(): void {}

  #apply({ key, value }: Change): void {
    if (value) this.#values.set(key, value);
    else this.#values.delete(key);
  }
}
