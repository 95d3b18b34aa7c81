// Watches DSH's model streams, cuts a loop, and retries with the correction.

import { type Cut, INSISTENCE, type ResponseGuard } from "../plugin/response.js";
import type { Chunk, Context, StreamOptions } from "./api.js";
import type { Conversation } from "./conversation.js";
import type { Conversations } from "./conversations.js";
import { pawlMessage, roleOf, withoutReasoning } from "./messages.js";

/** Not `REASONING_LOOP`: there are plugins that resume on that code, past any budget. */
const LOOP_CODE = "PAWL_LOOP";

function inspect(guard: ResponseGuard, chunk: Chunk): Cut | undefined {
  if (chunk.type === "reasoning-delta") return guard.feed("reasoning", chunk.text);
  if (chunk.type === "text-delta") return guard.feed("text", chunk.text);
  if (chunk.type === "tool-call-delta") return guard.feed("tool", chunk.argumentsDelta);
  return chunk.type === "finish" && !chunk.reason.failure ? guard.finish() : undefined;
}

/** Of the ways to end a stream, only a failing finish keeps its text out of later requests. */
async function* ending(cut: Cut): AsyncIterable<Chunk> {
  const message = cut.type === "stop" ? cut.text : `pawl cut a loop (${cut.rule}).`;
  yield { type: "finish", reason: { kind: "error", failure: { code: LOOP_CODE, message } } };
}

async function* guarded(upstream: AsyncIterable<Chunk>, open: () => ResponseGuard, onCut: (cut: Cut) => void): AsyncIterable<Chunk> {
  const guard = open();
  let cut: Cut | undefined;
  try {
    for await (const chunk of upstream) {
      cut = inspect(guard, chunk);
      if (cut) break;
      yield chunk;
    }
  } finally {
    guard.close();
  }
  if (!cut) return;
  onCut(cut);
  yield* ending(cut);
}

export function guardStreams(context: Context, conversations: Conversations): void {
  const rewritten = new WeakSet<StreamOptions>();

  function watch(conversation: Conversation, options: StreamOptions, next: () => AsyncIterable<Chunk>): () => AsyncIterable<Chunk> {
    const { purpose, signal, reasoningEffort: effort } = options;
    // Rejecting the step would end the turn too, but an active goal would then start its next round.
    if (conversation.insists && !purpose) return () => ending(INSISTENCE);
    const attempt = purpose ? 0 : conversation.attempt;
    const plan = conversation.session.plan({ attempt, roles: purpose ? [] : options.messages.map(roleOf) });
    const messages = withoutReasoning(options.messages, plan.stripBefore ?? 0);
    // The options are frozen and `next` takes none, so a changed request has to be sent afresh.
    const request = messages && { ...options, messages };
    if (request) rewritten.add(request);
    const open = () => conversation.session.guard(plan, { attempt, last: purpose !== undefined, signal, details: { effort, purpose } });
    return () =>
      guarded(request ? context.llm.stream(request) : next(), open, (cut) => {
        if (!purpose) conversation.correction = cut.type === "retry" ? cut.text : undefined;
      });
  }

  context.on(
    "llm/stream",
    (options, next) => {
      const agent = options.sessionId && !rewritten.has(options) ? context.agents.get(options.sessionId) : undefined;
      return (conversations.visit(agent, (conversation) => watch(conversation, options, next)) ?? next)();
    },
    { prepend: true },
  );

  // First in line, and it never passes a cut on: a provider's `always` policy would retry it without end.
  context.on(
    "agent/request-error",
    ({ agent, failure, signal }, next) => {
      if (failure.code !== LOOP_CODE) return next();
      return conversations.visit(agent, (conversation) => {
        const { correction, header } = conversation;
        conversation.correction = undefined;
        if (correction === undefined || signal.aborted) return undefined;
        // `agent.steer` would not reach the retry.
        agent.session.append("user/message", pawlMessage(header, correction, "instructions"), { surfaceOp: "append" });
        conversation.attempt++;
        return { kind: "retry" };
      });
    },
    { prepend: true },
  );
}
