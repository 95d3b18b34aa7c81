import { open } from "node:fs/promises";
import { isDeepStrictEqual } from "node:util";
import { MemoryStore } from "../store/memory.js";
import { messageOf, PawlError } from "./error.js";
import { CALLS, type CallName, type Detector, type Input, Instance } from "./instance.js";
import type { Channel } from "./protocol.js";
import { base64, type Line, type Outcome, recordedJson, refusal } from "./recording.js";

/** A call that did not go as it was recorded. */
export interface Difference {
  /** The line of the recording, from 1. */
  line: number;
  call: string;
  /** `output`, or the key whose bytes differ. */
  part: string;
  recorded: unknown;
  replayed: unknown;
}

export interface Replay {
  /** How many calls the recording holds. */
  calls: number;
  /** The first difference, if there was one. */
  difference: Difference | null;
}

type Mismatch = Omit<Difference, "line" | "call"> | undefined;

function compareOutput(line: Line, run: () => unknown): Mismatch {
  let replayed: Outcome | undefined;
  try {
    replayed = JSON.parse(recordedJson({ ok: run() }));
  } catch (error) {
    replayed = refusal(error);
    if (!replayed) throw error;
  }
  return isDeepStrictEqual(replayed, line.output) ? undefined : { part: "output", recorded: line.output, replayed };
}

function replayWatchCall(instance: Instance, watches: Map<string, Detector>, name: string, line: Line): Mismatch {
  if (line.call === "open") return compareOutput(line, () => void watches.set(name, instance.openWatch(line.input as string)));
  const detector = watches.get(name);
  if (!detector) throw new Error(`the watch ${name} is not open`);
  if (line.call === "drop") {
    watches.delete(name);
    return compareOutput(line, detector.drop);
  }
  const { channel, text } = line.input as { channel: Channel; text: string };
  return compareOutput(line, () => detector.feedChunk(channel, text));
}

function replayStoreCall(instance: Instance, line: Line): Mismatch {
  const { call, input, now, reads = {}, writes = {} } = line;
  if (!Object.hasOwn(CALLS, call)) throw new Error(`there is no call \`${call}\``);
  if (now === undefined) throw new Error("`now` is missing");
  const store = new MemoryStore(Object.entries(reads).map(([key, value]) => [key, Buffer.from(value, "base64")]));
  const mismatch = compareOutput(line, () => instance.call(call as CallName, input as Input<CallName>, now, store));
  if (mismatch) return mismatch;

  const expected = { ...reads, ...writes };
  const after = new Map(store.scan("", undefined, Number.POSITIVE_INFINITY).map(({ key, value }) => [key, base64(value)]));
  return [...Object.keys(expected), ...after.keys()]
    .sort()
    .map((key) => ({ part: key, recorded: expected[key] ?? null, replayed: after.get(key) ?? null }))
    .find(({ recorded, replayed }) => recorded !== replayed);
}

/** Runs a recording made by any host, comparing each call's result and the bytes that it leaves in the store. */
export async function replay(file: string): Promise<Replay> {
  const instance = new Instance();
  const watches = new Map<string, Detector>();
  const result: Replay = { calls: 0, difference: null };
  const handle = await open(file);
  let number = 0;
  try {
    for await (const text of handle.readLines()) {
      number++;
      if (!text.trim()) continue;
      result.calls++;
      if (result.difference) continue;
      const line: Line = JSON.parse(text.trim());
      const mismatch = line.watch ? replayWatchCall(instance, watches, line.watch, line) : replayStoreCall(instance, line);
      if (mismatch) result.difference = { line: number, call: line.call, ...mismatch };
    }
  } catch (error) {
    throw new PawlError("invalid", `${file}, line ${number}: ${messageOf(error)}`, { cause: error });
  } finally {
    await handle.close();
  }
  return result;
}
