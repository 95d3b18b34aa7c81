import type { CutMark } from "../cuts.js";
import type { Context } from "./api.js";

/** The text of a message that is only a notice. Requests leave it out, but must stay valid once pawl is uninstalled. */
export const NOTICE_ONLY = "(pawl showed the user a notice here.)";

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
    if (!text && !description) return;
    await this.#context.session.synthetic({ sessionID, text: text || NOTICE_ONLY, description, metadata, resume: false });
  }
}
