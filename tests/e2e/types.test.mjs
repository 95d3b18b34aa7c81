// The packages' types, as a user's type checker sees them.

import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { unpack } from "./support/package.mjs";
import { installWheel } from "./support/python.mjs";
import { ROOT, sandbox, tool } from "./support/sandbox.mjs";

function boxWith(t, program) {
  const box = sandbox(t);
  copyFileSync(join(import.meta.dirname, "types", program), join(box.work, program));
  return box;
}

test("TypeScript ties an answer to its request, and accepts loose requests", async (t) => {
  const box = boxWith(t, "program.mts");
  unpack(join(box.work, "node_modules/pawl"));
  const nodeTypes = ["--types", "node", "--typeRoots", join(ROOT, "node_modules/@types")];
  await box.succeed(join(ROOT, "node_modules/.bin/tsc"), ["--noEmit", "--strict", "--module", "nodenext", ...nodeTypes, "program.mts"]);
});

test("mypy ties an answer to a typed request, and accepts plain dicts", async (t) => {
  const box = boxWith(t, "program.py");
  await box.succeed(tool("python-lint", "bin/mypy"), ["--strict", "--python-executable", installWheel(), "program.py"]);
});
