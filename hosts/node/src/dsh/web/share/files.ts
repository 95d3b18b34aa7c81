// Reads and writes the files of the user's repository.

import { appendFileSync, mkdirSync, statSync } from "node:fs";
import { dirname, relative, sep } from "node:path";
import { PawlError } from "../../../binding/error.js";
import { LIBRARY_FILE_BYTES } from "../../../generated/constants.js";
import { asText, destinationOf, ifPresent, readBytes, resolved, writeAtomically } from "../../../machine/files.js";

/** A file's text exactly as it is, or empty text if it does not exist. */
export function readExactly(path: string): string {
  const refusal = (why: string) => new PawlError("invalid", `${path} ${why}, and was left as it is`);
  const stats = ifPresent(() => statSync(path));
  if (stats && (!stats.isFile() || stats.size > LIBRARY_FILE_BYTES)) throw refusal("is not a file of at most 1 MiB");
  const bytes = readBytes(path) ?? Buffer.alloc(0);
  if (asText(bytes) === undefined) throw refusal("is not UTF-8 text");
  return bytes.toString();
}

/** The real path of a file or, if it does not exist yet, of the nearest folder above it that does. */
function nearestReal(path: string): string {
  const destination = destinationOf(path);
  return ifPresent(() => statSync(destination)) ? destination : nearestReal(dirname(destination));
}

/** A repository is someone else's work, and a link in it may lead anywhere. */
export function requireInside(root: string, path: string): void {
  const [real, realRoot] = [nearestReal(path), resolved(root)];
  const isInside = real === realRoot || real.startsWith(realRoot + sep);
  if (!isInside || relative(realRoot, real).split(sep)[0] === ".git") {
    throw new PawlError("invalid", `${path} leads out of the project, so nothing was written`);
  }
}

/** Unlike pawl's own files, a new one is not private. */
export function writeShared(path: string, text: string): void {
  mkdirSync(dirname(path), { recursive: true });
  appendFileSync(path, "");
  writeAtomically(path, text);
}
