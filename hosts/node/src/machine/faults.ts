import { appendFileSync, renameSync, statSync } from "node:fs";
import { isBusy, messageOf } from "../binding/error.js";
import { inHome } from "./environment.js";
import { ifPresent, makePrivateFolder } from "./files.js";

const LOG_BYTES = 64 << 10;
const MESSAGE_CHARS = 1000;

/** A broken store fails every call in the same way, and would flood the log. */
const QUIET_MS = 60 * 60 * 1000;
const REMEMBERED = 100;
const lastRecorded = new Map<string, number>();

/** Notes a fault for `pawl doctor`, once an hour at most. A busy store is none, as what met it is done later. */
export function recordFault(host: string, error: unknown): void {
  if (isBusy(error)) return;
  const message = messageOf(error).slice(0, MESSAGE_CHARS).toWellFormed();
  const at = Date.now();
  if (at - (lastRecorded.get(message) ?? 0) < QUIET_MS) return;
  if (lastRecorded.size >= REMEMBERED) lastRecorded.clear();
  lastRecorded.set(message, at);
  try {
    const log = inHome("errors.jsonl");
    makePrivateFolder(inHome());
    if (ifPresent(() => statSync(log).size > LOG_BYTES)) renameSync(log, `${log}.1`);
    appendFileSync(log, `${JSON.stringify({ at, host, message })}\n`, { mode: 0o600 });
  } catch {
    // There is nobody left to tell.
  }
}

/** What `action` gives or, if it throws, nothing: the fault is recorded and the agent goes on. */
export function tolerate<T>(host: string, action: () => T): T | undefined {
  try {
    return action();
  } catch (error) {
    recordFault(host, error);
    return undefined;
  }
}
