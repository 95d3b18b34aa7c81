// Writes what the user picked into a file of the repository.

import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { PawlError } from "../../binding/error.js";
import type { Shared } from "../../binding/protocol.js";
import { readBytes } from "../../machine/files.js";
import type { PageConsole } from "./console.js";
import { type Body, locate } from "./folder.js";

export function share(page: PageConsole, { ids, skill, version, ...body }: Body) {
  const { project, folder } = locate(page, body.project);
  if (!folder) throw new PawlError("no-folder", "this project's folder is not known on this machine, or is gone");
  const path = skill
    ? `.agents/skills/${skill}/SKILL.md`
    : (["AGENTS.md", "CLAUDE.md"].find((name) => existsSync(join(folder, name))) ?? "AGENTS.md");
  const text = readBytes(join(folder, path))?.toString() ?? "";
  const shared = page.query({ op: "share", project, ids, skill, path, text, home: homedir() }) as Shared;
  if (version && version !== shared.version) throw new PawlError("changed", `${path} has changed`);
  if (version) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), shared.text);
  }
  return { items: shared.items, diff: shared.diff, version: shared.version, path, written: Boolean(version), warnings: [] };
}
