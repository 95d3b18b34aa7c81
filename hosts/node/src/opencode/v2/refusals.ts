import { INSISTENCE } from "../../plugin/response.js";

/**
 * Ends a turn of opencode 2 by answering its next request with an error, which is stored and shown. An exception in a
 * hook would end it too, but `opencode run` then sometimes exits with 0 and says nothing.
 */
export class Refusals {
  /** Each session's newest notice since its last request. The error repeats it, since `opencode run` shows no notice. */
  readonly #notices = new Map<string, string>();
  readonly #reasons = new Map<string, string>();

  noteNotice(sessionID: string, text: string): void {
    this.#notices.set(sessionID, text);
  }

  /** Throws if a request has got past its refusal, as one on a WebSocket does. */
  decide(sessionID: string, isRefused: boolean): void {
    const [earlier, notice = INSISTENCE.text] = [this.#reasons.get(sessionID), this.#notices.get(sessionID)];
    this.#notices.delete(sessionID);
    this.#reasons.delete(sessionID);
    if (!isRefused) return;
    if (earlier) throw new Error(earlier);
    this.#reasons.set(sessionID, notice);
  }

  /** A request cannot be skipped, so a refused one is replaced by one that goes nowhere. */
  request(sessionID: string): Request | undefined {
    return this.#reasons.has(sessionID) ? new Request("data:,") : undefined;
  }

  response(sessionID: string): Response | undefined {
    const message = this.#reasons.get(sessionID);
    return message === undefined ? undefined : Response.json({ error: { message } }, { status: 400 });
  }
}
