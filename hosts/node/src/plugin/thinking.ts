// Thinking counts against a job's limit of tokens, and some models cannot be kept from it.

import type { AskModel, ModelReply } from "./jobs.js";

/** What a model that thinks gets on top of the job's own limit. */
const THINKING_TOKENS = 8000;

export interface Attempt extends ModelReply {
  text: string;
  hasThought: boolean;
  isAtLimit: boolean;
}

export type AskOnce = (...call: Parameters<AskModel>) => Promise<Attempt | undefined>;

const ranOutThinking = ({ text, hasThought, isAtLimit }: Attempt) => isAtLimit && (hasThought || text.includes("think>") || !text.trim());

const replyOf = ({ text, error, inputTokens, outputTokens }: Attempt): ModelReply => ({ text, error, inputTokens, outputTokens });

/** The room is not given at once, since a small model's server refuses a limit beyond its context. */
export function withRoomToThink(ask: AskOnce): AskModel {
  return async (job, signal) => {
    const first = await ask(job, signal);
    if (!first || !ranOutThinking(first)) return first && replyOf(first);
    const second = await ask({ ...job, maxTokens: job.maxTokens + THINKING_TOKENS }, signal);
    if (!second) return undefined;
    const total = (count: "inputTokens" | "outputTokens") => (first[count] ?? 0) + (second[count] ?? 0);
    return { ...replyOf(second), inputTokens: total("inputTokens"), outputTokens: total("outputTokens") };
  };
}
