// pawl's notices, tools and command in opencode 1.

import { isMainThread } from "node:worker_threads";
import { COMMAND, runCommand } from "../../plugin/command.js";
import { TOOLS } from "../../plugin/tools.js";
import type { Conversations } from "../conversations.js";
import type { Client, Hooks } from "./api.js";

const TOAST_MS = 10_000;

/** The full screen has its server in a worker. `opencode run` shows no toast, and draws no screen unless it is asked to. */
export const isHeadless = (): boolean =>
  isMainThread && process.argv.includes("run") && !process.argv.some((word) => ["-i", "--interactive", "--mini"].includes(word));

export function tell(client: Client, message: string): void {
  if (isHeadless()) process.stderr.write(`${message}\n`);
  else client.tui.showToast({ body: { message, variant: "info", duration: TOAST_MS }, throwOnError: true }).catch(() => {});
}

export function surfaces(client: Client, conversations: Conversations): Hooks {
  const tools = TOOLS.map(({ name, description, run }) => [
    name,
    { description, args: {}, execute: async (input, { sessionID }) => run(await conversations.session(sessionID), input) },
  ]) satisfies [string, NonNullable<Hooks["tool"]>[string]][];
  const command = { template: "$ARGUMENTS", description: COMMAND.description };
  let isCommandOurs = false;

  return {
    tool: Object.fromEntries(tools),
    // `args` takes Zod, or else makes every argument required.
    async "tool.definition"({ toolID }, definition) {
      const tool = TOOLS.find(({ name }) => name === toolID);
      if (tool) definition.jsonSchema = tool.parameters;
    },
    async config(settings) {
      settings.command = { [COMMAND.name]: command, ...settings.command };
      isCommandOurs = settings.command[COMMAND.name] === command;
    },
    async "command.execute.before"({ command: name, sessionID, arguments: input }) {
      if (name !== COMMAND.name || !isCommandOurs) return;
      tell(client, runCommand(await conversations.session(sessionID), input).text);
      // Only an exception keeps a command from the model.
      throw new Error("pawl has answered this command itself.");
    },
  };
}
