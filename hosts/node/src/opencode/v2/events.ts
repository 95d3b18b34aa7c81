// Reports what opencode 2 tells only through its events.

import { recordFault } from "../../machine/faults.js";
import { type Conversation, HARNESS } from "../conversation.js";
import type { Conversations } from "../conversations.js";
import type { Context, Event } from "./api.js";
import type { Outbox } from "./outbox.js";

/** Returns whether the session is now idle. */
function observe(conversation: Conversation, { type }: Event): boolean {
  if (type === "session.compaction.ended") conversation.session.report({ type: "compaction" });
  else if (type === "session.execution.failed") conversation.expectEnd("error");
  else if (type === "session.execution.interrupted") conversation.expectEnd("aborted");

  const isIdle = /^session\.execution\.(succeeded|failed|interrupted)$/.test(type);
  if (isIdle) conversation.endTurn();
  return isIdle;
}

export async function followEvents(context: Context, conversations: Conversations, outbox: Outbox, signal: AbortSignal): Promise<void> {
  const record = (error: unknown) => signal.aborted || recordFault(HARNESS, error);
  try {
    for await (const event of context.event.subscribe({ signal })) {
      const id = event.data?.sessionID;
      if (id && conversations.visit(id, (conversation) => observe(conversation, event))) outbox.send(id).catch(record);
    }
  } catch (error) {
    record(error);
  }
}
