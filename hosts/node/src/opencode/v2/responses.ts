import { textOf } from "../../plugin/content.js";
import type { Conversation } from "../conversation.js";
import type { Message, Stored } from "./api.js";

/** Reports each response from the hook that follows it. opencode 2's events may arrive after the next request has begun. */
export class Responses {
  /** The id of the newest response that each session has had. */
  readonly #newest = new WeakMap<Conversation, string | undefined>();

  beforeRequest(conversation: Conversation, messages: Message[]): void {
    const last = messages.findLast(({ role }) => role === "assistant");
    this.#report(conversation, last);
  }

  beforeIdle(conversation: Conversation, messages: Stored[]): void {
    const last = messages.findLast(({ type }) => type === "assistant");
    this.#report(conversation, last);
  }

  #report(conversation: Conversation, { id, content = [], finish = "" }: Partial<Stored> = {}): void {
    const isNew = id !== this.#newest.get(conversation);
    this.#newest.set(conversation, id);
    if (!isNew || !conversation.awaitsResponse) return;
    for (const channel of ["reasoning", "text"] as const) conversation.say(channel, textOf(content, channel));
    // A request's messages do not say how they ended.
    conversation.endResponse(content.some(({ type }) => type === "tool-call") ? "tool-calls" : finish);
  }
}
