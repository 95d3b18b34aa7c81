import { randomBytes } from "node:crypto";
import { existsSync, linkSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { inHome, variable } from "./environment.js";
import { makePrivateFolder } from "./files.js";

function createRandomName(path: string): void {
  const name = randomBytes(16).toString("hex");
  const temporary = inHome(`.${name}.tmp`);
  makePrivateFolder(inHome());
  try {
    writeFileSync(temporary, `${name}\n`, { mode: 0o600, flush: true });
    // A link replaces nothing, so of two first sessions one wins.
    linkSync(temporary, path);
  } catch (error) {
    if (!existsSync(path)) throw error;
  } finally {
    rmSync(temporary, { force: true });
  }
}

/** Whose personal records this home keeps on a server. */
export function memberName(): string {
  const [chosen, path] = [variable("PAWL_MEMBER"), inHome("member")];
  if (chosen) return chosen;
  if (!existsSync(path)) createRandomName(path);
  return readFileSync(path, "utf8").trim();
}
