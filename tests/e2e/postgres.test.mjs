// The command on a real PostgreSQL. The store's own contract is in tests/stores, and TLS in postgres-hosts.test.mjs.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assertDurable, makeTurns, startWriter, write } from "./support/durability.mjs";
import { member, startServer, startSilentServer } from "./support/postgres.mjs";
import { built, eventually, jsonLines, ROOT, sandbox } from "./support/sandbox.mjs";

const TURNS = join(ROOT, "fixtures/turns/shop.jsonl");
const LIKE_A_LEARNED_TASK = "Wrong checkout total with two discount codes";

const hook = (box) =>
  box.run(built("pawl"), ["hook", "claude-code"], {
    env: { PAWL_PROJECT: "shop" },
    input: JSON.stringify({ hook_event_name: "UserPromptSubmit", session_id: "s", cwd: box.work, prompt: LIKE_A_LEARNED_TASK }),
  });

test("a team shares experience, and each member keeps settings and preferences", async (t) => {
  const { url } = startServer(t);
  const [ada, bo] = [member(t, url), member(t, url)];
  await ada.pawl("learn", TURNS);
  await ada.pawl("config", "set", "guard.preset", "eager");
  await ada.pawl("memory", "add", "--preference", "Answer briefly");

  assert.deepEqual((await bo.json("recall", "--project", "shop", LIKE_A_LEARNED_TASK))[0].sources, ["checkout-rounding"]);
  assert.match((await hook(bo)).stdout, /Checkout total/);
  const own = async (box) => [(await box.json("config", "get", "guard.preset"))[0].value, (await box.json("memory", "preferences")).length];
  assert.deepEqual(
    [await own(ada), await own(bo)],
    [
      ["eager", 1],
      ["default", 0],
    ],
  );

  bo.env.PAWL_MEMBER = readFileSync(join(ada.pawlHome, "member"), "utf8").trim();
  assert.deepEqual(await own(bo), ["eager", 1]);
});

test("an export moves from a file to the server whole, and the doctor rebuilds an index there", async (t) => {
  const { url, sql } = startServer(t);
  const [alone, team] = [sandbox(t), member(t, url)];
  await alone.pawl("learn", TURNS);
  const exported = await alone.pawl("export");
  await team.succeed(built("pawl"), ["import", "-"], { input: exported });
  const experiences = (text) => jsonLines(text).filter(({ type }) => type === "experience");
  assert.deepEqual(experiences(await team.pawl("export")), experiences(exported));

  sql("DELETE FROM pawl_kv WHERE key LIKE 'p/%/index/%'");
  assert.match((await team.run(built("pawl"), ["doctor"])).stdout, /BROKEN.*terms of the index disagree/);
  assert.match((await team.run(built("pawl"), ["doctor", "--repair"])).stdout, /PostgreSQL store is sound/);
  assert.equal((await team.json("recall", "--project", "shop", LIKE_A_LEARNED_TASK)).length > 0, true);
});

test("a server that never answers costs a hook one time-out, and the agent goes on", async (t) => {
  const { url, sockets } = await startSilentServer(t);
  const box = member(t, url);
  const { code, stdout } = await hook(box);
  assert.deepEqual([code, stdout, sockets.length], [0, "", 1]);
  assert.match(box.faults().join(), /PostgreSQL at 127\.0\.0\.1:\d+: no answer within 1s$/);
});

test("no reported turn is lost when the server crashes under eight writers", async (t) => {
  const { url, control } = startServer(t);
  const box = member(t, url);
  const stored = [];
  const turns = Array.from({ length: 8 }, (_, number) => makeTurns(`w${number}`, 60, `shop${number % 3}`));
  for (let crash = 0; crash < 3; crash++) {
    const known = new Set(stored.map(({ id }) => id));
    const writers = turns.map((own) =>
      startWriter(
        box,
        "rust",
        own.filter(({ id }) => !known.has(id)),
      ),
    );
    await eventually("some turns", () => writers.flatMap((writer) => writer.stored).length >= 16);
    control("crash");
    for (const { child } of writers) child.stdin.end();
    const ends = await Promise.all(writers.map(({ done }) => done));
    assert.ok(
      ends.some(({ code, stderr }) => code === 2 && stderr.includes("PostgreSQL at")),
      "the crash met no writer",
    );
    stored.push(...writers.flatMap((writer) => writer.stored));
    control("start");
    await assertDurable(box, stored);
  }
  for (const { code, stderr } of await Promise.all(turns.map((own) => write(box, "rust", own)))) assert.equal(code, 0, stderr);
  assert.equal(await assertDurable(box, stored), 8 * 60);
});

test("a long-lived host finds the server again after a restart", async (t) => {
  const { url, control } = startServer(t);
  const writer = startWriter(member(t, url), "rust", makeTurns("before", 1));
  await eventually("the first turn", () => writer.stored.length === 1);
  control("crash");
  control("start");
  writer.child.stdin.end(JSON.stringify(makeTurns("after", 1)[0]));
  const { code, stderr } = await writer.done;
  assert.deepEqual([code, writer.stored.length], [0, 2], stderr);
});
