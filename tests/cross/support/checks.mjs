// What every platform's command must do.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { jsonLines, ROOT } from "../../e2e/support/sandbox.mjs";
import { native } from "./programs.mjs";

const demo = (box, program, env) => box.succeed(join(ROOT, "scripts/demo.sh"), [program], { cwd: ROOT, env, timeout: 600_000 });

export async function assertRunsDemo({ box, program }) {
  assert.match(await demo(box, program), /The next session is warned as it starts[\s\S]*pnpm lint --recursive/);
}

/** A replay compares each result, and each byte that is written to the store. */
export async function assertReplaysNative({ box, program }) {
  const recording = join(box.work, "demo.jsonl");
  await demo(box, native(), { PAWL_RECORD: recording });
  const calls = jsonLines(readFileSync(recording, "utf8")).length;
  assert.ok(calls > 0);
  assert.deepEqual(JSON.parse(await box.succeed(program, ["replay", "--json", "demo.jsonl"])), { calls, difference: null });
}
