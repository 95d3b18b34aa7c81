// The component's records, and the JSON that `docs/protocol.md` describes field by field.

import type { Query as WitQuery } from "../../component/interfaces/pawl-core-experiences.js";
import type { Verdict } from "../../component/interfaces/pawl-core-guard.js";
import type { Step, Turn as WitTurn } from "../../component/interfaces/pawl-core-turns.js";
import type { Project } from "../../component/interfaces/pawl-core-types.js";

export type { Cue, Item, Selection } from "../../component/interfaces/pawl-core-experiences.js";
export type { Channel } from "../../component/interfaces/pawl-core-guard.js";
export type { Evaluation } from "../../component/interfaces/pawl-core-turns.js";
export type { Project, Step, Verdict };

/** Values by the name of their setting, such as `{ "guard.preset": "patient" }`. */
export type Settings = Record<string, string | number | boolean | null>;

export type Rating = "positive" | "negative";

export interface Goal {
  id: string;
  phase: string;
}

export interface TurnDetails {
  at?: number;
  harness?: string;
  session?: string;
  requests?: number;
  guards?: number;
  steered?: boolean;
  rating?: Rating;
  reply?: string;
  goal?: Goal;
  delegated?: boolean;
  jobs?: boolean;
}

/** A user's request and all that the agent did about it. */
export type Turn = Omit<WitTurn, "details"> & { details?: TurnDetails };

/** What to recall. `cue` defaults to `task`, and `floor` to true. */
export type Query = Pick<WitQuery, "project" | "text"> & Partial<WitQuery>;

export interface Caller {
  harness: string;
  session: string;
  agent?: string;
  project?: Project;
  model?: string;
  provider?: string;
}

export interface TurnEnd {
  type: "turn-end";
  turn?: string;
  end?: string;
  answer?: string;
  goal?: Goal;
  task?: string;
  steps?: Step[];
  requests?: number;
  guards?: number;
}

export type EventKind =
  | { type: "start"; version?: string; hasProfile?: boolean }
  | { type: "prompt"; turn: string; text: string }
  | { type: "step"; reasoning?: string }
  | { type: "tool-call"; id?: string; tool: string; input: string }
  | ({ type: "tool-result"; id?: string } & Step)
  | { type: "cut"; verdict: Verdict; attempt?: number; last?: boolean; details?: Record<string, unknown> }
  | { type: "compaction" }
  | TurnEnd
  | { type: "feedback"; turn?: string; rating?: Rating; text?: string; goal?: Goal }
  | { type: "switch"; on: boolean }
  | { type: "end" };

export type SessionEvent = Caller & EventKind & { locale?: string; jobs?: boolean; settings?: Settings; cursor?: unknown };

export type Effect =
  | { type: "inject"; slot: string; text: string }
  | { type: "deny" | "retry" | "stop"; text: string }
  | { type: "notify"; text: string; id: string | null }
  | { type: "work" };

export interface ModelRequest extends Caller {
  attempt?: number;
  effort?: string;
  efforts?: string[];
  roles?: string[];
}

export interface Plan {
  watch: Settings | null;
  effort?: string | null;
  stripBefore?: number | null;
  model?: string | null;
  reason?: string | null;
}

export interface Worker {
  model?: boolean;
  harness?: string;
  files?: boolean;
  locked?: boolean;
  locale?: string;
  settings?: Settings;
}

export interface ModelJob {
  type: "model";
  id: string;
  purpose: string;
  system: string;
  prompt: string;
  maxTokens: number;
  timeoutMs: number;
  model: string | null;
  notice: string | null;
}

export type FileOp =
  | { op: "write"; path: string; text: string; base64?: boolean; executable?: boolean }
  | { op: "append"; path: string; text: string }
  | { op: "move"; from: string; to: string }
  | { op: "remove"; path: string }
  | { op: "link"; name: string; path: string }
  | { op: "unlink"; name: string };

export type Job = ModelJob | { type: "files"; id: string; ops: FileOp[] };

export interface JobResult {
  id: string;
  text?: string;
  error?: string;
  inputTokens?: number;
  outputTokens?: number;
  settings?: Settings;
}

/** A console query or command. */
export interface ConsoleRequest {
  op: string;
  project?: Project;
  settings?: Settings;
  [field: string]: unknown;
}
