// Writes what the user picked into their repository, by the rules of `pawl share`. The component makes the text.

import { homedir } from "node:os";
import { PawlError } from "../../../binding/error.js";
import type { Shared } from "../../../binding/protocol.js";
import type { PageConsole } from "../console.js";
import { type Body, projectIn, rootOf } from "../folder.js";
import { changeBlock } from "./block.js";
import type { Ask, Change } from "./change.js";
import { changeSkill } from "./skill.js";

/** It writes only if the request has the `version` of the change, which shows that the user has seen it. */
export function share(page: PageConsole, body: Body): Omit<Change, "write"> & { written: boolean } {
  const { ids, skill = null, version = null } = body;
  const project = projectIn(body);
  const root = rootOf(page, project);
  if (!root) throw new PawlError("no-folder", "this project's folder is not known here; run `pawl share` in it");
  // This refuses any other name before it becomes part of a path.
  if (skill !== null) page.query({ op: "skills.show", name: skill, state: "enabled" });

  const ask: Ask = (path, text) => page.query({ op: "share", project, ids, skill, path, text, home: homedir() }) as Shared;
  const { write, ...change } = skill === null ? changeBlock(root, ask) : changeSkill(root, String(skill), ask);
  if (version !== null && version !== change.version) {
    throw new PawlError("changed", `${change.path} or its new text has changed meanwhile; nothing was written`);
  }
  const written = version !== null && change.diff !== "";
  if (written) write();
  return { ...change, written };
}
