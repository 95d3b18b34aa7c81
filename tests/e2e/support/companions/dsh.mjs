// A second DSH plugin, which stands in for the user's hands and for other people's plugins. `COMPANION` holds its orders as JSON.

import { randomUUID } from "node:crypto";

export const name = "companion";
export const inject = ["agents", "commands"];

const FOREIGN_CODE = "REASONING_LOOP";

const typed = (text) => ({ id: randomUUID(), role: "user", content: [{ type: "text", text }], source: { kind: "user" } });

export function apply(context) {
  const { before = [], after = [], stop, rate, goal, followUp } = JSON.parse(process.env.COMPANION);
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
  const unsaid = followUp ? [followUp] : [];
  context.on("agent/status", ({ agent, status }) => {
    if (status === "idle") for (const text of unsaid.splice(0)) agent.followup(typed(text));
  });
  const goals = () => context.get("goals");
  if (goal === "create") context.on("agent/inbox/claimed", ({ agent }) => goals().create(agent, { objective: "Finish the ledger report" }));
  if (goal?.completeOn) context.on(goal.completeOn, ({ agent }) => void goals().complete(agent, goals().get(agent)));

  // As the web page's buttons do.
  async function rateLastAnswer(sessionId) {
    const log = await context.get("sessionPersistence").open(sessionId, "read");
    const { events } = await log.read();
    await log.close();
    const messageId = events.findLast((event) => event.type === "assistant/message").data.message.id;
    await context.get("messageFeedback").put({ sessionId, messageId, rating: rate.rating, ifVersion: null });
  }
  if (rate) context.on("agent/created", () => rateLastAnswer(rate.session));

  context.on("session/event", (session, { type, data }) => {
    // The cut has been logged, and its retry is not yet decided.
    if (type === "assistant/attempt" && stop === "cut") queueMicrotask(stopAll);
    if (type === "turn/end" && data.reason.error?.code === FOREIGN_CODE) {
      queueMicrotask(() => context.agents.get(session.id).followup(typed("continue")));
    }
  });
  context.on("agent/request-error", ({ failure }, next) => (failure.code === FOREIGN_CODE ? { kind: "retry" } : next()));
}
