// A locked store costs a session nothing, in each real harness that loads the package.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { keptFiles, lockStore } from "./support/busy.mjs";
import { endless, pause, text } from "./support/model.mjs";
import { setUp } from "./support/package.mjs";
import { addReport, assertAnswered, CORRECTION, FAILING, failThenFix, injected, TASK } from "./support/scenes.mjs";

const SECRET = ["ghp", "Zq81LmT4vXb7NcR2wKy9HdF3sJp6AeU0gVi5"].join("_");

/** A session that loops in its stream and in its calls, and meets a secret. Returns what the model was told. */
async function runTroubledSession({ box, model, agent }) {
  box.write(join(box.pawlHome, "library/memory/USER.md"), "- Writes in British English\n");
  box.write("deploy.env", `GITHUB_TOKEN=${SECRET}\n`);
  addReport(box);
  const repeats = Array(8).fill([agent.shell("cat missing.ini")]);
  model.queue([endless("reasoning")], [agent.shell(`cat deploy.env # ${SECRET}`)], ...repeats, ...failThenFix(agent));
  assertAnswered(await agent.ask(`${TASK}. The token is ${SECRET}`), "The report is written.");
  return {
    hasPreference: model.requests[0].raw.includes("Writes in British English"),
    isCorrected: model.requests[1].raw.includes(CORRECTION),
    firstDenial: model.requests.findIndex(({ raw }) => raw.includes("This call was not run")),
  };
}

async function stored({ exported, journal }) {
  return {
    turns: (await exported("turn")).map(({ outcome }) => outcome),
    experiences: (await exported("experience")).length,
    journal: (await journal()).map(({ action, rule }) => [action, rule]),
  };
}

for (const name of ["dsh", "pi"]) {
  describe(name, () => {
    test("a session under the lock is told the same, and leaves the same turns", async (t) => {
      const [free, locked] = [await setUp(t, name), await setUp(t, name)];
      for (const { box } of [free, locked]) await box.pawl("config", "set", "language", "en");
      const expected = await runTroubledSession(free);
      assert.ok(expected.hasPreference && expected.isCorrected && expected.firstDenial > 0, JSON.stringify(expected));

      const unlock = lockStore(t, locked.box);
      assert.deepEqual(await runTroubledSession(locked), expected);
      const kept = keptFiles(locked.box).map((file) => readFileSync(file, "utf8"));
      assert.match(kept.join(), /quarterly ledger/);
      assert.ok(!kept.join().includes(SECRET.slice(4)));

      // The command handles what the plugin kept.
      unlock();
      assert.deepEqual(await stored(locked), await stored(free));
      assert.deepEqual([keptFiles(locked.box), locked.box.faults()], [[], []]);
    });

    test("a hint is given under the lock, and the session catches up once it is free", async (t) => {
      const { box, model, agent, exported } = await setUp(t, name);
      addReport(box);
      model.queue(...failThenFix(agent));
      await agent.ask(TASK);

      const unlock = lockStore(t, box);
      model.queue([agent.shell(FAILING)], [pause(unlock), text("I see.")]);
      assertAnswered(await agent.ask("Tidy up the shell scripts"), "I see.");
      assert.match(injected(model.requests.at(-1)).join(), /This error was met before.*LEDGER_REGION=north/s);
      assert.deepEqual([keptFiles(box), box.faults()], [[], []]);
      assert.deepEqual((await exported("turn")).map(({ outcome }) => outcome.calls).sort(), [1, 2]);
    });
  });
}
