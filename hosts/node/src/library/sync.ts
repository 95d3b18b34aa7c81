import { statSync } from "node:fs";
import type { Pawl } from "../binding/pawl.js";
import { inHome } from "../machine/environment.js";
import { ifPresent, namesIn, readText } from "../machine/files.js";
import { foreignNames } from "./links.js";

const MEMORY_FILES = ["memory/USER.md", "memory/LESSONS.md", "logs/experience-log.md"];
const SKILL_FOLDERS = ["candidates", "skills", "archived"];
const FILE_BYTES = 1 << 20;

/** Tells the component what the library holds, which is how edits by hand reach it. Returns whether jobs now wait. */
export function syncLibrary(pawl: Pawl): boolean {
  const skills = SKILL_FOLDERS.flatMap((folder) => namesIn(inHome("library", folder)).map((name) => `${folder}/${name}/SKILL.md`));
  const fits = (path: string) => ifPresent(() => statSync(inHome("library", path)).size <= FILE_BYTES);
  const files = Object.fromEntries([...MEMORY_FILES, ...skills].filter(fits).map((path) => [path, readText(inHome("library", path))]));
  return pawl.command({ op: "library.sync", files, foreign: foreignNames() }).work === true;
}
