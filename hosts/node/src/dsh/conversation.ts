import type { Goal } from "../binding/protocol.js";
import { DSH_TOOLS } from "../generated/tools.js";
import { textOf } from "../plugin/content.js";
import { INSTRUCTION_FILES } from "../plugin/instructions.js";
import { Session } from "../plugin/session.js";
import type { CallConfig, DshGoal, Header, Llm, LogEvent, Message } from "./api.js";
import { pawlMessage } from "./messages.js";
import { askThrough } from "./model.js";

export const HARNESS = "dsh";

const ENDS = ["completed", "error", "blocked", "max-tokens"];

interface OpenTurn {
  id: string;
  answer: string;
  /** Firings of DSH's own repeat guard. */
  guards: number;
  goal?: Goal;
}

export interface Surroundings {
  llm: Llm;
  /** The session that the user talks to: this one, unless it is a sub-agent's. */
  root: string;
  /** The path of the session's log, if DSH tells it. */
  log: string | undefined;
  notify(text: string, id?: string): void;
}

/** Follows the turns of one DSH session. */
export class Conversation {
  readonly session: Session;
  readonly header: Header;
  /** Retries of the current step after a cut. DSH does not count them. */
  attempt = 0;
  /** What to add before the retry of a request that was just cut. */
  correction: string | undefined;
  /** Whether the model insists on a denied call, so that the turn's next request is not to be sent. */
  insists = false;
  #route: CallConfig | undefined;
  #turn: OpenTurn | undefined;
  #lastGoal: string | undefined;
  readonly #log: string | undefined;
  readonly #injections: string[] = [];

  constructor(header: Header, { llm, root, log, notify }: Surroundings) {
    this.header = header;
    this.#log = log;
    this.session = new Session({ harness: HARNESS, session: root, agent: root === header.id ? undefined : header.id }, header.cwd, {
      tools: DSH_TOOLS,
      instructions: INSTRUCTION_FILES[HARNESS],
      inject: (text) => this.#injections.push(text),
      notify,
      model: () => this.#route && askThrough(llm, header, this.#route),
    });
  }

  routeTo({ provider, model }: CallConfig): void {
    this.#route = { provider, model };
    Object.assign(this.session.caller, this.#route);
    this.session.noteModelReady();
  }

  /** A step begins with its new input. Returns the messages to add to it. */
  beginStep(turn: number, input: Message[], activeGoal: DshGoal | undefined): Message[] {
    const id = this.#turnId(turn);
    const words = input.flatMap((message) => (message.source.kind === "user" ? [textOf(message.content)] : []));
    if (this.#turn?.id !== id) {
      this.#injections.length = 0;
      this.#turn = { id, answer: "", guards: 0, goal: activeGoal && { id: activeGoal.id, phase: activeGoal.phase } };
      // Nobody speaks in a goal's rounds. Given again, its objective would read as the user restating a failed task.
      if (words.length === 0) words.push(activeGoal && activeGoal.id !== this.#lastGoal ? activeGoal.objective : "");
    }
    if (words.length > 0) {
      this.insists = false;
      this.session.report({ type: "prompt", turn: id, text: words.join("\n") });
    }
    this.attempt = 0;
    return this.#injections.splice(0).map((text) => pawlMessage(this.header, text, "recall"));
  }

  /** Returns the error for the model if the call is not to run. */
  denial(id: string, tool: string, input: string): string | undefined {
    const denial = this.session.denial(id, tool, input);
    if (denial?.endsTurn) this.insists = true;
    return denial?.text;
  }

  changeGoal({ id, phase }: DshGoal): void {
    if (this.#turn) this.#turn.goal = { id, phase };
    else if (phase !== "active") this.session.report({ type: "feedback", goal: { id, phase } });
  }

  /** Takes an event of the session's log. `log` gives the events so far. */
  observe(event: LogEvent, log: () => readonly LogEvent[]): void {
    switch (event.type) {
      case "user/message":
        if (this.#turn && (event.data.source.plugin ?? event.data.source.kind).endsWith("repeat-tool-reminder")) this.#turn.guards++;
        break;
      case "assistant/message":
        this.#respond(event.data.message, event.data.interrupted);
        break;
      case "turn/end":
        this.#endTurn(event.data.reason?.kind ?? "");
        break;
      case "compaction/summary":
        this.session.report({ type: "compaction" });
        break;
      case "feedback/record":
        this.session.report({ type: "feedback", text: event.data.text });
        break;
      case "feedback/message-put": {
        const { messageId, rating, note } = event.data.item;
        const rated = log().findLast((logged) => logged.type === "assistant/message" && logged.data.message.id === messageId);
        if (rated?.type === "assistant/message")
          this.session.report({ type: "feedback", turn: this.#turnId(rated.data.turn), rating, text: note });
        break;
      }
    }
  }

  #turnId(turn: number): string {
    return `${HARNESS}:${this.header.id}:${turn}`;
  }

  #respond({ content }: Message, isInterrupted = false): void {
    const answer = textOf(content);
    if (this.#turn && answer) this.#turn.answer = answer;
    if (!isInterrupted) this.session.report({ type: "step", reasoning: textOf(content, "reasoning") || answer });
  }

  #endTurn(kind: string): void {
    if (!this.#turn) return;
    const { id, ...turn } = this.#turn;
    this.#turn = undefined;
    this.#lastGoal = turn.goal?.id ?? this.#lastGoal;
    this.session.report({ type: "turn-end", turn: id, end: ENDS.includes(kind) ? kind : "aborted", log: this.#log, ...turn });
  }
}
