// The DeepSeek Harness plugin.

import { isOff } from "../machine/environment.js";
import { COMMAND, runCommand } from "../plugin/command.js";
import { TOOLS } from "../plugin/tools.js";
import type { Context } from "./api.js";
import { Conversations } from "./conversations.js";
import { planRequests } from "./requests.js";
import { guardStreams } from "./streams.js";
import { followTurns } from "./turns.js";
import { servePage } from "./web/routes.js";

export const name = "pawl";
export const inject = ["agents", "llm"];

/** After the sections about tools, and before the deployment's own last words. */
const PROFILE_ORDER = 9500;

function addSurfaces(context: Context, conversations: Conversations): void {
  context.inject(["systemPrompt"], ({ systemPrompt }) => {
    // In a section's own text, a `{{x}}` of the user's would fail the turn. A variable's value is never read that way.
    systemPrompt.variable("pawl_profile", ({ agent }) => conversations.visit(agent, ({ session }) => session.profile) ?? "");
    systemPrompt.section({ name: "pawl", order: PROFILE_ORDER, text: "{{pawl_profile}}" });
  });

  context.inject(["commands"], ({ commands }) => {
    commands.register({
      name: COMMAND.name,
      description: COMMAND.description,
      input: { hint: COMMAND.actions.join(" | ") },
      handler({ agent, rawInput }) {
        const { ok, text } = runCommand(conversations.of(agent).session, rawInput);
        return { kind: ok ? "success" : "error", text };
      },
    });
  });

  context.inject(["tools"], ({ tools }) => {
    for (const { name, description, parameters, run } of TOOLS) {
      tools.register({
        name,
        description,
        parameters,
        output: { schema: { type: "string" }, render: (_, text) => [{ type: "text", text }] },
        async execute(input, { agent }) {
          if (!agent) throw new Error("this tool works only inside a session");
          return run(conversations.of(agent).session, input);
        },
      });
    }
  });
}

export function apply(context: Context): void {
  if (isOff()) return;
  const conversations = new Conversations(context);
  conversations.on("notice", ({ text }) => process.stderr.write(`\n${text}\n`));
  context.on("agent/disposed", ({ agent }) => conversations.close(agent.session.header.id));
  context.effect(() => () => conversations.closeAll());

  followTurns(context, conversations);
  planRequests(context, conversations);
  guardStreams(context, conversations);
  addSurfaces(context, conversations);
  servePage(context, conversations);
}
