// Reads and changes the results of opencode 2's tools.

import { outputOf } from "../../plugin/content.js";
import type { Part, ToolOutcome } from "./api.js";

const blocksOf = (content: string | Part[] = []): Part[] => (typeof content === "string" ? [{ type: "text", text: content }] : content);

/** A command that fails is no error to opencode. Its exit code follows its output as a block of its own. */
export function resultOf(outcome: ToolOutcome): { ok: boolean; output: string } {
  if (outcome.status === "error") return { ok: false, output: outcome.error.message };
  const exit = outcome.result.metadata?.exit;
  const blocks = blocksOf(outcome.result.content).map((block) => ({ ...block, data: block.uri }));
  return { ok: exit === undefined || exit === 0, output: outputOf(exit === undefined ? blocks : blocks.slice(0, 1)) };
}

export function addToResult(outcome: ToolOutcome, text: string): void {
  if (!text) return;
  if (outcome.status === "error") outcome.error.message += `\n\n${text}`;
  else outcome.result = { ...outcome.result, content: [...blocksOf(outcome.result.content), { type: "text", text }] };
}
