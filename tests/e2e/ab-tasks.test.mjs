// The tasks that `pawl ab` ships: each starts unsolved, meets its project's quirk, and can be solved.

import assert from "node:assert/strict";
import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { SOLUTIONS } from "./support/ab-solutions.mjs";
import { ROOT, sandbox } from "./support/sandbox.mjs";

const TASKS = join(ROOT, "fixtures/ab");

/** A fresh copy of a project, with the means to work in it and to grade it. */
function freshCopy(t, folder, task) {
  const box = sandbox(t);
  cpSync(join(folder, "files"), box.work, { recursive: true });
  const [checker, ...args] = task.check.map((argument) => argument.replaceAll("{project}", folder));
  return {
    shell: (commands) => box.run("sh", ["-c", commands]),
    passes: async () => (await box.run(checker, args)).code === 0,
    async perform(commands) {
      for (const command of commands) await box.succeed("sh", ["-c", command]);
    },
  };
}

test("every project has solutions", () => {
  assert.deepEqual(readdirSync(TASKS).sort(), Object.keys(SOLUTIONS).sort());
});

for (const [project, { symptom, tasks: solutions }] of Object.entries(SOLUTIONS)) {
  const folder = join(TASKS, project);
  const { warmUp, graded } = JSON.parse(readFileSync(join(folder, "tasks.json"), "utf8"));

  for (const task of [...warmUp, ...graded]) {
    test(`${project}: ${task.id}`, async (t) => {
      const { naive, recovery, working } = solutions[task.id];

      const stumbling = freshCopy(t, folder, task);
      assert.ok(!(await stumbling.passes()), "the untouched copy passes");
      await stumbling.perform(naive.slice(0, -1));
      const { code, stderr } = await stumbling.shell(naive.at(-1));
      assert.notEqual(code, 0);
      assert.ok(stderr.includes(symptom), stderr);
      await stumbling.perform(recovery);
      assert.ok(await stumbling.passes(), "the recovery does not solve it");

      const informed = freshCopy(t, folder, task);
      await informed.perform(working);
      assert.ok(await informed.passes(), "the solution fails on a fresh copy");
    });
  }
}
