// What the plugin uses of opencode 1, after `@opencode-ai/plugin` 1.19.

import type { Block } from "../../plugin/content.js";
import type { CutMark } from "../cuts.js";

export interface ModelName {
  providerID: string;
  modelID: string;
}

export interface Part {
  id: string;
  sessionID: string;
  messageID: string;
  type: string;
  text?: string;
  synthetic?: boolean;
  ignored?: boolean;
  metadata?: Partial<CutMark>;
  time?: { end?: number };
  /** Why a response ended, in its `step-finish`. */
  reason?: string;
  tool?: string;
  callID?: string;
  state?: { status: string; input: unknown; output?: string; error?: string };
}

/** What a user's message chooses for the requests that answer it. */
export interface Choices {
  agent: string;
  model: ModelName & { variant?: string };
  system?: string;
  tools?: Record<string, boolean>;
  format?: unknown;
}

export interface Message {
  info: { id: string; sessionID: string; role: string };
  parts: Part[];
}

export interface Failure {
  name: string;
  data?: { message?: string };
}

export interface Event {
  type: string;
  properties: {
    sessionID?: string;
    part?: Part;
    info?: { id: string; summary?: unknown };
    error?: Failure;
    permission?: string;
  };
}

export interface Prompt extends Partial<Choices> {
  variant?: string;
  noReply?: boolean;
  parts: Pick<Part, "type" | "text" | "synthetic" | "metadata">[];
}

export interface Reply {
  info: { error?: Failure; finish?: string; tokens: { input: number; output: number } };
  parts: Part[];
}

type Call<Request, Answer = unknown> = (request: Request & { throwOnError: true }) => Promise<{ data: Answer }>;
type OfSession = { path: { id: string } };

export interface Client {
  session: {
    get: Call<OfSession, { parentID?: string }>;
    create: Call<{ body: { parentID: string; title: string } }, { id: string }>;
    prompt: Call<OfSession & { body: Prompt }, Reply>;
    abort: Call<OfSession>;
    delete: Call<OfSession>;
  };
  tui: { showToast: Call<{ body: { message: string; variant: "info"; duration: number } }> };
}

export interface PluginInput {
  client: Client;
  directory: string;
}

/** A built-in tool has `output`, and one of an MCP server `content`. */
export interface ToolResult {
  output?: string;
  attachments?: { url: string }[];
  metadata?: { exit?: number | null };
  content?: Block[];
  isError?: boolean;
}

type Hook<Input, Output> = (input: Input, output: Output) => Promise<void>;
type ToolCall = { sessionID: string; callID: string; tool: string };

export interface Hooks {
  config?(settings: { command?: Record<string, { template: string; description: string }> }): Promise<void>;
  event?(input: { event: Event }): Promise<void>;
  dispose?(): Promise<void>;
  tool?: Record<string, { description: string; args: object; execute(input: unknown, context: { sessionID: string }): Promise<string> }>;
  "tool.definition"?: Hook<{ toolID: string }, { jsonSchema?: object }>;
  "command.execute.before"?: Hook<{ command: string; sessionID: string; arguments: string }, unknown>;
  "chat.message"?: Hook<{ sessionID: string }, { message: Choices & { id: string }; parts: Part[] }>;
  "chat.params"?: Hook<{ sessionID: string; agent: string; message: Choices }, { maxOutputTokens?: number }>;
  "experimental.chat.system.transform"?: Hook<{ sessionID?: string }, { system: string[] }>;
  "experimental.chat.messages.transform"?: Hook<unknown, { messages: Message[] }>;
  "tool.execute.before"?: Hook<ToolCall, { args: unknown }>;
  "tool.execute.after"?: Hook<ToolCall & { args: unknown }, ToolResult>;
}
