// Dated copies of a SQLite store in the home's `backups` folder, named and kept as the `pawl` command's are.

import { rmSync, writeFileSync } from "node:fs";
import { inHome } from "../machine/environment.js";
import { makePrivateFolder, namesIn } from "../machine/files.js";
import { loadSqlite } from "./sqlite.js";

const ENDING = "-store.sqlite";
const KEPT = 2;

/** Copied in several steps, a store would begin again after each write by another process. */
const ALL_PAGES = 2 ** 31 - 1;

/** Such as `20250131T235959.123000Z`. */
const fileTime = () => new Date().toISOString().replace(/[-:]/g, "").replace("Z", "000Z");

async function copy(store: string, to: string): Promise<void> {
  const { DatabaseSync, backup } = loadSqlite();
  const database = new DatabaseSync(store, { readOnly: true });
  try {
    // `backup` works on another thread, but Node has it only from 22.16.
    if (backup) await backup(database, to, { rate: ALL_PAGES });
    else database.prepare("VACUUM INTO ?").run(to);
  } finally {
    database.close();
  }
}

/** Makes a new copy, drops the oldest, and returns the new one's path. */
export async function backUp(store: string): Promise<string> {
  const name = fileTime() + ENDING;
  const path = inHome("backups", name);
  makePrivateFolder(inHome("backups"));
  // Made first, so that it is private.
  writeFileSync(path, "", { mode: 0o600, flag: "wx" });
  try {
    await copy(store, path);
  } catch (error) {
    rmSync(path, { force: true });
    throw error;
  }
  const others = namesIn(inHome("backups")).filter((other) => other.endsWith(ENDING) && other !== name);
  const newestFirst = others.sort().reverse();
  for (const old of newestFirst.slice(KEPT - 1)) rmSync(inHome("backups", old), { force: true });
  return path;
}
