import { randomUUID } from "node:crypto";
import type { ExtensionAPI, ExtensionContext, MessageEndEvent, ToolExecutionEndEvent } from "@earendil-works/pi-coding-agent";
import type { Channel } from "../binding/protocol.js";
import { PI_TOOLS } from "../generated/tools.js";
import { outputOf, textOf } from "../plugin/content.js";
import { INSTRUCTION_FILES } from "../plugin/instructions.js";
import { type Cut, INSISTENCE, type ResponseGuard } from "../plugin/response.js";
import { Session } from "../plugin/session.js";
import { askThrough } from "./model.js";

export const HARNESS = "pi";

type Message = MessageEndEvent["message"];
type Response = Extract<Message, { role: "assistant" }>;
type UserMessage = Extract<Message, { role: "user" }>;

const ENDS: Record<string, string> = { stop: "completed", toolUse: "completed", length: "max-tokens", error: "error", aborted: "aborted" };

interface OpenTurn {
  /** pi names the user's entry only once it is stored, which is after recall must have been given. */
  provisionalId: string;
  opening?: UserMessage;
  answer: string;
  /** Why the last response ended. */
  stopReason: string;
}

export const pawlMessage = (content: string, display = false) => ({ customType: "pawl", content, display });

/** pi replaces `/skill:name` with the skill's whole text. */
const asTyped = (prompt: string) => prompt.replace(/^<skill name="([^"]+)"[\s\S]*?\n<\/skill>\s*/, "/skill:$1 ").trim();

export function tell(context: ExtensionContext, text: string, level: "info" | "warning" | "error" = "info"): void {
  if (context.hasUI) context.ui.notify(text, level);
  else process.stderr.write(`${text}\n`);
}

/** Follows the turns of one pi session. */
export class Conversation {
  readonly session: Session;
  readonly #pi: ExtensionAPI;
  readonly #context: ExtensionContext;
  readonly #injections: string[] = [];
  readonly #inputs = new Map<string, string>();
  #turn: OpenTurn | undefined;
  #guard: ResponseGuard | undefined;
  #cut: Cut | undefined;
  /** Retries of the current request after a cut. */
  #attempt = 0;

  constructor(pi: ExtensionAPI, context: ExtensionContext) {
    this.#pi = pi;
    this.#context = context;
    this.session = new Session({ harness: HARNESS, session: context.sessionManager.getSessionId() }, context.cwd, {
      tools: PI_TOOLS,
      instructions: INSTRUCTION_FILES[HARNESS],
      inject: (text) => this.#injections.push(text),
      notify: (text) => tell(context, text, "warning"),
      mention: (text) => tell(context, text),
      model: () => askThrough(context),
    });
    this.#noteModel();
  }

  /** A run begins, with the user's prompt or an extension's message. Returns what to add to it. */
  beginRun(prompt: string | undefined): string {
    if (prompt !== undefined || !this.#turn) this.#beginTurn(prompt ?? "");
    return this.#injections.splice(0).join("\n");
  }

  /** A user's message enters the run: the prompt itself, a steering message, or a follow-up that was queued. */
  hear(message: UserMessage): void {
    const turn = this.#turn;
    const text = textOf(message.content);
    // The user has seen the state of things, and the count starts afresh.
    if (this.#cut === INSISTENCE) this.#cut = undefined;
    if (turn?.stopReason === "toolUse" || (turn?.opening && !turn.stopReason)) {
      this.session.report({ type: "prompt", turn: turn.provisionalId, text: asTyped(text) });
      return;
    }
    const opened = turn && !turn.stopReason ? turn : this.#beginTurn(text);
    opened.opening = message;
  }

  /** A request is about to be sent. Returns what it must carry that is not stored yet. */
  beginRequest(): string {
    if (this.#cut === INSISTENCE) this.#context.abort();
    this.#noteModel();
    this.#guard?.close();
    const attempt = this.#attempt;
    const { signal, thinkingLevel: effort } = this.#context;
    this.#guard = this.session.guard(this.session.plan({ attempt }), { attempt, signal, details: { effort } });
    return this.#injections.join("\n");
  }

  feed(channel: Channel, delta: string): void {
    this.#interrupt(this.#guard?.feed(channel, delta));
  }

  /** A response ended. Returns the message to store in its place if it was cut. */
  respond(response: Response): Response | undefined {
    const hasFailed = response.stopReason === "error" || response.stopReason === "aborted";
    if (!hasFailed) this.#interrupt(this.#guard?.finish());
    this.#guard?.close();
    this.#guard = undefined;
    // The response may have arrived whole before the abort. Marked as aborted, it is left out of later requests.
    if (this.#cut)
      return { ...response, stopReason: "aborted", errorMessage: this.#cut.type === "stop" ? this.#cut.text : "pawl cut a loop." };

    const answer = textOf(response.content);
    if (this.#turn) Object.assign(this.#turn, { stopReason: response.stopReason, answer: answer || this.#turn.answer });
    if (hasFailed) return undefined;
    this.#attempt = 0;
    const reasoning = response.content.flatMap((block) => (block.type === "thinking" ? [block.thinking] : [])).join("\n");
    this.session.report({ type: "step", reasoning: reasoning || answer });
    return undefined;
  }

  beginCall(id: string, input: unknown): void {
    this.#inputs.set(id, JSON.stringify(input ?? {}));
  }

  /**
   * Returns the error for the model if the call is not to run. If the model insists, the next request is aborted:
   * pi's `terminate` would end the run only if every call of the response were denied.
   */
  denial(id: string, tool: string, input: unknown): string | undefined {
    const denial = this.session.denial(id, tool, JSON.stringify(input));
    if (denial?.endsTurn) {
      // A script in code mode can insist without ever coming to a request.
      if (this.#cut === INSISTENCE) this.#context.abort();
      this.#cut = INSISTENCE;
    }
    return denial?.text;
  }

  endCall({ toolCallId: id, toolName: tool, isError, result }: ToolExecutionEndEvent): void {
    const input = this.#inputs.get(id) ?? "";
    this.#inputs.delete(id);
    // An MCP tool's failure may show only in its details.
    this.session.report({
      type: "tool-result",
      id,
      tool,
      input,
      ok: !isError && !result?.details?.error,
      output: outputOf(result?.content ?? []),
    });
  }

  /** A response and its tools are done. pi stores hints and reminders after the results, apart from them. */
  endRequest(): void {
    if (this.#injections.length > 0) this.#pi.sendMessage(pawlMessage(this.#injections.splice(0).join("\n")), { triggerTurn: false });
  }

  /** The run is over, and with it the turn, unless a cut is to be retried. */
  settle(isAborted: boolean): void {
    const cut = this.#cut;
    this.#cut = undefined;
    // The stored message does not say who aborted it, and a reader of the log would blame the user.
    if (cut) this.#pi.appendEntry("pawl-cut", { rule: cut.rule, action: cut.type });
    if (cut?.type === "retry") {
      this.#attempt++;
      this.#pi.sendMessage(pawlMessage(cut.text), { triggerTurn: true });
    } else if (cut || isAborted) this.#endTurn(cut ? "error" : "aborted");
    else this.#endTurn();
  }

  close(graceMs: number): Promise<void> {
    this.#guard?.close();
    this.#cut = undefined;
    this.#endTurn("aborted");
    return this.session.close(graceMs);
  }

  #noteModel(): void {
    const { model } = this.#context;
    Object.assign(this.session.caller, { model: model?.id, provider: model?.provider });
  }

  #interrupt(cut: Cut | undefined): void {
    if (!cut) return;
    this.#cut = cut;
    this.#context.abort();
  }

  #beginTurn(prompt: string): OpenTurn {
    this.#endTurn();
    this.#noteModel();
    this.#attempt = 0;
    this.#turn = { provisionalId: `${HARNESS}:${randomUUID()}`, answer: "", stopReason: "" };
    this.session.report({ type: "prompt", turn: this.#turn.provisionalId, text: asTyped(prompt) });
    return this.#turn;
  }

  #endTurn(end?: string): void {
    if (!this.#turn) return;
    const { opening, answer, stopReason } = this.#turn;
    this.#turn = undefined;
    this.#injections.length = 0;
    this.#inputs.clear();
    const entry = this.#context.sessionManager.getBranch().findLast((entry) => entry.type === "message" && entry.message === opening);
    const turn = entry && `${HARNESS}:${entry.id}:${opening?.timestamp}`;
    const log = this.#context.sessionManager.getSessionFile();
    this.session.report({ type: "turn-end", turn, end: end ?? ENDS[stopReason] ?? "aborted", answer, log });
  }
}
