// A second DSH plugin, which stands in for the user's hands and for other people's plugins. `COMPANION` holds its orders as JSON.

import { randomUUID } from "node:crypto";

export const name = "companion";
export const inject = ["agents", "commands"];

const FOREIGN_CODE = "REASONING_LOOP";

export function apply(context) {
  const { before = [], after = [], stop, rate, goal } = JSON.parse(process.env.COMPANION);
  const stopAll = () => {
    for (const agent of context.agents.list()) agent.cancel({ kind: "user" });
  };
  async function type(agent, lines) {
    for (const line of lines.splice(0)) {
      const { result } = await context.commands.execute(agent, line, [], new AbortController().signal);
      process.stderr.write(`${result.text}\n`);
    }
  }

  process.on("SIGUSR2", stopAll);
  context.on("agent/created", async ({ agent }) => {
    await type(agent, before);
  });
  context.on("agent/turn-stopping", ({ agent }) => type(agent, after));
  if (goal)
    context.on(
      "agent/inbox/claimed",
      ({ agent }) => context.get("goals").get(agent) ?? context.get("goals").create(agent, { objective: goal }),
    );

  let answerId;
  context.on("session/event", (session, { type, data }) => {
    if (type === "assistant/message") answerId = data.message.id;
    // The cut has been logged, and its retry is not yet decided.
    if (type === "assistant/attempt" && stop === "cut") queueMicrotask(stopAll);
    if (type !== "turn/end") return;
    if (data.reason.error?.code === FOREIGN_CODE) {
      const message = { id: randomUUID(), role: "user", content: [{ type: "text", text: "continue" }], source: { kind: "user" } };
      queueMicrotask(() => context.agents.get(session.id).followup(message));
    }
    // As the web page's buttons do, after the turn.
    const item = { messageId: answerId, rating: rate, version: randomUUID(), createdAt: 1, updatedAt: 1 };
    if (rate) queueMicrotask(() => session.append("feedback/message-put", { sessionId: session.id, item }));
  });
  context.on("agent/request-error", ({ failure }, next) => (failure.code === FOREIGN_CODE ? { kind: "retry" } : next()));
}
