// A skill, written into each harness's folder of the repository in place of pawl's link there.

import { copyFileSync, mkdirSync, readdirSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";
import { SKILL_FILE } from "../../../generated/constants.js";
import { isOwn, PROJECT_SKILL_FOLDERS, unlinkIn } from "../../../library/links.js";
import { inHome } from "../../../machine/environment.js";
import { readBytes } from "../../../machine/files.js";
import type { Ask, Change } from "./change.js";
import { readExactly, requireInside, writeShared } from "./files.js";

/** The paths of a skill's files other than `SKILL.md`, from its folder and with `/`. */
function otherFiles(folder: string): string[] {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const paths = files.map(({ parentPath, name }) => relative(folder, join(parentPath, name)).replaceAll(sep, "/"));
  return paths.filter((path) => path !== SKILL_FILE).sort();
}

const isSameFile = (a: string, b: string) => readBytes(a)?.toString("base64") === readBytes(b)?.toString("base64");

/** `name` is that of an enabled skill. Its other files are copied as they are. */
export function changeSkill(root: string, name: string, ask: Ask): Change {
  const source = inHome("library/skills", name);
  const others = otherFiles(source);

  const copies = PROJECT_SKILL_FOLDERS.map((shelf) => {
    const folder = join(root, shelf, name);
    const isLink = isOwn(folder);
    const stale = others.filter((other) => isLink || !isSameFile(join(source, other), join(folder, other)));
    const touched = isLink ? [join(root, shelf)] : [SKILL_FILE, ...stale].map((file) => join(folder, file));
    for (const path of touched) requireInside(root, path);
    const { text, diff, version } = ask(`${shelf}/${name}/${SKILL_FILE}`, isLink ? "" : readExactly(join(folder, SKILL_FILE)));
    return { folder, stale, text, version, diff: diff + stale.map((other) => `copy to ${shelf}/${name}/${other}\n`).join("") };
  });

  function write(): void {
    unlinkIn(root, name);
    for (const { folder, stale, text } of copies) {
      writeShared(join(folder, SKILL_FILE), text);
      for (const other of stale) {
        mkdirSync(dirname(join(folder, other)), { recursive: true });
        copyFileSync(join(source, other), join(folder, other));
      }
    }
  }

  return {
    items: [],
    diff: copies.map(({ diff }) => diff).join(""),
    version: copies.map(({ version }) => version).join(""),
    path: join(root, PROJECT_SKILL_FOLDERS[0], name, SKILL_FILE),
    warnings: others.length > 0 ? ["the skill's other files are copied as they are; read them first"] : [],
    write,
  };
}
