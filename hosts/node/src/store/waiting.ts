import { setTimeout as sleep } from "node:timers/promises";
import { isBusy } from "../binding/error.js";

/** A wait for the lock stops the thread, and with it every session of the harness. This one is too short to notice. */
export const BRIEF_WAIT_MS = 25;

/** Leaves the thread to others between tries. */
const PAUSE_MS = 25;

const SLEEPER = new Int32Array(new SharedArrayBuffer(4));

/** Stops this thread. */
export const pause = (ms: number): void => void Atomics.wait(SLEEPER, 0, 0, ms);

/** Tries `action` until the store is not busy. After `limitMs` or on `signal`, it throws the last `busy`. */
export async function whenFree<T>(action: () => T, limitMs: number, signal?: AbortSignal): Promise<T> {
  const deadline = performance.now() + limitMs;
  for (;;) {
    try {
      return action();
    } catch (error) {
      if (!isBusy(error) || performance.now() + PAUSE_MS >= deadline) throw error;
      await sleep(PAUSE_MS);
      if (signal?.aborted) throw error;
    }
  }
}
