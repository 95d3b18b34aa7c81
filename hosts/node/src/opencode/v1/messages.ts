// Reads and changes opencode 1's messages.

import { outputOf } from "../../plugin/content.js";
import { beforeCut, cutsIn } from "../cuts.js";
import type { Message, Part, ToolResult } from "./api.js";

/** What was typed, or nothing if opencode or a plugin wrote the whole message. */
export function typedIn(parts: Part[]): string | undefined {
  const typed = parts.filter(({ type, synthetic, ignored }) => type === "text" && !synthetic && !ignored).map(({ text }) => text);
  return typed.length > 0 ? typed.join("\n") : undefined;
}

/** Adds text to a user's message. Parts are stored in the order of their ids, and one without ids fails the prompt. */
export function addPart(parts: Part[], text: string): void {
  const last = parts.at(-1);
  if (last) parts.push({ id: `${last.id}p`, sessionID: last.sessionID, messageID: last.messageID, type: "text", text, synthetic: true });
}

export function resultText({ output = "", attachments = [], content }: ToolResult): string {
  return outputOf(content ?? [{ type: "text", text: output }, ...attachments.map(({ url }) => ({ type: "file", data: url }))]);
}

export function addToResult(result: ToolResult, text: string): void {
  if (result.content) result.content.push({ type: "text", text });
  else result.output = `${result.output ?? ""}\n\n${text}`;
}

/** Adds text, for one request, to a user's message or to the last result in a response. */
export function addToMessage({ info, parts }: Message, text: string): void {
  const state = parts.findLast((part) => part.state)?.state;
  if (info.role === "user") addPart(parts, text);
  else if (state?.status === "error") state.error += `\n\n${text}`;
  else if (state) addToResult(state, text);
}

/** opencode leaves out a message that has no parts. */
export function dropCuts(messages: Message[]): void {
  const cuts = cutsIn(messages.map(({ info, parts }) => ({ id: info.id, isResponse: info.role !== "user", metadata: parts[0]?.metadata })));
  for (const message of messages) {
    const started = cuts.get(message.info.id);
    if (started) message.parts = beforeCut(message.parts, started, (part) => part.callID);
  }
}
