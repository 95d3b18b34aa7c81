import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { textOf } from "../plugin/content.js";
import type { AskModel } from "../plugin/jobs.js";
import { withRoomToThink } from "../plugin/thinking.js";

/** Runs jobs with pi's credentials. Such calls fire no events and are not stored. */
export function askThrough({ modelRegistry, model: own }: ExtensionContext): AskModel | undefined {
  if (!own) return undefined;
  function named(name: string) {
    const model =
      modelRegistry.find(own?.provider ?? "", name) ??
      modelRegistry.getAvailable().find(({ provider, id }) => `${provider}/${id}` === name);
    if (!model) throw new Error(`pi has no model "${name}", which the setting jobs.model names`);
    return model;
  }
  return withRoomToThink(async (job, signal) => {
    const context = { systemPrompt: job.system, messages: [{ role: "user" as const, content: job.prompt, timestamp: Date.now() }] };
    // Without `reasoning`, pi switches thinking off where the model allows that.
    const reply = await modelRegistry
      .streamSimple(job.model ? named(job.model) : own, context, { maxTokens: job.maxTokens, signal })
      .result();
    return {
      text: textOf(reply.content),
      error: reply.errorMessage,
      inputTokens: reply.usage.input,
      outputTokens: reply.usage.output,
      hasThought: reply.content.some((block) => block.type === "thinking"),
      isAtLimit: reply.stopReason === "length",
    };
  });
}
