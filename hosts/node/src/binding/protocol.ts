// The component's records, and the JSON that `docs/reference/protocol.md` describes field by field. A type that is declared here
// takes the place of the generated one with its name, so that programs written for the first release still compile.

import type { Query as WitQuery } from "../../component/interfaces/pawl-core-experiences.js";
import type { Verdict } from "../../component/interfaces/pawl-core-guard.js";
import type { Step, Turn as WitTurn } from "../../component/interfaces/pawl-core-turns.js";
import type { Project } from "../../component/interfaces/pawl-core-types.js";
import type * as Json from "../generated/protocol.js";

export type { Cue, Item, Selection } from "../../component/interfaces/pawl-core-experiences.js";
export type { Channel } from "../../component/interfaces/pawl-core-guard.js";
export type { Evaluation } from "../../component/interfaces/pawl-core-turns.js";
export type * from "../generated/protocol.js";
export type { Project, Step, Verdict };

/** Each case of `T` without some of its fields. */
type Without<T, Names extends PropertyKey> = T extends unknown ? Omit<T, Names> : never;
type Replacing<T, Fields> = Omit<T, keyof Fields> & Fields;
type Optional<T, Names extends keyof T> = Replacing<T, Partial<Pick<T, Names>>>;

/** A user's request and all that the agent did about it. */
export type Turn = Replacing<WitTurn, { details?: Json.TurnDetails }>;

/** What to recall. `cue` defaults to `task`, and `floor` to true. */
export type Query = Pick<WitQuery, "project" | "text"> & Partial<WitQuery>;

/** Who sends an event or a model request. */
export type Caller = Pick<Json.EventBase, keyof Json.EventBase & keyof Json.ModelRequest>;

export type TurnEnd = Replacing<Omit<Json.TurnEndEvent, keyof Json.EventBase>, { steps?: Step[] }>;

/** The JSON has a default for every field of a step or a verdict. Here they are required, as they are in the WIT. */
type WholeEvent =
  | Exclude<Json.Event, { type: "tool-call" | "tool-result" | "cut" | "turn-end" }>
  | Replacing<Json.ToolCallEvent, Pick<Step, "tool" | "input">>
  | Replacing<Json.ToolResultEvent, Step>
  | Replacing<Json.CutEvent, { verdict: Verdict }>
  | TurnEnd;

/** What happened, without who says so. */
export type EventKind = Without<WholeEvent, keyof Json.EventBase>;

export type SessionEvent = Json.EventBase & EventKind;

/** Something for the host to do. Ignore an effect that you do not know: later releases add more. */
export type Effect = Exclude<Json.Effect, Json.InjectEffect> | Replacing<Json.InjectEffect, { slot: string }>;

export type Plan = Optional<Json.Plan, Exclude<keyof Json.Plan, "watch">>;

export type FileOp = Exclude<Json.FileOp, Json.WriteFileOp> | Optional<Json.WriteFileOp, "base64" | "executable">;

export type Job = Exclude<Json.Job, Json.FilesJob> | Replacing<Json.FilesJob, { ops: FileOp[] }>;

/** Any console query or command. `Queries` and `Commands` hold the exact types. */
export interface ConsoleRequest {
  op: string;
  project?: Project;
  settings?: Json.Settings;
  [field: string]: unknown;
}

/** An answer whose other fields read as `unknown`, so that `more` and `work` can be asked of any. */
export type Open<Answer> = Answer & Record<string, unknown>;
