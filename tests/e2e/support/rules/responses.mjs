// What OpenAI's Responses API refuses. It stores a response only once that has ended.

import { checkOpenAiEffort, refuseIf } from "./common.mjs";

export const ENCRYPTED = "c2VhbGVk";

const CALLS = ["function_call", "custom_tool_call"];

function checkPairs(history) {
  const waiting = new Set();
  for (const { type, call_id: id } of history) {
    if (CALLS.includes(type)) waiting.add(id);
    const isOutput = CALLS.some((call) => type === `${call}_output`);
    refuseIf(isOutput && !waiting.delete(id), `No tool call found for function call output with call_id ${id}.`);
  }
  refuseIf(waiting.size, `No tool output found for function call ${[...waiting][0]}.`);
}

export function responses() {
  const histories = new Map();
  const items = new Map();

  function resolved(item, isStored) {
    if (item.type === "reasoning" && item.encrypted_content) {
      const message = `The encrypted content for item ${item.id} could not be verified.`;
      refuseIf(item.encrypted_content !== ENCRYPTED, message, 400, { code: "invalid_encrypted_content" });
      return item;
    }
    const isReference = item.type === "item_reference" || (!item.type && !item.role);
    // No document says whether the id of a whole message or call is looked up, so the stricter reading holds.
    const isOwnOutput = item.role === "assistant" || CALLS.includes(item.type);
    const isLookedUp = isReference || item.type === "reasoning" || (isStored && isOwnOutput);
    const advice = isStored ? "" : " Items are not persisted when `store` is set to false.";
    refuseIf(item.id && isLookedUp && !items.has(item.id), `Item with id '${item.id}' not found.${advice}`, 404);
    return isReference ? items.get(item.id) : item;
  }

  return (body) => {
    const { previous_response_id: previous, model } = body;
    const isStored = body.store !== false;
    const conversation = body.conversation?.id ?? body.conversation;
    refuseIf(previous && !histories.has(previous), `Previous response with id '${previous}' not found.`, 400, {
      param: "previous_response_id",
      code: "previous_response_not_found",
    });
    const input = Array.isArray(body.input) ? body.input : [{ role: "user", content: body.input }];
    const history = [...(histories.get(previous ?? conversation) ?? []), ...input.map((item) => resolved(item, isStored))];
    checkPairs(history);
    for (const { reasoning } of [body, ...input]) checkOpenAiEffort(model, reasoning?.effort, "reasoning.effort");
    return {
      encrypted: !isStored || body.include?.includes("reasoning.encrypted_content") ? ENCRYPTED : null,
      keep({ id, output }) {
        if (!isStored) return;
        histories.set(conversation ?? id, [...history, ...output]);
        for (const item of output) items.set(item.id, item);
      },
    };
  };
}
