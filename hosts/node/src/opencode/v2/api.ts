// What the plugin uses of opencode 2, after `@opencode/plugin` 2.3.

import type { CutMark } from "../cuts.js";

/** A block of a request's message or of a tool's result. */
export interface Part {
  type: string;
  text?: string;
  /** The call's, in a call or a result. */
  id?: string;
  /** A file's. */
  uri?: string;
}

/** A message as it is sent. Results are messages of their own, without an id. */
export interface Message {
  id?: string;
  role: string;
  content: Part[];
}

export interface Stored {
  id: string;
  type: string;
  metadata?: Partial<CutMark>;
  content?: Part[];
  finish?: string;
}

export interface ModelName {
  providerID: string;
  id: string;
}

export interface Synthetic {
  sessionID: string;
  /** For the model. */
  text: string;
  /** For the user, who sees nothing of a message without one. */
  description?: string;
  metadata?: Partial<CutMark>;
  /** Whether it wakes a session that is idle. One that is running takes it either way. */
  resume: boolean;
}

export interface Event {
  type: string;
  data?: { sessionID?: string };
}

interface SessionHooks {
  prompt: { messageID: string; prompt: { text: string } };
  context: { model: ModelName; system: Part[]; messages: Message[] };
  compaction: { messages: Message[] };
  "experimental.idle": object;
  "http.request": { kind: string; request: Request };
  "http.response": { kind: string; request: Request; response: Response };
}

type ToolCall = { id: string; tool: string; input: unknown };

export type ToolOutcome =
  | { status: "completed"; result: { content?: string | Part[]; metadata?: { exit?: number | null } } }
  | { status: "error"; error: { message: string } };

interface ToolHooks {
  "execute.before": ToolCall;
  "execute.after": ToolCall & ToolOutcome;
}

type Hook<Hooks> = <Name extends keyof Hooks>(
  name: Name,
  take: (input: Hooks[Name] & { sessionID: string }) => unknown,
) => Promise<unknown>;
type Transform<Item> = (edit: (editor: { add(item: Item): void }) => void) => Promise<unknown>;

export interface Context {
  location: { directory: string };
  event: { subscribe(options: { signal: AbortSignal }): AsyncIterable<Event> };
  generate: { text(request: { prompt: string; model: ModelName }, options: { signal: AbortSignal }): Promise<{ text: string }> };
  session: {
    hook: Hook<SessionHooks>;
    get(request: { sessionID: string }): Promise<{ parentID?: string }>;
    context(request: { sessionID: string }): Promise<Stored[]>;
    synthetic(message: Synthetic): Promise<unknown>;
  };
  tool: {
    hook: Hook<ToolHooks>;
    transform: Transform<{
      name: string;
      description: string;
      input: object;
      options: { codemode: boolean };
      execute(input: unknown, context: { sessionID: string }): Promise<{ content: string }>;
    }>;
  };
  command: {
    transform: Transform<{
      name: string;
      description: string;
      execute(input: { sessionID: string; prompt: { text: string } }): Promise<void>;
    }>;
  };
}
