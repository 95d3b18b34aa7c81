// What servers of Chat Completions refuse: OpenAI's, and by the model's name Mistral's and DeepSeek's.

import { checkOpenAiEffort, isDeepSeek, reasonedCalls, refuseIf } from "./common.mjs";

const isMistral = (model) => /stral/i.test(model);

function checkPairs(history) {
  let waiting = [];
  for (const message of [...history, {}]) {
    if (message.role === "tool") {
      refuseIf(
        !waiting.includes(message.tool_call_id),
        "Invalid parameter: messages with role 'tool' must be a response to a preceeding message with 'tool_calls'.",
      );
      waiting = waiting.filter((id) => id !== message.tool_call_id);
      continue;
    }
    refuseIf(
      waiting.length,
      `An assistant message with 'tool_calls' must be followed by tool messages responding to each 'tool_call_id'. The following tool_call_ids did not have response messages: ${waiting.join(", ")}`,
    );
    waiting = message.tool_calls?.map(({ id }) => id) ?? [];
  }
}

export function chat() {
  const reasoned = new Set();
  return ({ model, messages, reasoning_effort, thinking }) => {
    checkPairs(messages);
    checkOpenAiEffort(model, reasoning_effort, "reasoning_effort");
    for (const [at, { role, content, tool_calls: calls, reasoning_content }] of messages.entries()) {
      refuseIf((content ?? null) === null && !calls?.length, "Invalid value for 'content': expected a string, got null.");
      const followsTool = messages[at - 1]?.role === "tool" && !["tool", "assistant"].includes(role);
      refuseIf(isMistral(model) && followsTool, `Unexpected role '${role}' after role 'tool'`);
      refuseIf(
        isDeepSeek(model) && thinking?.type !== "disabled" && !reasoning_content && calls?.some(({ id }) => reasoned.has(id)),
        "The `reasoning_content` in the thinking mode must be passed back to the API.",
      );
    }
    return {
      keep(_completion, blocks) {
        for (const call of reasonedCalls(blocks)) reasoned.add(call);
      },
    };
  };
}
