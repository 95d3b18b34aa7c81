// Applies the component's file jobs. Applying a change twice is harmless.

import { existsSync, renameSync, rmSync } from "node:fs";
import { dirname, sep } from "node:path";
import type { FileOp } from "../binding/protocol.js";
import { inHome } from "../machine/environment.js";
import { makePrivateFolder, readText, writeAtomically } from "../machine/files.js";
import { link, unlink } from "./links.js";

function inLibrary(relative: string): string {
  const path = inHome("library", relative);
  if (!path.startsWith(inHome("library") + sep)) throw new Error(`the path "${relative}" leads out of the library`);
  return path;
}

function append(path: string, addition: string): void {
  const text = readText(path) ?? "";
  if (!text.includes(addition)) writeAtomically(path, text + addition);
}

function move(from: string, to: string): void {
  if (!existsSync(from)) return;
  if (existsSync(to)) throw new Error(`cannot move ${from}: ${to} exists`);
  makePrivateFolder(dirname(to));
  renameSync(from, to);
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
      rmSync(inLibrary(change.path), { recursive: true, force: true });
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
