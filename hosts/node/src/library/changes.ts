// Applies the component's file jobs. Applying a change twice is harmless.

import { existsSync, renameSync, rmdirSync, rmSync } from "node:fs";
import { dirname, sep } from "node:path";
import { messageOf } from "../binding/error.js";
import type { FileOp, SkillPlaces } from "../binding/protocol.js";
import { inHome } from "../machine/environment.js";
import { makePrivateFolder, writeAtomically } from "../machine/files.js";
import { link, unlink } from "./links.js";
import { appendText, writeText } from "./text.js";

function inLibrary(relative: string): string {
  const path = inHome("library", relative);
  const isInside = path.startsWith(inHome("library") + sep) && !relative.split("/").includes("..");
  if (!isInside) throw new Error(`the path "${relative}" leads out of the library`);
  return path;
}

function move(from: string, to: string): void {
  if (!existsSync(from)) return;
  makePrivateFolder(dirname(to));
  try {
    // Renaming replaces an empty folder, and fails on any other.
    renameSync(from, to);
  } catch (error) {
    throw new Error(`cannot move ${from} to ${to}: ${messageOf(error)}`);
  }
}

/** The folders that it leaves empty go too, since they would stand in the way of a move. */
function remove(path: string): void {
  rmSync(path, { recursive: true, force: true });
  try {
    for (let folder = dirname(path); folder !== inHome("library"); folder = dirname(folder)) rmdirSync(folder);
  } catch {
    // This folder holds something else.
  }
}

/** `places` is the job's. */
export function applyChange(change: FileOp, places: Record<string, SkillPlaces> = {}): void {
  const placesOf = (name: string) => (Object.hasOwn(places, name) ? places[name] : undefined);
  switch (change.op) {
    case "write":
      if (change.base64) writeAtomically(inLibrary(change.path), Buffer.from(change.text, "base64"), change.executable);
      else writeText(inLibrary(change.path), change.text, change.executable);
      break;
    case "append":
      appendText(inLibrary(change.path), change.text);
      break;
    case "move":
      move(inLibrary(change.from), inLibrary(change.to));
      break;
    case "remove":
      remove(inLibrary(change.path));
      break;
    case "link":
      link(change.name, inLibrary(change.path), placesOf(change.name));
      break;
    case "unlink":
      unlink(change.name, placesOf(change.name));
      break;
    default:
      throw new Error(`this version of pawl cannot make the change "${(change as FileOp).op}"`);
  }
}
