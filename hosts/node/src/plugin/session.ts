import { readFileSync } from "node:fs";
import type { Caller, Commands, Effect, EventKind, ModelRequest, Plan, Queries, SessionStatus, ToolKind } from "../binding/protocol.js";
import { tolerate } from "../machine/faults.js";
import { goneFiles, projectAt } from "../machine/project.js";
import { type InstructionFiles, readInstructions } from "./instructions.js";
import { type AskModel, JobRunner } from "./jobs.js";
import { Link } from "./link.js";
import { Rebuilder } from "./rebuild.js";
import { ResponseGuard } from "./response.js";

const VERSION: string = JSON.parse(readFileSync(new URL("../../package.json", import.meta.url), "utf8")).version;

/** What a harness does for a session. */
export interface Harness {
  /** The kinds of its own tools, by name. The component guesses those of any others. */
  tools: Record<string, ToolKind>;
  /** The files of a project that it gives its model. */
  instructions?: InstructionFiles;
  /** The number of equal calls in a row at which it would now step in by itself. */
  repeatLimit?(): number | undefined;
  /** Gives the model a text with its next request. */
  inject(text: string): void;
  /** Tells the user, and not the model. `id` names the journal entry or preference. */
  notify(text: string, id?: string): void;
  /** Tells the user in passing what was injected. The default is `notify`. */
  mention?(text: string): void;
  /** The harness's model, once the session has one. */
  model(): AskModel | undefined;
}

export interface Request {
  /** How many times it has been retried after a cut. */
  attempt: number;
  /** Whether it cannot be retried. */
  last?: boolean;
  /** Aborted once the user has stopped it. */
  signal?: AbortSignal;
  details: Record<string, unknown>;
}

/** What the plugins share: one agent's session, whose effects are carried out through a `Harness`. Faults are recorded, not thrown. */
export class Session {
  readonly caller: Caller;
  readonly #harness: Harness;
  readonly #link: Link;
  readonly #jobs: JobRunner;
  readonly #rebuilder: Rebuilder;
  #profile = "";
  #isOn = true;

  constructor(caller: Caller, folder: string | undefined, harness: Harness) {
    this.caller = { ...caller, project: tolerate(caller.harness, () => projectAt(folder)) ?? { folder } };
    this.#harness = harness;
    this.#link = new Link(this.caller, (work) => this.#carryOut(work));
    this.#jobs = new JobRunner(caller.harness, this.#link.pawl, harness);
    this.#rebuilder = new Rebuilder(caller.harness);
  }

  /** The section of the system prompt. The component keeps it the same for the whole session. */
  get profile(): string {
    return this.#isOn ? this.#profile : "";
  }

  start(): void {
    const root = this.caller.project?.folder;
    const instructions = root && tolerate(this.caller.harness, () => readInstructions(root, this.#harness.instructions ?? []));
    this.report({ type: "start", version: VERSION, instructions });
  }

  /** Sends an event and carries out its effects, but for `deny`, `retry` and `stop`, which are the caller's to act on. */
  report(event: EventKind): Effect[] {
    if (event.type === "switch") this.#isOn = event.on;
    const effects = this.#send(this.#withKind(event)).flatMap((effect) => this.#withoutGoneFiles(effect));
    for (const effect of effects) tolerate(this.caller.harness, () => this.#carryOut(effect));
    return effects;
  }

  /** Returns the denial if the call is not to run. */
  denial(id: string, tool: string, input: string): Extract<Effect, { type: "deny" }> | undefined {
    return this.report({ type: "tool-call", id, tool, input }).find((effect) => effect.type === "deny");
  }

  plan(request: Omit<ModelRequest, keyof Caller>): Plan {
    return this.#link.plan({ ...this.caller, ...request });
  }

  guard({ watch: settings }: Plan, { signal, details, ...request }: Request): ResponseGuard {
    const watch = settings ? tolerate(this.caller.harness, () => this.#link.pawl.watch(settings)) : undefined;
    return new ResponseGuard(this.caller.harness, watch, (verdict, timing) => {
      // Deltas still drain after the user's Stop, and a retry would undo it.
      if (signal?.aborted) return undefined;
      for (const effect of this.report({ type: "cut", verdict, ...request, details: { ...details, ...timing } })) {
        if (effect.type === "retry" || effect.type === "stop") return { type: effect.type, text: effect.text, rule: verdict.rule };
      }
      return undefined;
    });
  }

  /** A console query about this session's project. Unlike the rest, it throws: someone asked, and wants the reason. */
  query<Op extends keyof Queries>(request: Queries[Op]["request"] & { op: Op }): Queries[Op]["answer"] {
    return this.#link.read((pawl) => pawl.query({ project: this.caller.project, ...request }));
  }

  /** What the last turn was given, counting events that wait for the store. It throws as `query` does. */
  status(): SessionStatus {
    const { harness, session, agent } = this.caller;
    return this.query({ op: "session.status", harness, session, agent, earlier: this.#link.earlier() });
  }

  /** A console command, which throws as `query` does. */
  command<Op extends keyof Commands>(request: Commands[Op]["request"] & { op: Op }): Commands[Op]["answer"] {
    return this.#link.write((pawl) => pawl.command({ project: this.caller.project, ...request }));
  }

  /** Whether any model does the jobs. */
  get hasBackend(): boolean {
    return this.#jobs.backend.kind !== "none";
  }

  wakeJobs(): void {
    this.#jobs.wake();
  }

  /** The harness now has a model, for which jobs may have been left waiting. */
  noteModelReady(): void {
    this.#jobs.wakeIfModelWasLacking();
  }

  /** Ends the session, giving its jobs `graceMs` to finish. */
  async close(graceMs: number): Promise<void> {
    this.report({ type: "end" });
    await Promise.all([this.#jobs.stop(graceMs), this.#rebuilder.stop()]);
    this.#link.close();
  }

  #send(event: EventKind): Effect[] {
    return this.#link.handle({ ...this.caller, jobs: this.hasBackend, repeatLimit: this.#harness.repeatLimit?.(), ...event });
  }

  /** The effect or, if it points to files that are gone, those that replace it. After a fault there are none. */
  #withoutGoneFiles(effect: Effect): Effect[] {
    if (effect.type !== "inject" || (effect.slot !== "profile" && effect.slot !== "recall")) return [effect];
    const root = effect.root ?? this.caller.project?.folder;
    const files = root ? goneFiles(root, effect.files ?? []) : [];
    return files.length > 0 ? this.#send({ type: "files-gone", slot: effect.slot, files }) : [effect];
  }

  #withKind(event: EventKind): EventKind {
    if (event.type !== "tool-call" && event.type !== "tool-result") return event;
    const { tools } = this.#harness;
    return Object.hasOwn(tools, event.tool) ? { ...event, kind: tools[event.tool] } : event;
  }

  #carryOut(effect: Effect): void {
    if (effect.type === "work" && effect.rebuild) this.#rebuilder.start(this.caller.project);
    if (effect.type === "work") this.#jobs.wake();
    else if (effect.type === "notify") this.#harness.notify(effect.text, effect.id ?? undefined);
    else if (effect.type === "inject") this.#inject(effect);
  }

  #inject({ slot, text, notice }: Extract<Effect, { type: "inject" }>): void {
    if (slot === "profile") this.#profile = text;
    else this.#harness.inject(text);
    if (!notice) return;
    if (this.#harness.mention) this.#harness.mention(notice);
    else this.#harness.notify(notice);
  }
}
