// Reports what opencode 1 tells only through its events.

import type { Conversation } from "../conversation.js";
import type { Event, Part } from "./api.js";

function notePart(conversation: Conversation, { type, text = "", time, reason = "", tool = "", callID = "", state }: Part): void {
  if ((type === "reasoning" || type === "text") && time?.end) conversation.say(type, text);
  else if (type === "step-finish") conversation.endResponse(reason);
  // A tool that throws skips `tool.execute.after`.
  else if (state?.status === "error") conversation.endCall(callID, tool, state.input, false, state.error ?? "");
}

/** Returns a function that takes a session's events in order. */
export function observer(): (conversation: Conversation, event: Event) => void {
  /** The id of each session's newest summary, which is no answer. */
  const summaries = new WeakMap<Conversation, string>();
  return (conversation, { type, properties: { part, info, error, permission } }) => {
    switch (type) {
      case "message.updated":
        if (info?.summary === true) summaries.set(conversation, info.id);
        break;
      case "message.part.updated":
        if (part && part.messageID !== summaries.get(conversation)) notePart(conversation, part);
        break;
      case "permission.asked":
        if (permission === "doom_loop") conversation.noteOwnGuard();
        break;
      case "session.compacted":
        conversation.session.report({ type: "compaction" });
        break;
      case "session.error":
        conversation.expectEnd(error?.name === "MessageAbortedError" ? "aborted" : "error");
        break;
      case "session.idle":
        conversation.endTurn();
        break;
    }
  };
}
