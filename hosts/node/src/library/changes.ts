// Applies the component's file jobs. Applying a change twice is harmless.

import { existsSync, renameSync, rmdirSync, rmSync } from "node:fs";
import { dirname, sep } from "node:path";
import { messageOf } from "../binding/error.js";
import type { FileOp } from "../binding/protocol.js";
import { inHome } from "../machine/environment.js";
import { makePrivateFolder, readText, writeAtomically } from "../machine/files.js";
import { link, unlink } from "./links.js";

function inLibrary(relative: string): string {
  const path = inHome("library", relative);
  const isInside = path.startsWith(inHome("library") + sep) && !relative.split("/").includes("..");
  if (!isInside) throw new Error(`the path "${relative}" leads out of the library`);
  return path;
}

function append(path: string, addition: string): void {
  const text = readText(path) ?? "";
  // An editor or Git may have changed the line ends since.
  if (!text.replaceAll("\r\n", "\n").includes(addition)) writeAtomically(path, text + addition);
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

export function applyChange(change: FileOp): void {
  switch (change.op) {
    case "write":
      writeAtomically(inLibrary(change.path), Buffer.from(change.text, change.base64 ? "base64" : "utf8"), change.executable);
      break;
    case "append":
      append(inLibrary(change.path), change.text);
      break;
    case "move":
      move(inLibrary(change.from), inLibrary(change.to));
      break;
    case "remove":
      remove(inLibrary(change.path));
      break;
    case "link":
      link(change.name, inLibrary(change.path));
      break;
    case "unlink":
      unlink(change.name);
      break;
    default:
      throw new Error(`this version of pawl cannot make the change "${(change as FileOp).op}"`);
  }
}
