import { randomUUID } from "node:crypto";
import {
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname, join, resolve } from "node:path";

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

export const readBytes = (path: string): Buffer | undefined => ifPresent(() => readFileSync(path));

/** UTF-8 text without its byte-order mark, or nothing if the bytes are anything else. If `isCut`, they may end inside a character. */
export function asText(bytes: Uint8Array, isCut = false): string | undefined {
  if (bytes.includes(0)) return undefined;
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes, { stream: isCut });
  } catch {
    return undefined;
  }
}

export const isFolder = (path: string): boolean => ifPresent(() => statSync(path).isDirectory()) ?? false;

export const namesIn = (folder: string): string[] => ifPresent(() => readdirSync(folder)) ?? [];

/** The path with its links resolved, or as it is written if it does not exist. */
export const resolved = (path: string): string => ifPresent(() => realpathSync.native(path)) ?? path;

export function makePrivateFolder(path: string): void {
  mkdirSync(path, { recursive: true, mode: 0o700 });
}

/** The file that a path leads to, which need not exist yet. */
export function destinationOf(path: string): string {
  const real = resolved(path);
  if (!ifPresent(() => lstatSync(real).isSymbolicLink())) return real;
  return destinationOf(resolve(resolved(dirname(real)), readlinkSync(real)));
}

/**
 * Replaces a file by way of a temporary one, making its folders. A link stays, and the file that it leads to is replaced.
 * A new or executable file is private; any other keeps its mode.
 */
export function writeAtomically(given: string, content: string | Uint8Array, executable = false): void {
  const path = destinationOf(given);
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
