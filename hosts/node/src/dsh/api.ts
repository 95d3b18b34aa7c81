// The part of DeepSeek Harness's plugin API that pawl uses. DSH ships no declarations.

import type { IncomingMessage, ServerResponse } from "node:http";
import type { Rating } from "../binding/protocol.js";
import type { Block } from "../plugin/content.js";

export interface Message {
  id: string;
  role: string;
  content: Block[];
  source: { kind: string; plugin?: string; form?: string; replayState?: unknown };
}

export interface Header {
  id: string;
  version: number;
  cwd?: string;
  origin?: string;
  parentSession?: string;
}

export type LogEvent =
  | { type: "turn/start"; data: { turn: number } }
  | { type: "turn/end"; data: { turn: number; reason: { kind: string } | null } }
  | { type: "user/message"; data: Message }
  | { type: "assistant/message"; data: { turn: number; message: Message; interrupted?: true } }
  | { type: "compaction/summary" }
  | { type: "feedback/message-put"; data: { item: { messageId: string; rating: Rating; note?: string } } }
  | { type: "feedback/record"; data: { text?: string } };

export interface CallConfig {
  provider: string;
  model: string;
  reasoningEffort?: string;
}

export interface DshSession {
  header: Header;
  append(type: "user/message", message: Message, options: { surfaceOp: "append" }): unknown;
  snapshotEvents?(): readonly LogEvent[];
  /** Before `snapshotEvents`. */
  events?: readonly LogEvent[];
}

export interface Agent {
  session: DshSession;
  options: Partial<CallConfig>;
}

export interface StreamOptions extends CallConfig {
  messages: readonly Message[];
  system?: string;
  maxTokens?: number;
  signal?: AbortSignal;
  sessionId?: string;
  /** Set on side calls, such as `compaction`. */
  purpose?: string;
}

export type Chunk =
  | { type: "reasoning-delta" | "text-delta"; text: string }
  | { type: "tool-call-delta"; argumentsDelta: string }
  | { type: "usage"; usage: { inputTokens: number; outputTokens: number } }
  | { type: "finish"; reason: { kind: string; failure?: { code: string; message: string } } }
  | { type: "block-start" | "block-end" };

export interface DshGoal {
  id: string;
  phase: string;
  objective: string;
}

export interface ToolExecution {
  callId: string;
  name: string;
  arguments: unknown;
  agent?: Agent;
}

export interface ToolResult {
  isError: boolean;
  content: Block[];
  value?: { exitCode?: number | null; timedOut?: boolean } | null;
}

export type StepDecision = { kind: "reject" } | { kind: "enter"; messages: Message[] };

interface Events {
  "agent/disposed"(payload: { agent: Agent }): void;
  "agent/pre-step"(payload: { agent: Agent; messages: Message[]; turn: number }, next: () => Promise<StepDecision>): Promise<StepDecision>;
  "agent/request"(payload: { agent: Agent }, next: () => Promise<CallConfig>): Promise<CallConfig>;
  "agent/request-error"(payload: { agent: Agent; failure: { code: string }; signal: AbortSignal }, next: () => Promise<unknown>): unknown;
  "feedback/committed"(inspection: { meta: Header; events: readonly LogEvent[] }): Promise<void>;
  "goal/changed"(payload: { agent: Agent; change: { goal?: DshGoal } }): void;
  "llm/stream"(options: StreamOptions, next: () => AsyncIterable<Chunk>): AsyncIterable<Chunk>;
  "session/event"(session: DshSession, event: LogEvent): void;
  "tools/pre-execute"(execution: ToolExecution, next: () => Promise<unknown>): unknown;
  "tools/result"(execution: ToolExecution, result: ToolResult): void;
}

export interface Llm {
  stream(options: StreamOptions): AsyncIterable<Chunk>;
  /** The efforts run from the lowest. */
  resolveModelInfo(provider: string, model: string): Promise<{ reasoning?: { efforts: { id: string }[]; defaultEffort?: string } }>;
}

/** The web profile's link to its page. Versions without a login have neither member. */
export interface Connection {
  requestRejection?(request: IncomingMessage): 401 | 403 | undefined;
  fetch?: unknown;
}

interface Services {
  connection: Connection;
  webServer: {
    /** Returns what removes the route. */
    register(route: { kind: "prefix"; path: string; handler(request: IncomingMessage, response: ServerResponse): unknown }): () => void;
  };
  commands: {
    register(command: {
      name: string;
      description: string;
      input: { hint: string };
      handler(invocation: { agent: Agent; rawInput: string }): { kind: "success" | "error"; text: string };
    }): unknown;
  };
  systemPrompt: {
    variable(name: string, value: (context: { agent?: Agent }) => string): unknown;
    section(section: { name: string; order: number; text: string }): unknown;
  };
  tools: {
    register(tool: {
      name: string;
      description: string;
      parameters: object;
      output: { schema: object; render(input: unknown, value: string): Block[] };
      execute(input: unknown, execution: ToolExecution): Promise<string>;
    }): unknown;
  };
}

export interface Context {
  agents: { get(sessionId: string): Agent | undefined };
  llm: Llm;
  on<Name extends keyof Events>(name: Name, listener: Events[Name], options?: { prepend: boolean }): unknown;
  /** Runs `use` once the services are there, which in some profiles is never. */
  inject<Name extends keyof Services>(services: Name[], use: (context: Pick<Services, Name> & Pick<Context, "effect">) => void): unknown;
  get(service: "goals"): { get(agent: Agent): DshGoal | undefined } | undefined;
  get(service: "sessionPersistence"): { locate?(header: Header): { path: string } | undefined } | undefined;
  /** What `setUp` returns is awaited when the plugin is unloaded. */
  effect(setUp: () => () => unknown): unknown;
}
