// Reports DSH's turns, tool calls, goals and feedback, and delivers what is injected.

import { outputOf } from "../plugin/content.js";
import type { Context, ToolExecution, ToolResult } from "./api.js";
import type { Conversations } from "./conversations.js";

const inputOf = (execution: ToolExecution) => JSON.stringify(execution.arguments ?? {});

/** A command that fails is not an error to DSH. Its exit code is null if it was killed. */
const succeeded = ({ isError, value }: ToolResult) =>
  !isError && (value?.exitCode === undefined || value.exitCode === 0) && !value?.timedOut;

export function followTurns(context: Context, conversations: Conversations): void {
  context.on("agent/pre-step", async ({ agent, messages, turn }, next) => {
    const decision = await next();
    const added = conversations.visit(agent, (conversation) => {
      const goal = context.get("goals")?.get(agent);
      return conversation.beginStep(turn, messages, goal?.phase === "active" ? goal : undefined);
    });
    return decision.kind === "reject" || !added?.length ? decision : { ...decision, messages: [...decision.messages, ...added] };
  });

  context.on("tools/pre-execute", (execution, next) => {
    const reason = conversations.visit(execution.agent, (conversation) =>
      conversation.denial(execution.callId, execution.name, inputOf(execution)),
    );
    return reason === undefined ? next() : { kind: "deny", reason };
  });

  context.on("tools/result", (execution, result) => {
    conversations.visit(execution.agent, ({ session }) => {
      const step = { tool: execution.name, input: inputOf(execution), ok: succeeded(result), output: outputOf(result.content) };
      session.report({ type: "tool-result", id: execution.callId, ...step });
    });
  });

  context.on("goal/changed", ({ agent, change: { goal } }) => {
    conversations.visit(agent, (conversation) => goal && conversation.changeGoal(goal));
  });

  context.on("session/event", (session, event) => {
    const log = () => session.snapshotEvents?.() ?? session.events ?? [];
    const agent = context.agents.get(session.header.id);
    conversations.visit(agent, (conversation) => conversation.observe(event, log));
  });

  context.on("feedback/committed", ({ meta, events }) =>
    conversations.revisit(meta, (conversation) => {
      for (const event of events.slice(-1)) conversation.observe(event, () => events);
    }),
  );
}
