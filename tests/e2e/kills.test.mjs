// Nothing that was reported as stored is lost when writers are killed, or when the disk fills.
//
// PAWL_KILLS=1000 makes the long run, and PAWL_SEED chooses other moments.

import assert from "node:assert/strict";
import { once } from "node:events";
import { statSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { assertDurable, LANGUAGES, makeTurns, seeded, startWriter, write } from "./support/durability.mjs";
import { sandbox } from "./support/sandbox.mjs";

const { PAWL_KILLS = "24", PAWL_SEED = "1" } = process.env;
assert.match(PAWL_KILLS, /^[1-9]\d*$/, "PAWL_KILLS must be a count from 1");
const WRITERS = 8;

/** More than a writer gets through before its kill. */
const TURNS_OFFERED = 150;

/** So that no project reaches its cap, past which turns are collected on purpose. */
const LIVES_IN_A_PROJECT = 64;

/** Has each host compile the component, which a kill would interrupt each time and a full disk could not cache. */
async function warmUp(box) {
  const env = { PAWL_STORE: join(box.root, "warm-up.sqlite") };
  for (const language of LANGUAGES) assert.equal((await write(box, language, makeTurns(language, 1), { env })).stored.length, 1);
}

test("eight writers in three languages are killed at random, and lose nothing that they reported", async (t) => {
  const box = sandbox(t);
  await warmUp(box);
  const reported = Object.fromEntries(LANGUAGES.map((language) => [language, []]));
  let [lives, timeOuts] = [0, 0];

  async function liveAndDie(language, life) {
    const random = (what) => seeded(PAWL_SEED, life, what);
    const writer = startWriter(box, language, makeTurns(`life${life}`, TURNS_OFFERED, `shop${Math.floor(life / LIVES_IN_A_PROJECT)}`));
    // One in eight dies while it starts or opens the store. The rest die some way into a later turn.
    const reports = random("stage") < 1 / 8 ? 0 : 1 + Math.floor(random("reports") * 8);
    const hasEnded = writer.done.then(() => true);
    while (writer.stored.length < reports) if ((await Promise.race([once(writer.reports, "line"), hasEnded])) === true) break;
    await sleep(random("delay") * (reports ? 30 : 300));
    const wasAlive = writer.child.kill("SIGKILL");
    const { signal, stderr } = await writer.done;
    assert.deepEqual({ wasAlive, signal, stderr }, { wasAlive: true, signal: "SIGKILL", stderr: "" }, language);
    // A binding gives up on the lock after five seconds, which a loaded machine can take.
    for (const error of writer.errors) assert.equal(error.kind, "busy", error.message);
    timeOuts += writer.errors.length;
    reported[language].push(...writer.stored);
  }

  await Promise.all(
    Array.from({ length: WRITERS }, async (_, slot) => {
      for (let life = slot; life < Number(PAWL_KILLS); life += WRITERS, lives++) await liveAndDie(LANGUAGES[slot % LANGUAGES.length], life);
    }),
  );
  const counts = LANGUAGES.map((language) => `${reported[language].length} in ${language}`).join(", ");
  // Each host takes up the store as the last kill left it.
  for (const language of LANGUAGES) {
    const { stored } = await write(box, language, makeTurns(`after-${language}`, 2, "after"));
    assert.equal(stored.length, 2);
    reported[language].push(...stored);
  }
  const stored = Object.values(reported).flat();
  const unreported = (await assertDurable(box, stored)) - stored.length;
  t.diagnostic(
    `${lives} kills, seed ${PAWL_SEED}. Reported: ${counts}. Stored but not yet reported: ${unreported}. Time-outs: ${timeOuts}`,
  );
});

/** RLIMIT_FSIZE: the kernel refuses to grow any file past the limit, as a full disk does, and it needs no privilege. */
const limitedTo = (bytes) => (command, args) => [
  "sh",
  ["-c", `trap "" XFSZ; ulimit -f ${Math.ceil(bytes / 512)}; exec "$@"`, "sh", command, ...args],
];

for (const language of LANGUAGES) {
  test(`on a full disk ${language} names the store, loses nothing, and goes on when there is room`, async (t) => {
    const box = sandbox(t);
    await warmUp(box);
    const { stored } = await write(box, "rust", makeTurns("before", 100));
    const before = stored.length;
    // First the log fills. Then the main file does, half way through taking the log in.
    const wrap = limitedTo(statSync(join(box.pawlHome, "store.sqlite")).size + 4096);
    let turns = makeTurns("during", 30);
    for (let round = 0; round < 3; round++) {
      const run = await write(box, language, turns, { wrap });
      assert.equal(run.code, language === "rust" ? 2 : 0, run.stderr);
      const messages = language === "rust" ? [run.stderr] : run.errors.map(({ kind, message }) => `${kind}: ${message}`);
      assert.ok(messages.length > 0);
      for (const message of messages) assert.match(message, /^(store|pawl): .*store\.sqlite: .*disk/);
      stored.push(...run.stored);
      turns = turns.filter(({ id }) => !run.stored.some((turn) => turn.id === id));
    }
    assert.ok(stored.length > before, "the disk was full from the start");
    assert.equal(await assertDurable(box, stored), stored.length, "a refused turn was kept");

    stored.push(...(await write(box, language, turns)).stored);
    assert.equal(await assertDurable(box, stored), 130);
  });
}

test("the checks notice a lost turn and a damaged index", async (t) => {
  const box = sandbox(t);
  const { stored } = await write(box, "rust", makeTurns("turn", 4));
  await assert.rejects(assertDurable(box, [...stored, { ...stored[0], id: "lost" }]), /reported as stored are missing/);
  const database = new DatabaseSync(join(box.pawlHome, "store.sqlite"));
  database.exec("DELETE FROM kv WHERE key = (SELECT min(key) FROM kv WHERE key LIKE '%/index/%')");
  database.close();
  await assert.rejects(assertDurable(box, stored), /"broken"/);
});
