// The tools that a plugin gives the agent.

import { AGENT_TOOLS } from "../generated/tools.js";
import { whenFree } from "../store/waiting.js";
import type { Session } from "./session.js";
import { runTool, TOOL } from "./tool.js";

/** The model has asked for the write, and waits for it as for any tool. */
const WRITE_WAIT_MS = 5000;

export interface Tool {
  name: string;
  description: string;
  /** The JSON Schema of its arguments. */
  parameters: object;
  isReadOnly: boolean;
  /** Gives the text for the model, or fails with the error for it. */
  run(session: Session, input: unknown): Promise<string>;
}

/** The component defines these tools, and checks their arguments. */
function passedOn({ name, description, inputSchema, readOnly }: (typeof AGENT_TOOLS)[number]): Tool {
  async function run(session: Session, input: unknown): Promise<string> {
    const call = {
      name,
      arguments: (input ?? {}) as Record<string, unknown>,
      harness: session.caller.harness,
      session: session.caller.session,
    };
    if (readOnly) return session.query({ op: "tools.read", ...call }).text;
    return whenFree(() => session.command({ op: "tools.write", ...call }).text, WRITE_WAIT_MS);
  }
  return { name: `pawl_${name}`, description, parameters: inputSchema, isReadOnly: readOnly, run };
}

export const TOOLS: Tool[] = [
  { ...TOOL, isReadOnly: true, run: async (session, input) => runTool(session, input) },
  ...AGENT_TOOLS.map(passedOn),
];
