// The plugins on a team's store, in the real harnesses. Nothing is installed beside the tarball.

import assert from "node:assert/strict";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { after, describe, test } from "node:test";
import { makeTurns } from "./support/durability.mjs";
import { endless, startModel } from "./support/model.mjs";
import { opencode } from "./support/opencode.mjs";
import { enterSandbox, importPacked, install, unpacked } from "./support/package.mjs";
import { member, startServer, startSilentServer } from "./support/postgres.mjs";
import { eventually, jsonLines } from "./support/sandbox.mjs";
import { addReport, assertAnswered, CORRECTION, failThenFix, injected, TASK } from "./support/scenes.mjs";
import { inSession } from "./support/session.mjs";

const { Pawl, PostgresStore } = await importPacked();
const { PageConsole } = await importPacked("lib/dsh/web/console.js");
const server = startServer({ after });

function installInOpencode(box, url, version) {
  const agent = opencode(box, url, version);
  box.write(join(agent.folder, "plugins/pawl.js"), `export { default } from "${unpacked()}/lib/opencode/index.js";`);
  return { ...agent, ask: agent.headless };
}

const HARNESSES = {
  pi: (box, url) => install("pi", box, url),
  dsh: (box, url) => install("dsh", box, url),
  "opencode 1": (box, url) => installInOpencode(box, url, 1),
  "opencode 2": (box, url) => installInOpencode(box, url, 2),
};

/** A member whose agent will loop once, and then get the report written. */
async function setUp(t, installIn, url) {
  const [box, model] = [member(t, url), await startModel(t)];
  box.env.PAWL_PROJECT = "ledger";
  box.write(join(box.pawlHome, "backend.json"), JSON.stringify({ kind: "none" }));
  addReport(box);
  const agent = await installIn(box, model.url);
  async function work(env) {
    const first = model.requests.length;
    model.queue([endless("reasoning")], ...failThenFix(agent));
    const { code, stdout, stderr } = await agent.ask(TASK, { env });
    assertAnswered({ code, stdout: stdout.trim().split("\n").at(-1), stderr }, "The report is written.");
    assert.doesNotMatch(stdout + stderr + box.faults(), /sesame/);
    const requests = model.requests.slice(first);
    assert.ok(requests[1].raw.includes(CORRECTION));
    return requests;
  }
  return { box, work };
}

for (const [name, installIn] of Object.entries(HARNESSES)) {
  describe(name, () => {
    test("what one member's agent learns over verified TLS, another's is told", async (t) => {
      const { url, sql } = server.database();
      const verified = `${url.replace("127.0.0.1", "localhost")}?sslmode=verify-full&sslrootcert=${server.certificate}`;
      const { box, work } = await setUp(t, installIn, verified);
      assert.deepEqual(injected((await work())[0]), []);
      assert.equal(jsonLines(await box.pawl("export")).filter(({ type }) => type === "turn").length, 1);
      assert.equal((await box.json("journal")).length, 1);

      const requests = await work({ PAWL_MEMBER: "bo", PAWL_STORE: `${url}?sslmode=verify-ca&sslrootcert=${server.certificate}` });
      assert.match(injected(requests[0]).join(), /From earlier tasks/);
      assert.equal(sql("SELECT count(DISTINCT member) FROM pawl_kv WHERE member <> ''"), "2");
      assert.deepEqual([box.faults(), existsSync(join(box.pawlHome, "store.sqlite"))], [[], false]);
    });

    test("with a server that never answers, or one that fails its check, loops are still cut and the agent finishes", async (t) => {
      const { box, work } = await setUp(t, installIn, (await startSilentServer(t)).url);
      await work();
      assert.match(box.faults().join("\n"), /^PostgreSQL at 127\.0\.0\.1:\d+: no answer within 1s$/);

      await work({ PAWL_STORE: `${server.url}?sslmode=verify-full&sslrootcert=${server.certificate}` });
      assert.match(box.faults().at(-1), /does not match/);
      await work({ PAWL_STORE: `${server.url.replace("127.0.0.1", "localhost")}?sslmode=verify-full` });
      assert.match(box.faults().at(-1), /self.signed certificate/);
    });
  });
}

function enterTeam(t, url) {
  const box = enterSandbox(t);
  for (const variables of [box.env, process.env]) Object.assign(variables, { PAWL_STORE: url, PAWL_PROJECT: "shop" });
  return box;
}

test("a session's events share one attempt to reach a silent server", async (t) => {
  const { url, sockets } = await startSilentServer(t);
  const box = enterTeam(t, url);
  await inSession(box, (session) => {
    for (let turn = 0; turn < 20; turn++) assert.deepEqual(session.report({ type: "prompt", turn: String(turn), text: TASK }), []);
  });
  await eventually("the connection", () => sockets.length > 0);
  assert.ok(sockets.length < 10, `${sockets.length} attempts`);
});

test("an event that meets another writer's lock is kept, and stored later", async (t) => {
  const { url } = server.database();
  const box = enterTeam(t, url);
  const kept = () => readdirSync(join(box.pawlHome, "pending"), { recursive: true }).filter((name) => name.endsWith(".json"));
  const holder = new PostgresStore(url);
  t.after(() => holder.close());
  await inSession(box, async (session) => {
    holder.begin("write");
    holder.write([{ key: "u/any" }]);
    session.report({ type: "prompt", turn: "1", text: TASK });
    session.report({ type: "turn-end", end: "completed", steps: makeTurns("turn", 1)[0].steps });
    assert.equal(kept().length, 2);
    holder.rollback();
    await eventually("the catching up", () => kept().length === 0);
    assert.equal(session.query({ op: "stats" }).turns, 1);
  });
  assert.deepEqual(box.faults(), []);
});

test("DSH's page reads a team's store and forgets from it", async (t) => {
  const box = enterTeam(t, server.database().url);
  const [pawl, page, project] = [new Pawl(), new PageConsole(), { name: "shop" }];
  t.after(() => [pawl, page].map((open) => open.close()));
  const [{ final, ...turn }] = makeTurns("turn", 1);
  pawl.evaluateTurn({ ...turn, project, answer: final });
  assert.equal(page.query({ op: "stats" }).turns, 1);
  assert.equal((await page.command({ op: "memory.forget", project, all: true })).erased, true);
  assert.deepEqual([pawl.selectExperiences({ project, text: turn.task }).items, box.faults()], [[], []]);
});
