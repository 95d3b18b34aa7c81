import type { CutMark } from "../cuts.js";
import type { Context } from "./api.js";

/**
 * What pawl says in opencode 2, whose plugins have no toast. A notice is the description of a message. A running session
 * answers every message, so notices wait until a request is to follow anyway, or the session is idle.
 */
export class Outbox {
  readonly #context: Context;
  readonly #notices = new Map<string, string[]>();

  constructor(context: Context) {
    this.#context = context;
  }

  hold(sessionID: string, notice: string): void {
    this.#notices.set(sessionID, [...(this.#notices.get(sessionID) ?? []), notice]);
  }

  /** Stores the text for the model, which may be empty, with the notices so far. */
  async send(sessionID: string, text = "", metadata?: CutMark): Promise<void> {
    const description = this.#notices.get(sessionID)?.join("\n");
    this.#notices.delete(sessionID);
    if (text || description) await this.#context.session.synthetic({ sessionID, text, description, metadata, resume: false });
  }
}
