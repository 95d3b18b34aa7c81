import { statSync } from "node:fs";
import { PawlError } from "../binding/error.js";
import type { Pawl } from "../binding/pawl.js";
import { LIBRARY_FILE_BYTES, LIBRARY_NOTES, LIBRARY_SHELVES, SKILL_FILE } from "../generated/constants.js";
import { inHome } from "../machine/environment.js";
import { asText, ifPresent, namesIn, readBytes } from "../machine/files.js";
import { foreignNames } from "./links.js";

function skillFilesOn(shelf: string): string[] {
  const names = namesIn(inHome("library", shelf)).filter((name) => !name.startsWith("."));
  return names.map((name) => `${shelf}/${name}/${SKILL_FILE}`);
}

/** The fields of a `library.sync`. */
export function readLibrary(): { files: Record<string, string>; unreadable: string[]; foreign: string[] } {
  const files: Record<string, string> = {};
  const unreadable: string[] = [];
  for (const relative of [...LIBRARY_NOTES, ...LIBRARY_SHELVES.flatMap(skillFilesOn)]) {
    const path = inHome("library", relative);
    // The component would take a file that is left out for one that does not exist, and write over it.
    if (ifPresent(() => statSync(path).size > LIBRARY_FILE_BYTES)) {
      throw new PawlError("files", `${path} is larger than the limit of ${LIBRARY_FILE_BYTES} bytes; shorten it`);
    }
    const bytes = readBytes(path);
    if (!bytes) continue;
    const text = asText(bytes);
    if (text === undefined) unreadable.push(relative);
    else files[relative] = text;
  }
  return { files, unreadable, foreign: foreignNames() };
}

/** Tells the component what the library holds, which is how edits by hand reach it. Returns whether jobs now wait. */
export function syncLibrary(pawl: Pawl): boolean {
  return pawl.command({ op: "library.sync", ...readLibrary() }).work;
}
