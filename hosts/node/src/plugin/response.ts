import type { Channel, Verdict } from "../binding/protocol.js";
import type { Watch } from "../binding/watch.js";
import { tolerate } from "../machine/faults.js";

/** End the stream, keep it out of history, and then either `retry` with a correction or `stop` with a notice. */
export interface Cut {
  type: "retry" | "stop";
  text: string;
  rule: string;
}

/** How a turn ends whose model insists on a denied call. The user has had a notice that says why. */
export const INSISTENCE: Cut = { type: "stop", text: "pawl stopped the turn.", rule: "denied-call" };

export type Judge = (verdict: Verdict, timing: { ttftMs: number; elapsedMs: number }) => Cut | undefined;

/** The guard of one model response. It never throws: after a fault it lets the rest through. */
export class ResponseGuard {
  readonly #host: string;
  readonly #judge: Judge;
  readonly #requestedAt = Date.now();
  #firstDeltaAt: number | undefined;
  #watch: Watch | undefined;

  constructor(host: string, watch: Watch | undefined, judge: Judge) {
    this.#host = host;
    this.#watch = watch;
    this.#judge = judge;
  }

  feed(channel: Channel, delta: string): Cut | undefined {
    this.#firstDeltaAt ??= Date.now();
    const verdict = this.#use((watch) => watch.feed(channel, delta));
    return verdict && this.#decide(verdict);
  }

  /** For a response that has ended by itself. */
  finish(): Cut | undefined {
    const verdict = this.#use((watch) => watch.flush());
    return verdict && (this.#decide(verdict) ?? this.finish());
  }

  close(): void {
    this.#use((watch) => watch.close());
    this.#watch = undefined;
  }

  #decide(verdict: Verdict): Cut | undefined {
    const first = this.#firstDeltaAt ?? this.#requestedAt;
    const cut = this.#judge(verdict, { ttftMs: first - this.#requestedAt, elapsedMs: Date.now() - first });
    if (cut) this.close();
    return cut;
  }

  #use<T>(action: (watch: Watch) => T): T | undefined {
    const watch = this.#watch;
    this.#watch = undefined;
    return tolerate(this.#host, () => {
      const result = watch && action(watch);
      this.#watch = watch;
      return result;
    });
  }
}
