import type { SessionEvent } from "../binding/protocol.js";

const MOST_EVENTS = 500;
const MOST_CHARS = 16 << 20;

/** Late, these could only ask for what can no longer be done. */
const PERISHABLE = ["tool-call", "compaction", "files-gone"];

/** The moment to inject has passed, and nothing may be credited that the agent was not given. */
const NO_INJECTION = { "memory.recall.enabled": false, "memory.hints": false };

/** Events that found the store locked, in order, each with the time at which it happened. */
export class Backlog {
  readonly #items: { event: SessionEvent; at: number; chars: number }[] = [];
  #chars = 0;

  get isEmpty(): boolean {
    return this.#items.length === 0;
  }

  /** Returns false if older events had to make room. */
  add(event: SessionEvent, at: number): boolean {
    if (PERISHABLE.includes(event.type)) return true;
    const chars = JSON.stringify(event).length;
    const count = this.#items.push({ event: { ...event, settings: NO_INJECTION }, at, chars });
    this.#chars += chars;
    while (this.#items.length > MOST_EVENTS || this.#chars > MOST_CHARS) this.#shift();
    return this.#items.length === count;
  }

  /** Hands over events until `deliver` throws. The one that it threw on stays. */
  drain(deliver: (event: SessionEvent, at: number) => void): void {
    for (let item = this.#items[0]; item; item = this.#items[0]) {
      deliver(item.event, item.at);
      this.#shift();
    }
  }

  #shift(): void {
    this.#chars -= this.#items.shift()?.chars ?? 0;
  }
}
