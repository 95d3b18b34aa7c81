import { randomUUID } from "node:crypto";
import type { Header, Message } from "./api.js";

/** A message from pawl. In the wrong shape for its log, or without an id, it would make the session unreadable. */
export function pawlMessage({ version }: Header, text: string, form: "recall" | "instructions"): Message {
  const source = version >= 4 ? { kind: "plugin:pawl", form } : { kind: "plugin", plugin: "pawl", form };
  return { id: randomUUID(), role: "user", content: [{ type: "text", text }], source };
}

/** Before log v4, tool results are blocks of a user message. */
export const roleOf = ({ role, content }: Message): string => (content.some((block) => block.type === "tool-result") ? "tool" : role);

/** The messages without the reasoning of those before `index`, or nothing if there is none to drop. */
export function withoutReasoning(messages: readonly Message[], index: number): Message[] | undefined {
  const isReasoning = (block: { type: string }) => block.type === "reasoning";
  const hasOldReasoning = (message: Message, at: number) => at < index && message.content.some(isReasoning);
  if (!messages.some(hasOldReasoning)) return undefined;
  return messages.flatMap((message, at) => {
    if (!hasOldReasoning(message, at)) return [message];
    // The replay state describes the blocks one by one, and would no longer fit.
    const { replayState: _, ...source } = message.source;
    const content = message.content.filter((block) => !isReasoning(block));
    return content.length > 0 ? [{ ...message, source, content }] : [];
  });
}
