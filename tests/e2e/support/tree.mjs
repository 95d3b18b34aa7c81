// Trees of files, written as `fixtures/hosts/README.md` says.

import assert from "node:assert/strict";
import { lstatSync, mkdirSync, readFileSync, readlinkSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

export function makeTree(root, entries) {
  for (const [name, entry] of Object.entries(entries)) {
    const path = join(root, name);
    mkdirSync(dirname(path), { recursive: true });
    if (typeof entry === "string") writeFileSync(path, entry);
    else if (entry.folder) mkdirSync(path);
    else symlinkSync(join(root, entry.link), path);
  }
}

export function assertTree(root, entries) {
  for (const [name, entry] of Object.entries(entries)) {
    const path = join(root, name);
    if (entry === null) assert.ok(!lstatSync(path, { throwIfNoEntry: false }), `${name} exists`);
    else if (typeof entry === "string") assert.equal(readFileSync(path, "utf8"), entry, name);
    else if (entry.folder) assert.ok(statSync(path).isDirectory(), name);
    else if (entry.link) assert.equal(readlinkSync(path), join(root, entry.link));
    else assert.deepEqual({ text: readFileSync(path, "utf8"), mode: (statSync(path).mode & 0o777).toString(8) }, entry, name);
  }
}
