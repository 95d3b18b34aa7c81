// Compiled against the packed package by `../types.test.mjs`, and never run.

import type { Caller, ConsoleRequest, Effect, EventKind, Job, Pawl, Plan, SessionEvent, Status, TurnEnd } from "pawl";

declare const pawl: Pawl;
declare function expect<T>(value: NoInfer<T>): void;

// An answer has the type of its operation.
const status = pawl.query({ op: "status" });
expect<Status>(status);
expect<string | undefined>(status.jobs.lastError?.message);
// @ts-expect-error: it is a number.
expect<string>(status.jobs.waiting);
const forgotten = pawl.command({ op: "memory.forget", all: true, project: { name: "shop" } });
expect<number>(forgotten.forgotten);
const { items } = pawl.query({ op: "memory.search", text: "total", limit: 1 });
expect<boolean[]>(items.map((item) => item.clearsFloor));

// Loose requests, and answers whose type the caller names.
declare const loose: ConsoleRequest;
expect<Record<string, unknown>>(pawl.query(loose));
expect<Record<string, unknown>>(status);
expect<unknown>(pawl.command({ op: "allow" }).more);
pawl.query({ op: "a later one", field: 1 });
pawl.query({ op: "status", field: 1 });
expect<string>(pawl.query<{ mine: string }>({ op: "status" }).mine);
// biome-ignore lint/suspicious/noExplicitAny: callers do this.
pawl.query<any>({ op: "status" }).anything.at.all;
export const named: { mine: string } = pawl.query({ op: "status" });

// Values that a program makes or reads itself.
declare const text: string;
export const plan: Plan = { watch: null };
export const effect: Effect = { type: "inject", slot: text, text };
export const job: Job = { type: "files", id: "1", ops: [{ op: "write", path: "a", text }] };
export const end: TurnEnd = { type: "turn-end" };
declare const caller: Caller;
declare const kind: EventKind;
const event: SessionEvent = { ...caller, ...kind };
expect<string | undefined>(event.agent);
if (event.type === "tool-result") expect<string[]>([event.tool, event.input, event.output]);
if (event.type === "cut") expect<number>(event.verdict.offset);
pawl.handle({ ...caller, type: "tool-call", tool: "bash", input: "ls", kind: "shell" });
pawl.watch(pawl.plan(caller).watch ?? {});
