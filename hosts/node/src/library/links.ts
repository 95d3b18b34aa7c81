// Puts enabled skills where harnesses load them, and leaves alone whatever else is there.

import { cpSync, existsSync, lstatSync, mkdirSync, readlinkSync, rmdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, resolve, sep } from "node:path";
import type { SkillPlaces } from "../binding/protocol.js";
import { inHome, variable } from "../machine/environment.js";
import { ifPresent, isFolder, namesIn, resolved } from "../machine/files.js";
import { exclude, stopExcluding } from "./exclude.js";

const COPY_MARK = ".pawl-copy";

/** A project's skill folders, from its root. */
const SHARED_SKILLS = ".agents/skills";
export const PROJECT_SKILL_FOLDERS = [SHARED_SKILLS, ".claude/skills"] as const;

/** Where the links of a home that was moved used to lead. */
const LINKED_SHELVES = ["skills", "bundled"].map((shelf) => sep + join("library", shelf));

function claudeFolder(): string {
  const chosen = variable("CLAUDE_CONFIG_DIR") ?? "~/.claude";
  const isInHome = chosen === "~" || chosen.startsWith("~/") || chosen.startsWith(`~${sep}`);
  return isInHome ? join(homedir(), chosen.slice(1)) : resolve(chosen);
}

const hasClaude = () => isFolder(claudeFolder());

function skillFolders(): string[] {
  return [join(homedir(), ".agents"), ...(hasClaude() ? [claudeFolder()] : [])].map((folder) => join(folder, "skills"));
}

function checked(name: string): string {
  if (name !== basename(name) || /^\.*$/.test(name)) throw new Error(`"${name}" cannot be the name of a skill`);
  return name;
}

const entriesNamed = (name: string) => skillFolders().map((folder) => join(folder, checked(name)));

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

/** Whether an entry of a skill folder is pawl's link, or a copy that stands in for one. */
export const isOwn = (entry: string): boolean => ownerOf(entry) === "pawl";

/** Returns whether it was. */
function removeIfOwn(entry: string): boolean {
  if (!isOwn(entry)) return false;
  rmSync(entry, { recursive: true, force: true });
  return true;
}

/** Returns whether the place was free. */
function addIfFree(entry: string, folder: string): boolean {
  if (ownerOf(entry) !== "nobody") return false;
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
  return true;
}

/** Removes pawl's entries from one work tree, with the folders that this leaves empty. */
export function unlinkIn(root: string, name: string): void {
  for (const folder of PROJECT_SKILL_FOLDERS) {
    if (!removeIfOwn(join(root, folder, checked(name)))) continue;
    stopExcluding(root, `${folder}/${name}`);
    try {
      for (const emptied of [folder, dirname(folder)]) rmdirSync(join(root, emptied));
    } catch {
      // This folder holds something else.
    }
  }
}

function linkIn(root: string, name: string, target: string): void {
  for (const folder of hasClaude() ? PROJECT_SKILL_FOLDERS : [SHARED_SKILLS]) {
    if (addIfFree(join(root, folder, name), target)) exclude(root, `${folder}/${name}`);
  }
}

export function unlink(name: string, places?: SkillPlaces): void {
  for (const entry of entriesNamed(name)) removeIfOwn(entry);
  for (const root of places?.roots ?? []) unlinkIn(root, name);
}

export function link(name: string, target: string, places?: SkillPlaces): void {
  unlink(name, places);
  if (places?.local) {
    for (const root of places.roots.filter(isFolder)) linkIn(root, name, target);
  } else {
    for (const entry of entriesNamed(name)) addIfFree(entry, target);
  }
}

/** The names in the harnesses' skill folders that are not pawl's. */
export const foreignNames = (): string[] =>
  skillFolders().flatMap((folder) => namesIn(folder).filter((name) => ownerOf(join(folder, name)) === "other"));
