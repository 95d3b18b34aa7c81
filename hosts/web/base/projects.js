// The projects' labels, which tell apart those that share a name.

import { words } from "../words/index.js";
import { query } from "./api.js";

/** Holds what is recalled in every project. */
const GLOBAL = "global";

/** @type {Map<string, string>} By id, as last read. */
let labels = new Map();

/** Pairs of an id and a label. */
export async function knownProjects() {
  const { items } = await query("projects.list");
  labels = new Map(items.filter(({ id }) => id !== GLOBAL).map(({ id, label }) => [id, label]));
  return [...labels];
}

/**
 * Reads the labels beside a list whose rows call `projectOf`.
 * @template Answer
 * @param {Promise<Answer>} list
 */
export const withLabels = async (list) => (await Promise.all([list, knownProjects()]))[0];

/** @param {{ project?: string | null, projectName: string | null }} item */
export const projectOf = ({ project, projectName }) =>
  (project !== GLOBAL && (labels.get(project ?? "") ?? projectName)) || words.allProjects;
