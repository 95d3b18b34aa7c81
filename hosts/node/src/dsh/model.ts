import type { AskModel } from "../plugin/jobs.js";
import { type AskOnce, type Attempt, withRoomToThink } from "../plugin/thinking.js";
import type { CallConfig, Header, Llm } from "./api.js";
import { pawlMessage } from "./messages.js";

/** The code of DSH's error for a provider that is not loaded. A session's own is unloaded only as DSH exits. */
const UNLOADED = "NO_ADAPTER";

/** Runs jobs on a session's provider. They carry no session id, so nothing watches or logs them. */
export function askThrough(llm: Llm, header: Header, route: CallConfig): AskModel {
  const ask: AskOnce = async (job, signal) => {
    const { provider } = route;
    const model = job.model ?? route.model;
    const reasoningEffort = (await llm.resolveModelInfo(provider, model)).reasoning?.efforts[0]?.id;
    const messages = [pawlMessage(header, job.prompt, "instructions")];
    const reply: Attempt = { text: "", hasThought: false, isAtLimit: false };
    for await (const chunk of llm.stream({
      provider,
      model,
      reasoningEffort,
      system: job.system,
      messages,
      maxTokens: job.maxTokens,
      signal,
    })) {
      if (chunk.type === "text-delta") reply.text += chunk.text;
      if (chunk.type === "reasoning-delta") reply.hasThought = true;
      if (chunk.type === "usage") Object.assign(reply, { inputTokens: chunk.usage.inputTokens, outputTokens: chunk.usage.outputTokens });
      if (chunk.type === "finish" && chunk.reason.failure?.code === UNLOADED) return undefined;
      if (chunk.type === "finish")
        Object.assign(reply, { error: chunk.reason.failure?.message, isAtLimit: chunk.reason.kind === "max-tokens" });
    }
    return reply;
  };
  return withRoomToThink((job, signal) =>
    ask(job, signal).catch((error) => (error?.code === UNLOADED ? undefined : Promise.reject(error))),
  );
}
