import { beforeCut, cutsIn } from "../cuts.js";
import type { Context, Message } from "./api.js";
import { NOTICE_ONLY } from "./outbox.js";

const isNotice = ({ role, content }: Message) => role === "user" && content[0]?.text === NOTICE_ONLY;

/** Keeps cut responses, and messages that are only a notice, out of opencode 2's requests. */
export class History {
  readonly #context: Context;
  /** By session. A request's messages lack the marks, which have to be read from the stored ones. */
  readonly #cuts = new Map<string, Map<string, string[]>>();

  constructor(context: Context) {
    this.#context = context;
  }

  noteCut(sessionID: string): void {
    this.#cuts.delete(sessionID);
  }

  async cleaned(sessionID: string, messages: Message[]): Promise<Message[]> {
    const cuts = this.#cuts.get(sessionID) ?? (await this.#read(sessionID));
    /** Set from a cut response to the next response, for the results between them. */
    let started: string[] | undefined;
    return messages.flatMap((message) => {
      if (message.role === "assistant") started = cuts.get(message.id ?? "");
      if (isNotice(message)) return [];
      if (!started || !["assistant", "tool"].includes(message.role)) return [message];
      const content = beforeCut(message.content, started, (part) => part.id);
      return content.length > 0 ? [{ ...message, content }] : [];
    });
  }

  async #read(sessionID: string): Promise<Map<string, string[]>> {
    const stored = await this.#context.session.context({ sessionID });
    const cuts = cutsIn(stored.map(({ id, type, metadata }) => ({ id, isResponse: type === "assistant", metadata })));
    this.#cuts.set(sessionID, cuts);
    return cuts;
  }
}
