// The builds under test. `PAWL_CROSS` names another folder than dist/cross, and `PAWL_NATIVE` another native command.

import assert from "node:assert/strict";
import { chmodSync, existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { ROOT } from "../../e2e/support/sandbox.mjs";

function required(path) {
  assert.ok(existsSync(path), `${path} is missing: run \`./x cross\``);
  return resolve(path);
}

export const crossBuilt = (triple, name = "pawl") => required(join(process.env.PAWL_CROSS ?? join(ROOT, "dist/cross"), triple, name));

/** The command for this machine, from the same source. */
export const native = () => required(process.env.PAWL_NATIVE ?? join(ROOT, "target/release/pawl"));

const quoted = (word) => `'${word.replaceAll("'", "'\\''")}'`;

/** Writes a script that runs `words` and then its own arguments, for what takes a single program. Returns its path. */
export function launcher(box, path, words) {
  const script = box.write(resolve(box.root, path), `#!/bin/sh\nexec ${words.map(quoted).join(" ")} "$@"\n`);
  chmodSync(script, 0o700);
  return script;
}
