import { TEXT_BYTES } from "../generated/constants.js";
import { PawlError } from "./error.js";
import type { Detector } from "./instance.js";
import type { Channel, Verdict } from "./protocol.js";

/** A call into the component costs more than reading a delta, so the contract lets a host hold back this much. */
const GATHER_UNITS = 256;

/** A UTF-16 unit takes at most three bytes. */
const CHUNK_UNITS = Math.floor(TEXT_BYTES / 3);

const CHANNELS: readonly Channel[] = ["reasoning", "text", "tool"];

const opensPair = (text: string, index: number) => (text.charCodeAt(index) & 0xfc00) === 0xd800;

/** Watches one model response. Close it however the stream ends. */
export class Watch implements Disposable {
  #detector: Detector | undefined;
  readonly #held = CHANNELS.map(() => "");

  /** Use `Pawl.watch`. */
  constructor(detector: Detector) {
    this.#detector = detector;
  }

  /** Takes the next delta of a channel. A verdict comes at most once for each channel, and is the same however the text is split. */
  feed(channel: Channel, delta: string): Verdict | undefined {
    const index = CHANNELS.indexOf(channel);
    if (index < 0) throw new PawlError("invalid", `the channel must be reasoning, text or tool, not ${channel}`);
    if (typeof delta !== "string") throw new PawlError("invalid", `a delta must be a string, not ${typeof delta}`);
    const text = this.#held[index] + delta;
    this.#held[index] = text;
    return text.length < GATHER_UNITS ? undefined : this.#send(index, channel);
  }

  /** Reads what `feed` still holds back. Call it when the response has ended. */
  flush(): Verdict | undefined {
    for (const [index, channel] of CHANNELS.entries()) {
      const verdict = this.#send(index, channel);
      if (verdict) return verdict;
    }
    return undefined;
  }

  close(): void {
    const detector = this.#detector;
    this.#detector = undefined;
    detector?.drop();
  }

  [Symbol.dispose](): void {
    this.close();
  }

  #send(index: number, channel: Channel): Verdict | undefined {
    if (!this.#detector) throw new PawlError("invalid", "this watch is closed");
    let text = this.#held[index] ?? "";
    let verdict: Verdict | undefined;
    while (!verdict) {
      let end = Math.min(text.length, CHUNK_UNITS);
      // Half a surrogate pair waits for the other half.
      if (opensPair(text, end - 1)) end--;
      if (end === 0) break;
      verdict = this.#detector.feedChunk(channel, text.slice(0, end));
      text = text.slice(end);
    }
    this.#held[index] = text;
    return verdict;
  }
}
