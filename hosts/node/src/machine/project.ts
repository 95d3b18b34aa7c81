// Finds what the component needs to identify a project, as `docs/internals/hosting.md` says, without running git.

import { existsSync, readdirSync, statSync } from "node:fs";
import { dirname, isAbsolute, join, resolve } from "node:path";
import type { Project } from "../binding/protocol.js";
import { variable } from "./environment.js";
import { ifPresent, readText, resolved } from "./files.js";

function workTreeOf(folder: string): string | undefined {
  if (existsSync(join(folder, ".git"))) return folder;
  return dirname(folder) === folder ? undefined : workTreeOf(dirname(folder));
}

/** The Git directory that all of a repository's work trees share. */
export function commonDirectory(workTree: string): string {
  const follow = (folder: string, name: string) => {
    const pointer = readText(join(folder, name));
    return pointer && resolve(folder, pointer.replace(/^gitdir:/, "").trim());
  };
  const git = follow(workTree, ".git") || join(workTree, ".git");
  return resolved(follow(git, "commondir") || git);
}

/** The first value of `key` in a section whose header starts with `section`. */
function configValue(config: string, section: string, key: string): string | undefined {
  let isInside = false;
  for (const line of config.split("\n").map((line) => line.trim())) {
    if (line.startsWith("[")) isInside = line.toLowerCase().startsWith(section, 1);
    const [, name, value] = /^([^=]*?)\s*=\s*"*(.*?)"*$/.exec(line) ?? [];
    if (isInside && name?.toLowerCase() === key) return value;
  }
  return undefined;
}

/** `C:\x`, `C:/x` or `\\server\share`. A log from Windows may be read on any platform. */
const isWindowsPath = (path: string) => /^([a-z]:[\\/]|\\\\)/i.test(path);

const isAbsoluteAnywhere = (path: string) => isAbsolute(path) || isWindowsPath(path);

/** The project that a working folder belongs to. */
export function projectAt(workingFolder: string = process.cwd()): Project {
  // This machine would take another platform's path for one within the current folder.
  const isForeign = isWindowsPath(workingFolder) && !isAbsolute(workingFolder);
  const folder = isForeign ? workingFolder : resolved(isAbsolute(workingFolder) ? workingFolder : resolve(workingFolder));
  const workTree = isForeign ? undefined : workTreeOf(folder);
  const repository = workTree && commonDirectory(workTree);
  const config = (repository && readText(join(repository, "config"))) ?? "";
  return {
    name: variable("PAWL_PROJECT") ?? configValue(config, "pawl]", "project"),
    folder: workTree ?? folder,
    repository,
    remote: configValue(config, 'remote "origin"]', "url") ?? configValue(config, 'remote "', "url"),
  };
}

/** As the command reads `--project`: an absolute path is a working folder, and anything else is a name. */
export const projectOf = (workspace: string): Project => (isAbsoluteAnywhere(workspace) ? projectAt(workspace) : { name: workspace });

function isGone(root: string, file: string): boolean {
  if (isAbsolute(file) || file.split(/[\\/]/).includes("..")) return false;
  try {
    return ifPresent(() => statSync(join(root, file))) === undefined;
  } catch {
    // It may well be there, in a folder that cannot be entered.
    return false;
  }
}

function hasVisibleEntry(folder: string): boolean {
  try {
    return readdirSync(folder).some((name) => !name.startsWith("."));
  } catch {
    return false;
  }
}

function submodules(root: string): string[] {
  const lines = (readText(join(root, ".gitmodules")) ?? "").split("\n");
  return lines.flatMap((line) => /^path\s*=\s*(.+)$/.exec(line.trim())?.[1] ?? []);
}

/**
 * Those of a project's files that are known to be gone. A root that shows nothing, such as a volume that is not mounted,
 * tells nothing. Nor does a submodule that is not checked out.
 */
export function goneFiles(root: string, files: string[]): string[] {
  const gone = files.filter((file) => isGone(root, file));
  if (gone.length === 0 || !hasVisibleEntry(root)) return [];
  const unfilled = submodules(root).filter((submodule) => !hasVisibleEntry(join(root, submodule)));
  return gone.filter((file) => !unfilled.some((submodule) => file.startsWith(`${submodule}/`)));
}
