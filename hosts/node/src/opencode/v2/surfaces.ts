// pawl's tools and command in opencode 2.

import { COMMAND, runCommand } from "../../plugin/command.js";
import { TOOLS } from "../../plugin/tools.js";
import type { Conversations } from "../conversations.js";
import type { Context } from "./api.js";
import type { Outbox } from "./outbox.js";

export async function addSurfaces(context: Context, conversations: Conversations, outbox: Outbox): Promise<void> {
  await context.tool.transform((tools) => {
    for (const { name, description, parameters, run } of TOOLS) {
      tools.add({
        name,
        description,
        input: parameters,
        // Otherwise only a script could call it, and pawl would learn from that script's output.
        options: { codemode: false },
        execute: async (input, { sessionID }) => ({ content: await run(await conversations.session(sessionID), input) }),
      });
    }
  });

  await context.command.transform((commands) =>
    commands.add({
      name: COMMAND.name,
      description: COMMAND.description,
      async execute({ sessionID, prompt }) {
        outbox.hold(sessionID, runCommand(await conversations.session(sessionID), prompt.text).text);
        await conversations.enter(sessionID, ({ isIdle }) => isIdle && outbox.send(sessionID));
      },
    }),
  );
}
