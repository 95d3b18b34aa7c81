// What Anthropic's Messages API refuses, and DeepSeek's copy of it.

import { isDeepSeek, reasonedCalls, refuseIf } from "./common.mjs";
import { blocksOf, isSigned, sign } from "./signatures.mjs";

const EFFORTS = ["low", "medium", "high", "xhigh", "max"];

/** These check that thinking is their own, but not what came before it. */
const isOlderClaude = (model) => /claude-(3|\w+-4)/.test(model);

const ofType = (blocks, type) => blocks.filter((block) => block.type === type);

/** Messages of one role in a row are one turn. */
function turnsOf(history) {
  const turns = [];
  for (const [at, message] of history.entries()) {
    if (turns.at(-1)?.role !== message.role) turns.push({ at, role: message.role, blocks: [] });
    turns.at(-1).blocks.push(...blocksOf(message));
  }
  return turns;
}

function checkContent(history) {
  for (const [at, message] of history.entries()) {
    const next = history[at + 1];
    const isMisplaced = message.role === "system" && next && next.role !== "assistant";
    refuseIf(isMisplaced, `messages.${at}: role 'system' must precede an 'assistant' message or end the array`);
    const mayBeEmpty = message.role === "system" ? Object.keys(message.output_config ?? {}).length : message.role === "assistant" && !next;
    refuseIf(
      !message.content?.length && !mayBeEmpty,
      `messages.${at}: all messages must have non-empty content except for the optional final assistant message`,
    );
    for (const { text } of message.content?.length ? ofType(blocksOf(message), "text") : []) {
      refuseIf(!text, "messages: text content blocks must be non-empty");
      refuseIf(!text.trim(), "messages: text content blocks must contain non-whitespace text");
    }
  }
}

function checkPairs(turns) {
  for (const [index, { at, blocks }] of turns.entries()) {
    const called = ofType(turns[index - 1]?.blocks ?? [], "tool_use").map(({ id }) => id);
    for (const { tool_use_id: id } of ofType(blocks, "tool_result")) {
      refuseIf(
        !called.includes(id),
        `messages.${at}: unexpected \`tool_use_id\` found in \`tool_result\` blocks: ${id}. Each \`tool_result\` block must have a corresponding \`tool_use\` block in the previous message.`,
      );
    }
    const next = turns[index + 1]?.blocks ?? [];
    const leading = next.slice(0, ofType(next, "tool_result").length);
    const unanswered = ofType(blocks, "tool_use").filter(({ id }) => !leading.some((result) => result.tool_use_id === id));
    refuseIf(
      unanswered.length,
      `messages.${at}: \`tool_use\` ids were found without \`tool_result\` blocks immediately after: ${unanswered.map(({ id }) => id).join(", ")}. Each \`tool_use\` block must have a corresponding \`tool_result\` block in the next message.`,
    );
  }
}

function checkSignatures(history, { model, thinking }) {
  const isBound = !isOlderClaude(model) && thinking?.block_binding?.prefix_mismatch_behavior !== "drop_block";
  for (const [at, message] of history.entries()) {
    const blocks = blocksOf(message);
    for (const [index, block] of blocks.entries()) {
      if (block.type !== "thinking") continue;
      const invalid = `messages.${at}.content.${index}: Invalid \`signature\` in \`thinking\` block`;
      refuseIf(!isSigned(block), invalid);
      const before = [...history.slice(0, at), { role: message.role, content: blocks.slice(0, index) }];
      refuseIf(isBound && block.signature !== sign(block.thinking, before), `${invalid}. The block is bound to a different conversation.`);
    }
  }
}

function checkEfforts(body) {
  for (const { output_config: config } of [body, ...body.messages]) {
    const isUnknown = config?.effort && !EFFORTS.includes(config.effort);
    refuseIf(isUnknown, "output_config.effort: Input should be 'low', 'medium', 'high', 'xhigh' or 'max'");
  }
}

export function messages() {
  const threads = new Map();
  const reasoned = new Set();
  const owesThinking = ({ blocks }) => ofType(blocks, "tool_use").some(({ id }) => reasoned.has(id));

  function checkToolTurns(turns, { model, thinking }) {
    const lacksThinking = (turn) => owesThinking(turn) && !ofType(turn.blocks, "thinking").length;
    refuseIf(
      isDeepSeek(model) && thinking?.type !== "disabled" && turns.some(lacksThinking),
      "The `content[].thinking` in the thinking mode must be passed back to the API.",
    );
    const last = turns.findLast(({ role }) => role === "assistant");
    if (!isOlderClaude(model) || thinking?.type !== "enabled" || !last || !owesThinking(last)) return;
    refuseIf(
      !last.blocks[0].type.endsWith("thinking"),
      `messages.${last.at}.content.0.type: Expected \`thinking\` or \`redacted_thinking\`, but found \`${last.blocks[0].type}\`. When \`thinking\` is enabled, a final \`assistant\` message must start with a thinking block.`,
    );
  }

  return (body) => {
    const previous = body.thread?.previous_message_id;
    refuseIf(previous && !threads.has(previous), `No usable thread state was found for \`previous_message_id\` ${previous}.`, 404, {
      details: { error_code: "thread_not_found" },
    });
    const history = [...(threads.get(previous) ?? []), ...body.messages];
    const turns = turnsOf(history);
    checkContent(history);
    checkPairs(turns);
    checkToolTurns(turns, body);
    if (!isDeepSeek(body.model)) {
      checkSignatures(history, body);
      checkEfforts(body);
    }
    return {
      sign: (thinking, content) => sign(thinking, [...history, { role: "assistant", content }]),
      keep({ id, content }, blocks) {
        for (const call of reasonedCalls(blocks)) reasoned.add(call);
        if (body.thread) threads.set(id, [...history, { role: "assistant", content }]);
      },
    };
  };
}
