// A thinking block's signature covers its own text, and the conversation before it.

import { createHash } from "node:crypto";

const DIGEST_CHARS = 24;

const digest = (value) => createHash("sha256").update(JSON.stringify(value)).digest("hex").slice(0, DIGEST_CHARS);

export const blocksOf = ({ content }) => (typeof content === "string" ? [{ type: "text", text: content }] : (content ?? []));

/** What the model reads of a block. Marks for the cache, the order of fields and earlier thinking make no difference. */
function read(block) {
  if (block.type.endsWith("thinking")) return [];
  if (block.type === "text") return [block.text];
  if (block.type === "tool_result") return [[block.tool_use_id, blocksOf(block).flatMap(read)]];
  return [[block.type, block.id, block.name]];
}

/** `history` ends with the assistant's message as far as it came before the block. */
export function sign(thinking, history) {
  const before = history.flatMap((message) => blocksOf(message).flatMap((block) => read(block).map((part) => [message.role, part])));
  return digest(thinking) + digest(before);
}

export const isSigned = ({ thinking, signature }) => signature?.length === 2 * DIGEST_CHARS && signature.startsWith(digest(thinking));
