// Whatever is wrong with pawl, the agent finishes.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { endless, text } from "./support/model.mjs";
import { makeTrapping, setUp } from "./support/package.mjs";
import { addReport, assertAnswered, CORRECTION, failThenFix, injected, TASK } from "./support/scenes.mjs";

const storeOf = (box) => join(box.pawlHome, "store.sqlite");

/** Each breaks a store that exists, and may return variables to run with. */
const BROKEN_STORES = {
  // Permissions do not bind root. SQLite treats a file with an unknown write version as read-only for everyone.
  "read-only": { fault: /readonly/, spoil: (_, box) => writeFileSync(storeOf(box), readFileSync(storeOf(box)).fill(3, 18, 19)) },
  "stopped PostgreSQL": {
    fault: /PostgreSQL at 127.0.0.1:1: .*ECONNREFUSED/,
    spoil: () => ({ PAWL_STORE: "postgres://user:hunter2@127.0.0.1:1/pawl" }),
  },
};

for (const name of ["dsh", "pi"]) {
  describe(name, () => {
    for (const [kind, { fault, spoil }] of Object.entries(BROKEN_STORES)) {
      test(`with a ${kind} store, loops are still cut and the agent finishes`, async (t) => {
        const { box, model, agent } = await setUp(t, name);
        await box.pawl("config", "set", "language", "en");
        const env = spoil(t, box);
        const before = readFileSync(storeOf(box));
        addReport(box);
        model.queue([endless("reasoning")], ...failThenFix(agent));

        assertAnswered(await agent.ask(TASK, { env }), "The report is written.");
        assert.ok(model.requests[1].raw.includes(CORRECTION));
        assert.equal(box.faults().filter((message) => fault.test(message)).length, 1, box.faults().join("\n"));
        assert.doesNotMatch(box.faults().join(), /hunter2/);
        assert.ok(readFileSync(storeOf(box)).equals(before));
      });
    }

    test("with a component that traps, the agent finishes", async (t) => {
      const { box, model, agent } = await setUp(t, name);
      await makeTrapping(box, agent.folder);
      addReport(box);
      model.queue(...failThenFix(agent), [text("Resumed.")]);

      assertAnswered(await agent.ask(TASK), "The report is written.");
      assertAnswered(await agent.ask("Go on", { resume: true }), "Resumed.");
      assert.deepEqual(model.requests.flatMap(injected), []);
      assert.deepEqual(new Set(box.faults()), new Set(["the component trapped: unreachable"]));
    });
  });
}
