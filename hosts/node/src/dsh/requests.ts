// Applies the component's choice of model and effort to each request.

import { recordFault } from "../machine/faults.js";
import type { CallConfig, Context, Llm } from "./api.js";
import { type Conversation, HARNESS } from "./conversation.js";
import type { Conversations } from "./conversations.js";

const isSame = (a: CallConfig, b: CallConfig) =>
  a.provider === b.provider && a.model === b.model && a.reasoningEffort === b.reasoningEffort;

async function planned(llm: Llm, conversation: Conversation, config: CallConfig): Promise<CallConfig> {
  const { session, attempt } = conversation;
  conversation.routeTo(config);
  const model = session.plan({ attempt }).model ?? config.model;
  const { reasoning } = await llm.resolveModelInfo(config.provider, model);
  // An effort that the model does not list fails the turn.
  const efforts = reasoning?.efforts.map(({ id }) => id) ?? [];
  const { reasoningEffort: chosen, ...rest } = config;
  const kept = model === config.model || efforts.includes(chosen ?? "") ? chosen : undefined;
  const lowered = reasoning && session.plan({ attempt, effort: kept ?? reasoning.defaultEffort, efforts }).effort;
  const reasoningEffort = lowered ?? kept;
  session.caller.model = model;
  return { ...rest, model, ...(reasoningEffort && { reasoningEffort }) };
}

export function planRequests(context: Context, conversations: Conversations): void {
  const lastChange = new WeakMap<Conversation, { from: CallConfig; to: CallConfig }>();
  // Outermost, since DSH's own model selection overwrites the listeners inside it.
  context.on(
    "agent/request",
    async ({ agent }, next) => {
      const proposed = await next();
      try {
        const conversation = conversations.of(agent);
        // Without a selection DSH proposes the last request's config, which would make a change for one request last.
        const change = lastChange.get(conversation);
        const from = change && isSame(change.to, proposed) && !isSame(change.from, proposed) ? change.from : proposed;
        const to = await planned(context.llm, conversation, from);
        lastChange.set(conversation, { from, to });
        return to;
      } catch (error) {
        recordFault(HARNESS, error);
        return proposed;
      }
    },
    { prepend: true },
  );
}
