// The lines of a repository's `info/exclude` that keep pawl's links out of `git status`.

import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { readBytes } from "../machine/files.js";
import { commonDirectory } from "../machine/project.js";

/** One character for each byte, so that the user's lines stay as they are in any encoding. */
const BYTES = "latin1";

/** Rewrites the file of the work tree `root`, if that is one. `change` gets its lines with their ends. */
function edit(root: string, change: (lines: string[]) => string[]): void {
  if (!existsSync(join(root, ".git"))) return;
  const repository = commonDirectory(root);
  if (!existsSync(repository)) return;
  const path = join(repository, "info", "exclude");
  const before = readBytes(path)?.toString(BYTES) ?? "";
  const after = change(before.match(/[^\n]*\n|[^\n]+/g) ?? []).join("");
  if (after === before) return;
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, after, BYTES);
}

const patternOf = (path: string) => Buffer.from(`/${path}`).toString(BYTES);

/** `path` is from the root, with `/`. */
export function exclude(root: string, path: string): void {
  const pattern = patternOf(path);
  edit(root, (lines) => {
    if (lines.some((line) => line.trimEnd() === pattern)) return lines;
    const isLastLineOpen = lines.at(-1)?.endsWith("\n") === false;
    return [...lines, isLastLineOpen ? "\n" : "", `${pattern}\n`];
  });
}

export function stopExcluding(root: string, path: string): void {
  edit(root, (lines) => lines.filter((line) => line.trimEnd() !== patternOf(path)));
}
