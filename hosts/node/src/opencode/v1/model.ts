import type { ModelJob } from "../../binding/protocol.js";
import { textOf } from "../../plugin/content.js";
import type { AskModel } from "../../plugin/jobs.js";
import { withRoomToThink } from "../../plugin/thinking.js";
import { type Route, routeOf } from "../route.js";
import type { Client } from "./api.js";

/** Runs jobs with opencode's credentials. It calls a model only in a session, so each job has one, which is then deleted. */
export class JobSessions {
  readonly #client: Client;
  readonly #jobs = new Map<string, ModelJob>();
  #isStopped = false;

  constructor(client: Client) {
    this.#client = client;
  }

  /** The job that a session is for, if it is for one. */
  jobOf(id: string | undefined): ModelJob | undefined {
    return this.#jobs.get(id ?? "");
  }

  /** opencode is shutting the project down, and a call of its client would start it again. */
  stop(): void {
    this.#isStopped = true;
  }

  /** As a child of `parentID`, the session is in no list and gets no title. */
  askThrough(parentID: string, own: Route): AskModel {
    const { session } = this.#client;
    return withRoomToThink(async (job, signal) => {
      if (this.#isStopped) return undefined;
      const { provider: providerID, model: modelID } = routeOf(job, own);
      const { id } = (await session.create({ body: { parentID, title: "pawl" }, throwOnError: true })).data;
      const request = { path: { id }, throwOnError: true } as const;
      const abort = () => this.#isStopped || session.abort(request).catch(() => {});
      this.#jobs.set(id, job);
      signal.addEventListener("abort", abort);
      try {
        signal.throwIfAborted();
        const body = {
          model: { providerID, modelID },
          tools: { "*": false },
          parts: [{ type: "text", text: job.prompt, synthetic: true }],
        };
        const { info, parts } = (await session.prompt({ ...request, body })).data;
        return {
          text: textOf(parts),
          error: info.error && (info.error.data?.message ?? info.error.name),
          inputTokens: info.tokens.input,
          outputTokens: info.tokens.output,
          hasThought: parts.some(({ type }) => type === "reasoning"),
          isAtLimit: info.finish === "length",
        };
      } finally {
        signal.removeEventListener("abort", abort);
        if (!this.#isStopped) await session.delete(request);
        this.#jobs.delete(id);
      }
    });
  }
}
