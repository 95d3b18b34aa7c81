// The projects' labels, which tell apart those that share a name.

/** @import { ProjectItem, SkillItem } from "./protocol.js" */
import { words } from "../words/index.js";
import { query } from "./api.js";
import { project as chosen } from "./choices.js";

/** Holds what is recalled in every project. */
const GLOBAL = "global";

/** @type {ProjectItem[]} As last read. */
let projects = [];

/** @returns {Promise<[id: string, label: string][]>} */
export async function knownProjects() {
  const { items } = await query("projects.list");
  projects = items.filter(({ id }) => id !== GLOBAL);
  return projects.map(({ id, label }) => [id, label]);
}

/**
 * Reads the labels beside a list whose rows call `projectOf`.
 * @template Answer
 * @param {Promise<Answer>} list
 */
export const withLabels = async (list) => (await Promise.all([list, knownProjects()]))[0];

/** @param {{ project?: string | null, projectName: string | null }} item */
export const projectOf = ({ project, projectName }) =>
  (project !== GLOBAL && (projects.find(({ id }) => id === project)?.label ?? projectName)) || words.allProjects;

/** The id for work that needs one project: the chosen one, or else the one that was last worked in. */
export const likeliestProject = () => chosen.get() || (projects.toSorted((a, b) => (b.lastTurn ?? 0) - (a.lastTurn ?? 0))[0]?.id ?? "");

/**
 * The project that a skill belongs to. A skill gives only its name, so its folders tell namesakes apart.
 * @param {SkillItem} skill
 */
export function ownerOf({ project, roots }) {
  const namesakes = projects.filter(({ name }) => name === project);
  return namesakes.length === 1 ? namesakes[0] : namesakes.find(({ folder }) => folder !== null && roots.includes(folder));
}
