// pawl's block in the repository's instructions.

import { join } from "node:path";
import { namesIn } from "../../../machine/files.js";
import { type HarnessName, instructionsOf } from "../../../plugin/instructions.js";
import type { Ask, Change } from "./change.js";
import { readExactly, requireInside, writeShared } from "./files.js";

const AGENTS = "AGENTS.md";
const CLAUDE = "CLAUDE.md";
const BLOCK = "<!-- pawl:begin -->";

const TITLES: Record<HarnessName, string> = {
  "claude-code": "Claude Code",
  codex: "Codex",
  pi: "pi",
  dsh: "DSH",
  opencode: "opencode",
  "gemini-cli": "Gemini CLI",
  "qwen-code": "Qwen Code",
  copilot: "Copilot CLI",
  cursor: "Cursor",
};

function hasBlock(path: string): boolean {
  try {
    return readExactly(path).includes(BLOCK);
  } catch {
    return false;
  }
}

/** The one that has the block, else `AGENTS.md`, unless there is only a `CLAUDE.md`. */
function instructionFile(root: string): string {
  const all = namesIn(root);
  const present = [AGENTS, CLAUDE].flatMap((name) => all.find((own) => own.toLowerCase() === name.toLowerCase()) ?? []);
  return present.find((name) => hasBlock(join(root, name))) ?? present[0] ?? AGENTS;
}

/** The harnesses that give their model some file of this project, but not the one with this text. */
function unreadBy(root: string, text: string): string[] {
  const firstLine = text.replace(/^\ufeff/, "").match(/^.*\S.*$/m)?.[0] ?? "";
  const misses = (harness: string) => instructionsOf(harness as HarnessName, root)?.includes(firstLine) === false;
  return Object.entries(TITLES).flatMap(([harness, title]) => (misses(harness) ? [title] : []));
}

export function changeBlock(root: string, ask: Ask): Change {
  const name = instructionFile(root);
  const path = join(root, name);
  requireInside(root, path);
  const old = readExactly(path);
  const { text, ...shared } = ask(name, old);
  const warnings = unreadBy(root, old).map((title) => `${title} reads another file of this project, and not ${path}`);
  return { ...shared, path, warnings, write: () => writeShared(path, text) };
}
