// Watch mode never cuts in the plugins, whatever state the store is in.

import assert from "node:assert/strict";
import { existsSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { lockStore } from "./support/busy.mjs";
import { LOOP_UNIT } from "./support/model.mjs";
import { enterSandbox, importPacked } from "./support/package.mjs";
import { inSession } from "./support/session.mjs";

const { PageConsole } = await importPacked("lib/dsh/web/console.js");

const markOf = (box) => join(box.pawlHome, "guard-held-back");
const corrupt = (box) => writeFileSync(join(box.pawlHome, "store.sqlite"), "not SQLite ".repeat(500));

function isCut(box) {
  return inSession(box, (session) => {
    const guard = session.guard(session.plan({ attempt: 0 }), { attempt: 0, details: {} });
    const cut = guard.feed("reasoning", LOOP_UNIT.repeat(200));
    guard.close();
    return cut !== undefined;
  });
}

async function setOnPage(mode) {
  const page = new PageConsole();
  await page.command({ op: "settings.set", values: { "guard.mode": mode } }).finally(() => page.close());
}

const SETTERS = { "the command": (box, mode) => box.pawl("config", "set", "guard.mode", mode), "DSH's page": (_, mode) => setOnPage(mode) };

for (const [setter, set] of Object.entries(SETTERS)) {
  for (const mode of ["watch", "cut"]) {
    test(`the mode ${mode}, set by ${setter}, holds when the store is locked and when it is corrupt`, async (t) => {
      const box = enterSandbox(t);
      await set(box, "watch");
      await set(box, mode);
      assert.equal(existsSync(markOf(box)), mode === "watch");
      const unlock = lockStore(t, box);
      assert.equal(await isCut(box), mode === "cut");
      unlock();
      corrupt(box);
      assert.equal(await isCut(box), mode === "cut");
    });
  }
}

test("a mode that an earlier release stored is noted at the first request", async (t) => {
  const box = enterSandbox(t);
  await setOnPage("watch");
  rmSync(markOf(box));
  assert.equal(await isCut(box), false);
  corrupt(box);
  assert.equal(await isCut(box), false);
});
