// A store whose write lock another process holds, and the events that are kept meanwhile.

import { globSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";

/** Takes the write lock of a sandbox's store. Returns a function that frees it. */
export function lockStore(t, box) {
  const database = new DatabaseSync(join(box.pawlHome, "store.sqlite"));
  database.exec("BEGIN IMMEDIATE");
  let isHeld = true;
  function free() {
    if (isHeld) database.close();
    isHeld = false;
  }
  t.after(free);
  return free;
}

/** The paths of the kept events, sorted by name. */
export const keptFiles = (box) => globSync(join(box.pawlHome, "pending/*/*")).sort();
