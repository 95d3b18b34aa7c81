// Puts enabled skills where harnesses load them, and leaves alone whatever else is there.

import { cpSync, existsSync, lstatSync, mkdirSync, readlinkSync, rmSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, resolve, sep } from "node:path";
import { inHome, variable } from "../machine/environment.js";
import { ifPresent, namesIn, resolved } from "../machine/files.js";

const COPY_MARK = ".pawl-copy";

/** Where the links of a home that was moved used to lead. */
const LINKED_SHELVES = ["skills", "bundled"].map((shelf) => sep + join("library", shelf));

function claudeFolder(): string {
  const chosen = variable("CLAUDE_CONFIG_DIR") ?? "~/.claude";
  const isInHome = chosen === "~" || chosen.startsWith("~/") || chosen.startsWith(`~${sep}`);
  return isInHome ? join(homedir(), chosen.slice(1)) : resolve(chosen);
}

function skillFolders(): string[] {
  const claude = claudeFolder();
  const hasClaude = ifPresent(() => statSync(claude).isDirectory());
  return [join(homedir(), ".agents"), ...(hasClaude ? [claude] : [])].map((folder) => join(folder, "skills"));
}

function entriesNamed(name: string): string[] {
  if (name !== basename(name) || /^\.*$/.test(name)) throw new Error(`"${name}" cannot be the name of a skill`);
  return skillFolders().map((folder) => join(folder, name));
}

function ownerOf(entry: string): "nobody" | "pawl" | "other" {
  const stats = ifPresent(() => lstatSync(entry));
  if (!stats) return "nobody";
  if (!stats.isSymbolicLink()) return existsSync(join(entry, COPY_MARK)) ? "pawl" : "other";
  // The link's text decides, as its target is gone once the skill has been archived.
  const target = readlinkSync(entry);
  const library = inHome("library");
  if ([library, resolved(library)].some((folder) => target.startsWith(folder + sep))) return "pawl";
  const isLeftBehind = LINKED_SHELVES.some((shelf) => dirname(target).endsWith(shelf)) && !existsSync(entry);
  return isLeftBehind ? "pawl" : "other";
}

export function unlink(name: string): void {
  for (const entry of entriesNamed(name)) {
    if (ownerOf(entry) === "pawl") rmSync(entry, { recursive: true, force: true });
  }
}

export function link(name: string, folder: string): void {
  unlink(name);
  for (const entry of entriesNamed(name).filter((entry) => ownerOf(entry) === "nobody")) {
    mkdirSync(dirname(entry), { recursive: true });
    try {
      symlinkSync(folder, entry, "dir");
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "EPERM") throw error;
      // Marked first, so that a copy cut short is still known as pawl's.
      mkdirSync(entry);
      writeFileSync(join(entry, COPY_MARK), "");
      cpSync(folder, entry, { recursive: true });
    }
  }
}

/** The names in the harnesses' skill folders that are not pawl's. */
export const foreignNames = (): string[] =>
  skillFolders().flatMap((folder) => namesIn(folder).filter((name) => ownerOf(join(folder, name)) === "other"));
