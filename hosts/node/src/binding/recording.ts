// Writes calls down in the format of `docs/internals/hosting.md`.

import { randomUUID } from "node:crypto";
import { appendFileSync } from "node:fs";
import type { Tables } from "../store/store.js";
import { messageOf, PawlError } from "./error.js";
import type { Detector } from "./instance.js";

export type Outcome = { ok: unknown } | { err: { kind: string; message: string } };

export interface Line {
  call: string;
  watch?: string;
  input: unknown;
  now?: number;
  output: Outcome;
  reads?: Record<string, string>;
  writes?: Record<string, string | null>;
}

export const base64 = (bytes: Uint8Array): string => Buffer.from(bytes).toString("base64");

/** JSON with `null` for the WIT's `none`. */
export const recordedJson = (value: unknown): string =>
  JSON.stringify(value, (_, field) => (typeof field === "string" ? field.toWellFormed() : (field ?? null)));

/** The component's refusal as a recording holds it. Faults of the store or the engine are not its answer. */
export function refusal(error: unknown): Outcome | undefined {
  const isRefusal = error instanceof PawlError && !error.cause && !["busy", "store", "trap"].includes(error.kind);
  return isRefusal ? { err: { kind: error.kind, message: error.message } } : undefined;
}

/** Tables that note what one call read and wrote. */
export function tap(tables: Tables): { tables: Tables; traffic: Required<Pick<Line, "reads" | "writes">> } {
  const reads: Record<string, string> = {};
  const writes: Record<string, string | null> = {};
  const noteRead = (key: string, value: Uint8Array | undefined) => {
    if (value && !Object.hasOwn(writes, key)) reads[key] = base64(value);
  };
  return {
    traffic: { reads, writes },
    tables: {
      getMany(keys) {
        const values = tables.getMany(keys);
        for (const [index, key] of keys.entries()) noteRead(key, values[index]);
        return values;
      },
      scan(prefix, after, limit) {
        const entries = tables.scan(prefix, after, limit);
        for (const { key, value } of entries) noteRead(key, value);
        return entries;
      },
      write(changes) {
        tables.write(changes);
        for (const { key, value } of changes) writes[key] = value ? base64(value) : null;
      },
    },
  };
}

const announced = new Set<string>();

export class Recorder {
  readonly #file: string;

  constructor(file: string) {
    this.#file = file;
    if (!announced.has(file)) process.stderr.write(`pawl: recording to ${file}, which will hold raw text, secrets included\n`);
    announced.add(file);
  }

  /** Runs a call and writes it down, with `reads` and `writes` as they are afterwards. */
  record<T>(line: Omit<Line, "output">, run: () => T, shown = (output: T): unknown => output): T {
    let output: T;
    try {
      output = run();
    } catch (error) {
      const refused = refusal(error);
      if (refused) this.#append({ ...line, output: refused });
      throw error;
    }
    this.#append({ ...line, output: { ok: shown(output) } });
    return output;
  }

  /** Opens a detector whose calls are all written down. */
  watch(settings: string, open: () => Detector): Detector {
    const watch = randomUUID();
    const detector = this.record({ call: "open", watch, input: settings }, open, () => null);
    return {
      feedChunk: (channel, text) =>
        this.record({ call: "feed-chunk", watch, input: { channel, text } }, () => detector.feedChunk(channel, text)),
      drop: () => this.record({ call: "drop", watch, input: null }, detector.drop),
    };
  }

  /** One write for each line, so that processes can share a file. */
  #append(line: Line): void {
    try {
      appendFileSync(this.#file, `${recordedJson(line)}\n`, { mode: 0o600 });
    } catch (error) {
      throw new PawlError("invalid", `the recording cannot be written: ${messageOf(error)}`, { cause: error });
    }
  }
}
