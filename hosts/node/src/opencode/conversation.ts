import type { Caller } from "../binding/protocol.js";
import { OPENCODE_TOOLS } from "../generated/tools.js";
import { recordFault } from "../machine/faults.js";
import type { InstructionFiles } from "../plugin/instructions.js";
import type { AskModel } from "../plugin/jobs.js";
import { type Cut, INSISTENCE, type ResponseGuard } from "../plugin/response.js";
import { Session } from "../plugin/session.js";
import type { CutMark } from "./cuts.js";
import { dialectAt } from "./dialects.js";
import type { Route } from "./route.js";
import { watchResponse } from "./stream.js";

export const HARNESS = "opencode";

const ENDS: Record<string, string> = { length: "max-tokens", "content-filter": "blocked" };

const CUT_CALL = "This call was not run, because pawl cut its response.";

/** What a version of opencode does for a session. */
export interface Surroundings {
  folder: string;
  instructions: InstructionFiles;
  /** The number of equal calls in a row, within one response, at which opencode stops to ask the user. */
  repeatLimit?: number;
  notify(text: string): void;
  model(route: Route): AskModel | undefined;
  /** Stores a message of pawl's, for which opencode then sends one more request. */
  addAfterCut(text: string, mark: CutMark): Promise<unknown>;
}

interface OpenTurn {
  id: string;
  answer: string;
  /** Firings of opencode's own loop check. */
  guards: number;
  /** How the turn ends unless a request follows. A response that made calls leaves it unset. */
  end?: string;
}

interface OpenResponse {
  reasoning: string;
  text: string;
  /** The ids of the calls that it has started. */
  started: string[];
  isAwaited?: boolean;
  lastCall?: string;
  isRepeating?: boolean;
  guard?: ResponseGuard;
}

const newResponse = (): OpenResponse => ({ reasoning: "", text: "", started: [] });

/** `opencode run "two words"` stores the quotes. */
const unquoted = (prompt: string) => prompt.match(/^"((?:\\"|[^"])*)"$/)?.[1] ?? prompt;

/** Follows the turns of one opencode session. */
export class Conversation {
  readonly session: Session;
  readonly #surroundings: Surroundings;
  readonly #injections: string[] = [];
  /** The texts of the user's messages that came during a turn and are in no request yet, by id. */
  readonly #queued = new Map<string, string>();
  #route: Route | undefined;
  #turn: OpenTurn | undefined;
  #response = newResponse();
  #cut: Cut | undefined;
  /** Retries of the current request after a cut. */
  #attempt = 0;

  constructor(caller: Pick<Caller, "session" | "agent">, surroundings: Surroundings) {
    const { folder, instructions, repeatLimit, notify, model } = surroundings;
    this.#surroundings = surroundings;
    this.session = new Session({ harness: HARNESS, ...caller }, folder, {
      tools: OPENCODE_TOOLS,
      instructions,
      // Calls in separate responses never meet that limit, and keep the guard's usual patience.
      repeatLimit: () => (this.#response.isRepeating ? repeatLimit : undefined),
      inject: (text) => this.#injections.push(text),
      notify: (text) => notify(text),
      model: () => this.#route && model(this.#route),
    });
  }

  get isIdle(): boolean {
    return !this.#turn && this.#queued.size === 0;
  }

  /** Whether a request has been sent whose response is not reported yet. */
  get awaitsResponse(): boolean {
    return this.#response.isAwaited === true;
  }

  /** What the model is to be given, and has no place in the conversation yet. */
  get injections(): string {
    return this.#injections.join("\n");
  }

  takeInjections(): string {
    return this.#injections.splice(0).join("\n");
  }

  routeTo(route: Route): void {
    this.#route = route;
    Object.assign(this.session.caller, route);
    this.session.noteModelReady();
  }

  /** The user, or a parent agent, sent a message. */
  hear(id: string, typed: string): void {
    const text = unquoted(typed.trim());
    if (this.#turn) this.#queued.set(id, text);
    else this.#beginTurn(id, text);
  }

  /** A request holds these messages. One that was queued steers a turn that goes on, and otherwise begins the next. */
  admit(ids: (string | undefined)[]): void {
    for (const [id, text] of this.#queued) {
      if (!ids.includes(id)) continue;
      this.#queued.delete(id);
      // The user has seen the state of things.
      this.#cut = undefined;
      if (this.#turn && !this.#turn.end) this.session.report({ type: "prompt", turn: this.#turn.id, text });
      else this.#beginTurn(id, text);
    }
  }

  /** A request is about to be sent. Returns false if pawl has ended the turn, so that it must not be. */
  beginRequest(): boolean {
    this.#response.guard?.close();
    this.#response = newResponse();
    if (this.#cut?.type === "stop") return false;
    this.#cut = undefined;
    this.#response.isAwaited = true;
    if (this.#turn) this.#turn.end = undefined;
    return true;
  }

  /** Returns the response for opencode to read in place of this one. */
  watch(url: string, response: Response): Response {
    const dialect = dialectAt(url);
    if (!dialect) return response;
    const attempt = this.#attempt;
    const guard = this.session.guard(this.session.plan({ attempt }), { attempt, details: {} });
    this.#response.guard?.close();
    this.#response.guard = guard;
    return watchResponse(response, dialect, { guard, onCut: (cut) => this.#noteCut(cut) });
  }

  /** A block of the response is complete. */
  say(channel: "reasoning" | "text", text: string): void {
    this.#response[channel] = [this.#response[channel], text].filter(Boolean).join("\n");
  }

  /** `finish` is opencode's name for the reason. */
  endResponse(finish: string): void {
    this.#response.isAwaited = false;
    if (this.#cut && this.#cut !== INSISTENCE) return;
    const { reasoning, text, lastCall } = this.#response;
    const end = ENDS[finish] ?? (lastCall || finish === "tool-calls" ? undefined : "completed");
    if (this.#turn) Object.assign(this.#turn, { end, answer: text || this.#turn.answer });
    this.#attempt = 0;
    this.session.report({ type: "step", reasoning: reasoning || text });
  }

  /** Returns the error for the model if the call is not to run. */
  denial(id: string, tool: string, input: unknown): string | undefined {
    if (this.#cut && this.#cut !== INSISTENCE) return CUT_CALL;
    const [response, json] = [this.#response, JSON.stringify(input ?? {})];
    response.isRepeating = response.lastCall === tool + json;
    response.lastCall = tool + json;
    response.started.push(id);
    const denial = this.session.denial(id, tool, json);
    if (denial?.endsTurn) this.#cut = INSISTENCE;
    return denial?.text;
  }

  endCall(id: string, tool: string, input: unknown, ok: boolean, output: string): void {
    if (this.#cut && !this.#response.started.includes(id)) return;
    this.session.report({ type: "tool-result", id, tool, input: JSON.stringify(input ?? {}), ok, output });
  }

  /** opencode's own loop check has fired. */
  noteOwnGuard(): void {
    if (this.#turn) this.#turn.guards++;
  }

  /** The turn ends in this way, unless a request follows. */
  expectEnd(end: "error" | "aborted"): void {
    if (this.#turn) this.#turn.end = end;
  }

  endTurn(): void {
    const turn = this.#turn;
    this.#response.guard?.close();
    this.#response = newResponse();
    this.#turn = undefined;
    this.#cut = undefined;
    this.#attempt = 0;
    this.#injections.length = 0;
    if (turn) this.session.report({ type: "turn-end", end: turn.end ?? "aborted", answer: turn.answer, guards: turn.guards });
  }

  close(graceMs: number): Promise<void> {
    this.endTurn();
    return this.session.close(graceMs);
  }

  #beginTurn(id: string, text: string): void {
    this.endTurn();
    this.#turn = { id: `${HARNESS}:${id}`, answer: "", guards: 0 };
    this.session.report({ type: "prompt", turn: this.#turn.id, text });
  }

  async #noteCut(cut: Cut): Promise<void> {
    this.#cut = cut;
    this.#attempt++;
    try {
      await this.#surroundings.addAfterCut(cut.type === "retry" ? cut.text : INSISTENCE.text, { pawlCut: [...this.#response.started] });
    } catch (error) {
      recordFault(HARNESS, error);
    }
  }
}
