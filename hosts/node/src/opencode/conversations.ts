import { recordFault, tolerate } from "../machine/faults.js";
import type { Session } from "../plugin/session.js";
import { Conversation, HARNESS, type Surroundings } from "./conversation.js";

/** opencode never closes a session, and may serve for weeks. One that pawl has closed is resumed by its next prompt. */
const IDLE_KEPT = 8;

/** How long the jobs of a session that is closed for being idle may go on. */
const IDLE_JOB_GRACE_MS = 60_000;

export interface Host {
  /** The session that started this one, if it is a sub-agent's. */
  parentOf(id: string): Promise<string | undefined>;
  surroundings(id: string): Surroundings;
}

/** The live sessions, each begun when it is first seen. Nothing here throws but `session`: an exception in a hook fails the prompt. */
export class Conversations {
  readonly #host: Host;
  /** In the order of their last use. */
  readonly #live = new Map<string, Conversation>();

  constructor(host: Host) {
    this.#host = host;
  }

  /** Runs `action` for a session that is live. A fault is recorded, and gives nothing. */
  visit<T>(id: string | undefined, action: (conversation: Conversation) => T): T | undefined {
    const conversation = this.#live.get(id ?? "");
    return conversation && tolerate(HARNESS, () => action(conversation));
  }

  /** As `visit`, for a session that may have to be begun, and an action that may wait. */
  async enter<T>(id: string, action: (conversation: Conversation) => T): Promise<Awaited<T> | undefined> {
    try {
      return await action(await this.#open(id));
    } catch (error) {
      recordFault(HARNESS, error);
      return undefined;
    }
  }

  /** For a tool or the command, whose caller wants to know of a failure. */
  async session(id: string): Promise<Session> {
    return (await this.#open(id)).session;
  }

  async closeAll(graceMs: number): Promise<void> {
    await Promise.all([...this.#live.keys()].map((id) => this.#close(id, graceMs)));
  }

  async #open(id: string): Promise<Conversation> {
    const root = this.#live.has(id) ? id : await this.#rootOf(id);
    const conversation = this.#live.get(id) ?? this.#begin(id, root);
    this.#live.delete(id);
    this.#live.set(id, conversation);
    return conversation;
  }

  async #rootOf(id: string): Promise<string> {
    const parent = await this.#host.parentOf(id);
    return parent ? this.#rootOf(parent) : id;
  }

  #begin(id: string, root: string): Conversation {
    const idle = [...this.#live].filter(([, conversation]) => conversation.isIdle);
    for (const [oldest] of idle.slice(0, -IDLE_KEPT)) this.#close(oldest, IDLE_JOB_GRACE_MS);
    const conversation = new Conversation({ session: root, agent: root === id ? undefined : id }, this.#host.surroundings(id));
    conversation.session.start();
    return conversation;
  }

  async #close(id: string, graceMs: number): Promise<void> {
    const closing = this.visit(id, (conversation) => conversation.close(graceMs));
    this.#live.delete(id);
    await closing?.catch((error) => recordFault(HARNESS, error));
  }
}
