import { EventEmitter } from "node:events";
import { tolerate } from "../machine/faults.js";
import type { Agent, Context, Header } from "./api.js";
import { Conversation, HARNESS } from "./conversation.js";

/** DSH allows all of its plugins five seconds to unload. */
const JOB_GRACE_MS = 4000;

export interface Notice {
  text: string;
  /** The journal entry or preference that it is about. */
  id?: string;
  session: string;
}

/** The live sessions, each begun when its agent is first seen. Emits each `notice` for the user. */
export class Conversations extends EventEmitter<{ notice: [Notice] }> {
  readonly #context: Context;
  readonly #live = new Map<string, Conversation>();
  readonly #closing = new Set<Promise<void>>();

  constructor(context: Context) {
    super();
    this.#context = context;
  }

  of(agent: Agent): Conversation {
    const { header } = agent.session;
    let conversation = this.#live.get(header.id);
    if (!conversation) {
      conversation = this.#create(header);
      this.#live.set(header.id, conversation);
      conversation.session.caller.model = agent.options.model;
      conversation.session.start();
    }
    return conversation;
  }

  /** Runs `action` for an agent, if there is one. A fault is recorded, and gives nothing. */
  visit<T>(agent: Agent | undefined, action: (conversation: Conversation) => T): T | undefined {
    return agent && tolerate(HARNESS, () => action(this.of(agent)));
  }

  /** As `visit`, for a session that may have no agent any more. */
  async revisit(header: Header, action: (conversation: Conversation) => void): Promise<void> {
    const live = this.#live.get(header.id);
    const conversation = live ?? this.#create(header);
    tolerate(HARNESS, () => action(conversation));
    if (!live) await conversation.session.close(0);
  }

  /** Has a live session do the waiting jobs. Without one, they wait for the next. */
  wakeJobs(): void {
    const [first] = this.#live.values();
    first?.session.wakeJobs();
  }

  close(id: string): void {
    const closing = this.#live.get(id)?.session.close(JOB_GRACE_MS);
    this.#live.delete(id);
    if (!closing) return;
    this.#closing.add(closing);
    closing.then(() => this.#closing.delete(closing));
  }

  async closeAll(): Promise<void> {
    for (const id of this.#live.keys()) this.close(id);
    await Promise.all(this.#closing);
  }

  #create(header: Header): Conversation {
    const parent = header.origin === "subagent" ? header.parentSession : undefined;
    const root = parent ? (this.#live.get(parent)?.session.caller.session ?? parent) : header.id;
    return new Conversation(header, {
      llm: this.#context.llm,
      root,
      log: tolerate(HARNESS, () => this.#context.get("sessionPersistence")?.locate?.(header)?.path),
      notify: (text, id) => this.emit("notice", { text, id, session: root }),
    });
  }
}
