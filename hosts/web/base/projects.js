import { words } from "../words/index.js";
import { query } from "./api.js";

/** Holds what is recalled in every project. */
const GLOBAL = "global";

/** Pairs of an id and a name. */
export async function knownProjects() {
  const { items } = await query("projects.list");
  return items.filter(({ id }) => id !== GLOBAL).map(({ id, name }) => [id, name]);
}

/** @param {{ project?: string | null, projectName: string | null }} item */
export const projectOf = ({ project, projectName }) => (project !== GLOBAL && projectName) || words.allProjects;
