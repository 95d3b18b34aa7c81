import { randomUUID } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, realpathSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

/** What `read` gives, or nothing if its path is not there or not of the kind that it expects. */
export function ifPresent<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (["ENOENT", "ENOTDIR", "EISDIR"].includes((error as NodeJS.ErrnoException).code ?? "")) return undefined;
    throw error;
  }
}

/** A text file without its byte-order mark. */
export const readText = (path: string): string | undefined => ifPresent(() => readFileSync(path, "utf8").replace(/^\ufeff/, ""));

export const namesIn = (folder: string): string[] => ifPresent(() => readdirSync(folder)) ?? [];

/** The path with its links resolved, or as it is written if it does not exist. */
export const resolved = (path: string): string => ifPresent(() => realpathSync.native(path)) ?? path;

export function makePrivateFolder(path: string): void {
  mkdirSync(path, { recursive: true, mode: 0o700 });
}

/** Replaces a file by way of a temporary one, making its folders. A new or executable file is private; any other keeps its mode. */
export function writeAtomically(path: string, content: string | Uint8Array, executable = false): void {
  makePrivateFolder(dirname(path));
  const mode = executable ? 0o700 : (ifPresent(() => statSync(path).mode) ?? 0o600);
  const temporary = join(dirname(path), `.${randomUUID()}.tmp`);
  try {
    writeFileSync(temporary, content, { mode, flush: true });
    renameSync(temporary, path);
  } finally {
    rmSync(temporary, { force: true });
  }
}
