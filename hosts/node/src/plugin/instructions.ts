// The files of a project that a harness gives its model, so that the brief need not repeat them.

import { closeSync, openSync, readSync, statSync } from "node:fs";
import { join } from "node:path";
import { asText } from "../machine/files.js";

/** For all the files together. They are read while the agent waits. */
const LIMIT_BYTES = 64 << 10;

/** Groups of files in the project's root. The harness reads the first group of which any file exists. */
export type InstructionFiles = string[][];

export const INSTRUCTION_FILES = {
  "claude-code": [["CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"], ["AGENTS.md"]],
  codex: [["AGENTS.override.md"], ["AGENTS.md"]],
  copilot: [["AGENTS.md", "CLAUDE.md", "GEMINI.md", ".github/copilot-instructions.md"]],
  cursor: [["AGENTS.md"]],
  "gemini-cli": [["GEMINI.md"]],
  "qwen-code": [["QWEN.md", "AGENTS.md"]],
  dsh: [["AGENTS.md", "CLAUDE.md", "AGENTS.local.md", "CLAUDE.local.md"]],
  opencode: [["AGENTS.md"]],
  pi: [["AGENTS.override.md"], ["AGENTS.md"], ["AGENTS.MD"], ["CLAUDE.md"], ["CLAUDE.MD"]],
} satisfies Record<string, InstructionFiles>;

export type HarnessName = keyof typeof INSTRUCTION_FILES;

function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** Nothing, if the file cannot be read or is not UTF-8 text. */
function beginning(path: string): string[] {
  let file: number | undefined;
  try {
    file = openSync(path, "r");
    const bytes = Buffer.alloc(LIMIT_BYTES);
    const length = readSync(file, bytes);
    const text = asText(bytes.subarray(0, length), length === LIMIT_BYTES);
    return text === undefined ? [] : [text];
  } catch {
    return [];
  } finally {
    if (file !== undefined) closeSync(file);
  }
}

/** Whether a file has a word such as `@AGENTS.md`, which is written relative to that file. */
function hasImport(root: string, importer: string, name: string): boolean {
  const wanted = "../".repeat(importer.split("/").length - 1) + name;
  const words = beginning(join(root, importer)).flatMap((text) => text.split(/\s+/));
  return words.some((word) => word.replace(/^@(\.\/)*/, "@") === `@${wanted}`);
}

/** The text of the files, if there is any. Those of `imports` are read too, if one of the others imports them. */
export function readInstructions(root: string, groups: InstructionFiles, imports: string[] = []): string | undefined {
  const isPresent = (name: string) => isFile(join(root, name));
  const names = groups.map((group) => group.filter(isPresent)).find((present) => present.length > 0) ?? [];
  const imported = imports.filter((name) => isPresent(name) && names.some((importer) => hasImport(root, importer, name)));
  const text = [...names, ...imported].flatMap((name) => beginning(join(root, name))).join("\n");
  // This stops before a character that does not fit.
  const { read } = new TextEncoder().encodeInto(text, new Uint8Array(LIMIT_BYTES));
  return text.slice(0, read) || undefined;
}

/** What a harness that pawl knows would read in a project. Only Claude Code and Gemini CLI follow imports. */
export function instructionsOf(harness: HarnessName, root: string): string | undefined {
  return readInstructions(root, INSTRUCTION_FILES[harness], ["claude-code", "gemini-cli"].includes(harness) ? ["AGENTS.md"] : []);
}
