// The files of a project that a harness gives its model, so that the brief need not repeat them.

import { closeSync, openSync, readSync, statSync } from "node:fs";
import { join } from "node:path";
import { asText } from "../machine/files.js";

/** For all the files together. They are read while the agent waits. */
const LIMIT_BYTES = 64 << 10;

/** Groups of files in the project's root. The harness reads the first group of which any file exists. */
export type InstructionFiles = string[][];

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

/** The text of the files, if there is any. */
export function readInstructions(root: string, groups: InstructionFiles): string | undefined {
  const present = groups.map((names) => names.map((name) => join(root, name)).filter(isFile));
  const text = (present.find((paths) => paths.length > 0) ?? []).flatMap(beginning).join("\n");
  // This stops before a character that does not fit.
  const { read } = new TextEncoder().encodeInto(text, new Uint8Array(LIMIT_BYTES));
  return text.slice(0, read) || undefined;
}
