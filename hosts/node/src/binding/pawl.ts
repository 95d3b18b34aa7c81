import { locale, settingsFromVariables, storeAddress, variable } from "../machine/environment.js";
import { storeAt } from "../store/open.js";
import type { Store, Tables } from "../store/store.js";
import { pause } from "../store/waiting.js";
import { isBusy, PawlError } from "./error.js";
import { CALLS, type CallName, type Input, Instance, type Output } from "./instance.js";
import { cut, textLimit, toJson } from "./limits.js";
import type * as Protocol from "./protocol.js";
import type { Commands, Open, Queries } from "./protocol.js";
import { Recorder, tap } from "./recording.js";
import { Watch } from "./watch.js";

export interface PawlOptions {
  /** A store, the path of a SQLite file, or a `postgres://` URL. The default is the one that the `pawl` command uses. */
  store?: Store | string;
  /** A file to which every call is appended, for `replay`. The default is `PAWL_RECORD`. */
  record?: string;
}

function requireTexts(what: string, texts: Record<string, unknown>): void {
  for (const [name, text] of Object.entries(texts)) {
    if (typeof text !== "string") throw new PawlError("invalid", `the ${name} of ${what} must be a string, not ${typeof text}`);
  }
}

/** A recording names every field, and JSON would leave out those that were never set. */
function everyField(project: Protocol.Project | undefined): Protocol.Project {
  if (typeof project !== "object" || !project) throw new PawlError("invalid", "a project is needed: use projectAt(folder) or { name }");
  const { name, folder, repository, remote } = project;
  return { name, folder, repository, remote };
}

/** Adds what this machine knows: the locale, and the settings that variables give. */
const localised = (request: { settings?: Protocol.Settings }) => ({
  locale: locale(),
  ...request,
  settings: { ...settingsFromVariables(), ...request.settings },
});

/** An event that `session.rehearse` gave to keep is complete and cut already. */
function eventJson(event: { settings?: Protocol.Settings; steps?: unknown; kept?: unknown }): string {
  if (event.kept) return toJson(event);
  return toJson(localised(event), textLimit(Array.isArray(event.steps) ? event.steps.length : 0));
}

function consoleJson(request: Protocol.ConsoleRequest): string {
  const { op, event } = request;
  const rehearsed = op === "session.rehearse" && event && typeof event === "object" ? { event: JSON.parse(eventJson(event)) } : {};
  return toJson({ utcOffset: -new Date().getTimezoneOffset(), ...localised(request), ...rehearsed });
}

/**
 * One instance of the component over one store, both opened on first use. Every call is synchronous, runs in one
 * transaction, and throws a `PawlError` if it fails. `now` is in Unix milliseconds.
 */
export class Pawl implements Disposable {
  readonly #instance = new Instance();
  readonly #store: Store;
  readonly #recorder: Recorder | undefined;

  constructor({ store = storeAddress(), record = variable("PAWL_RECORD") }: PawlOptions = {}) {
    this.#store = typeof store === "string" ? storeAt(store) : store;
    this.#recorder = record ? new Recorder(record) : undefined;
  }

  /** Begins to watch one model response. It needs no store. */
  watch(settings: Protocol.Settings = {}): Watch {
    const json = toJson(settings);
    const open = () => this.#instance.openWatch(json);
    return new Watch(this.#recorder ? this.#recorder.watch(json, open) : open());
  }

  /** Scores a turn and stores what is worth keeping. */
  evaluateTurn({ id, project, task, steps, answer, end, details }: Protocol.Turn, now = Date.now()): Protocol.Evaluation {
    requireTexts("a turn", { id, task, answer });
    if (!Array.isArray(steps)) throw new PawlError("invalid", "the steps of a turn must be an array");
    const limit = textLimit(steps.length);
    const cutStep = ({ tool, input, ok, output }: Protocol.Step) => {
      requireTexts("a step", { tool, input, output });
      return { tool: cut(tool, limit), input: cut(input, limit), ok, output: cut(output, limit) };
    };
    const texts = { task: cut(task, limit), steps: steps.map(cutStep), answer: cut(answer, limit) };
    return this.#call(
      "evaluate-turn",
      { id, project: everyField(project), ...texts, end, details: details && toJson(details, limit) },
      now,
    );
  }

  /** Recalls experience for a task, or fixes for an error. It changes nothing. */
  selectExperiences({ project, text, cue = "task", limit, budget, floor = true }: Protocol.Query, now = Date.now()): Protocol.Selection {
    requireTexts("a query", { text });
    return this.#call("select-experiences", { project: everyField(project), cue, text: cut(text), limit, budget, floor }, now);
  }

  /** Reports an event of a session, or one that `session.rehearse` gave to keep, and returns what to do about it. */
  handle(event: Protocol.SessionEvent, now = Date.now()): Protocol.Effect[] {
    return JSON.parse(this.#call("handle", eventJson(event), now));
  }

  /** Says how to send and watch a model request. */
  plan(request: Protocol.ModelRequest, now = Date.now()): Protocol.Plan {
    return JSON.parse(this.#call("plan", toJson(request), now));
  }

  /** Leases a job that this worker can do, if one is due. */
  nextJob(worker: Protocol.Worker, now = Date.now()): Protocol.Job | undefined {
    const job = this.#call("next-job", toJson(localised(worker)), now);
    return job === undefined ? undefined : JSON.parse(job);
  }

  completeJob(result: Protocol.JobResult, now = Date.now()): void {
    this.#call("complete-job", toJson(localised(result), textLimit(0)), now);
  }

  // The typed overloads need two type arguments, so a call that names only its answer goes to the loose ones.

  /** Answers a console query. The answer has the type that goes with the request's `op`. */
  query<Op extends keyof Queries, Request extends Queries[Op]["request"], Answer = Open<Queries[Op]["answer"]>>(
    request: Request & { op: Op },
    now?: number,
  ): Answer;
  query<Answer = Record<string, unknown>>(request: Protocol.ConsoleRequest, now?: number): Answer;
  query(request: Protocol.ConsoleRequest, now = Date.now()): unknown {
    return JSON.parse(this.#call("query", consoleJson(request), now));
  }

  /** Carries out one batch of a console command. While the answer has `more`, pause briefly and send it again. */
  command<Op extends keyof Commands, Request extends Commands[Op]["request"], Answer = Open<Commands[Op]["answer"]>>(
    request: Request & { op: Op },
    now?: number,
  ): Answer;
  command<Answer = Record<string, unknown>>(request: Protocol.ConsoleRequest, now?: number): Answer;
  command(request: Protocol.ConsoleRequest, now = Date.now()): unknown {
    const answer = JSON.parse(this.#call("command", consoleJson(request), now));
    if (answer.erased) this.#store.purge();
    return answer;
  }

  /** The size of the instance's memory, which never shrinks. */
  get memoryBytes(): number {
    return this.#instance.memoryBytes;
  }

  /** Closes the store and frees the instance. A later call opens both again. */
  close(): void {
    this.#instance.discard();
    this.#store.close();
  }

  [Symbol.dispose](): void {
    this.close();
  }

  #call<Name extends CallName>(call: Name, input: Input<Name>, now: number): Output<Name> {
    for (let conflicts = 0; ; conflicts++) {
      try {
        return this.#attempt(call, input, now);
      } catch (error) {
        const pauseMs = isBusy(error) ? this.#store.retryAfter?.(conflicts) : undefined;
        if (pauseMs === undefined) throw error;
        pause(pauseMs);
      }
    }
  }

  #attempt<Name extends CallName>(call: Name, input: Input<Name>, now: number): Output<Name> {
    const transact = (tables: Tables) => {
      this.#store.begin(CALLS[call].access);
      try {
        const output = this.#instance.call(call, input, now, tables);
        this.#store.commit();
        return output;
      } catch (error) {
        this.#store.rollback();
        throw error;
      }
    };
    if (!this.#recorder) return transact(this.#store);
    const { tables, traffic } = tap(this.#store);
    return this.#recorder.record({ call, input, now, ...traffic }, () => transact(tables));
  }
}
