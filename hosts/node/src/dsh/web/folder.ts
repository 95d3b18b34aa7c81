// Finds the folder of the project that the page has chosen.

import { PawlError } from "../../binding/error.js";
import type { ProjectItem } from "../../binding/protocol.js";
import { isFolder } from "../../machine/files.js";
import type { PageConsole } from "./console.js";

/** The fields of a request's JSON. */
export type Body = Record<string, unknown>;

export interface Located {
  /** As a console request names it. */
  project: { name: string };
  /** Its root, unless that is unknown or gone. */
  folder: string | undefined;
}

/** `project` is `{name}`, with a project's id or label. */
export function locate(page: PageConsole, project: unknown): Located {
  const name = (project as { name?: unknown } | null | undefined)?.name;
  if (typeof name !== "string") throw new PawlError("invalid", "the request must name a `project`");
  const { items } = page.query({ op: "projects.list" }) as { items: ProjectItem[] };
  const found = items.find(({ id }) => id === name) ?? items.find(({ label }) => label === name);
  return { project: { name: found?.id ?? name }, folder: found?.folder && isFolder(found.folder) ? found.folder : undefined };
}
