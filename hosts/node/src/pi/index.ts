// The pi extension.

import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import type { Channel } from "../binding/protocol.js";
import { isOff } from "../machine/environment.js";
import { tolerate } from "../machine/faults.js";
import { COMMAND, runCommand } from "../plugin/command.js";
import { TOOLS } from "../plugin/tools.js";
import { Conversation, HARNESS, pawlMessage, tell } from "./conversation.js";

const CHANNELS: Record<string, Channel> = { thinking_delta: "reasoning", text_delta: "text", toolcall_delta: "tool" };

/** Without a screen pi exits right after its answer, so jobs would never finish unless it waited. */
const HEADLESS_JOB_GRACE_MS = 15_000;

export default function pawl(pi: ExtensionAPI): void {
  if (isOff()) return;
  let current: Conversation | undefined;

  /** Never throws: an exception in `tool_call` would block the tool. */
  const visit = <T>(action: (conversation: Conversation) => T) => tolerate(HARNESS, () => current && action(current));

  function session() {
    if (!current) throw new Error("pawl could not start in this session; `pawl doctor` says why");
    return current.session;
  }

  pi.on("session_start", (_, context) => {
    current = tolerate(HARNESS, () => new Conversation(pi, context));
    current?.session.start();
  });

  pi.on("session_shutdown", async (_, context) => {
    const closing = tolerate(HARNESS, () => current?.close(context.hasUI ? 0 : HEADLESS_JOB_GRACE_MS));
    current = undefined;
    await closing;
  });

  pi.on("before_agent_start", (event) =>
    visit((conversation) => {
      const recalled = conversation.beginRun(event.messageType === "user" ? event.prompt : undefined);
      const { profile } = conversation.session;
      if (profile) event.systemPromptOptions.sections.pawl_profile = profile;
      return recalled ? { message: pawlMessage(recalled) } : undefined;
    }),
  );

  pi.on("context", ({ messages }) =>
    visit((conversation) => {
      const unstored = conversation.beginRequest();
      return unstored
        ? { messages: [...messages, { role: "custom" as const, ...pawlMessage(unstored), timestamp: Date.now() }] }
        : undefined;
    }),
  );

  pi.on("message_update", ({ assistantMessageEvent: event }) => {
    const channel = CHANNELS[event.type];
    if (channel && "delta" in event) visit((conversation) => conversation.feed(channel, event.delta));
  });

  pi.on("message_end", ({ message }) =>
    visit((conversation) => {
      if (message.role === "user") conversation.hear(message);
      const replacement = message.role === "assistant" ? conversation.respond(message) : undefined;
      return replacement && { message: replacement };
    }),
  );

  pi.on("tool_call", ({ toolCallId, toolName, input }) => {
    const reason = visit((conversation) => conversation.denial(toolCallId, toolName, input));
    return reason === undefined ? undefined : { block: true, reason };
  });

  pi.on("tool_execution_start", ({ toolCallId, args }) => visit((conversation) => conversation.beginCall(toolCallId, args)));
  pi.on("tool_execution_end", (event) => visit((conversation) => conversation.endCall(event)));
  pi.on("turn_end", () => visit((conversation) => conversation.endRequest()));
  pi.on("agent_settled", ({ aborted }) => visit((conversation) => conversation.settle(aborted)));
  pi.on("session_compact", () => void visit(({ session }) => session.report({ type: "compaction" })));

  pi.registerCommand(COMMAND.name, {
    description: COMMAND.description,
    getArgumentCompletions: (prefix) =>
      COMMAND.actions.filter((action) => action.startsWith(prefix)).map((value) => ({ value, label: value })),
    async handler(input, context) {
      const { ok, text } = runCommand(session(), input);
      tell(context, text, ok ? "info" : "error");
    },
  });

  for (const { isReadOnly, run, ...definition } of TOOLS) {
    pi.registerTool({
      ...definition,
      label: definition.name,
      annotations: { readOnlyHint: isReadOnly, destructiveHint: false },
      execute: async (_, input) => ({ content: [{ type: "text", text: await run(session(), input) }], details: undefined }),
    });
  }
}
