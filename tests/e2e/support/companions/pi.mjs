// A second pi extension, which stands in for the user's hands. `COMPANION` holds its orders as JSON.

export default function companion(pi) {
  const { stop, say } = JSON.parse(process.env.COMPANION);
  pi.on("session_start", (_, context) => process.on("SIGUSR2", () => context.abort()));

  // The loop has been cut, and its retry is not yet sent.
  pi.on("before_agent_start", ({ messageType }, context) => {
    if (stop === "cut" && messageType === "custom") context.abort();
  });

  // The loop has arrived, and pawl has yet to read it.
  pi.on("message_update", async ({ assistantMessageEvent }, context) => {
    if (stop !== "backlog" || assistantMessageEvent.type !== "thinking_start") return;
    await new Promise((resolve) => setTimeout(resolve, 200));
    context.abort();
  });

  const unsaid = say ? [say] : [];
  pi.on("tool_execution_start", () => {
    for (const { text, deliverAs } of unsaid.splice(0)) pi.sendUserMessage(text, { deliverAs });
  });
}
