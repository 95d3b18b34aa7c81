// Finds the folder of the project that the page has chosen.

import { isAbsolute } from "node:path";
import { PawlError } from "../../binding/error.js";
import type { Project, ProjectItem, SessionStatus } from "../../binding/protocol.js";
import { isFolder } from "../../machine/files.js";
import type { PageConsole } from "./console.js";

/** The fields of a request's JSON. The component checks those that are passed on to it. */
export type Body = Record<string, unknown>;

export function projectIn({ project }: Body): Project {
  if (typeof project !== "object" || !project) throw new PawlError("invalid", "the request must name a `project`");
  return project;
}

/** A project's root, if it is on this machine. */
export function rootOf(page: PageConsole, project: Project): string | undefined {
  const { id } = (page.query({ op: "session.status", project }) as SessionStatus).project;
  const { items } = page.query({ op: "projects.list" }) as { items: ProjectItem[] };
  const folder = project.folder ?? items.find((item) => item.id === id)?.folder;
  return folder && isAbsolute(folder) && isFolder(folder) ? folder : undefined;
}
