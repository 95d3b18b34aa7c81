// `pawl proxy` when its store or its component is broken.

import assert from "node:assert/strict";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { test } from "node:test";
import { journal, startProxy, startServer } from "./support/proxy.mjs";
import { eventually, sandbox } from "./support/sandbox.mjs";
import { ANSWER, ask, LOOP, script } from "./support/streams.mjs";

function lock(t, file, statements) {
  const store = new DatabaseSync(file);
  t.after(() => store.close());
  store.exec(statements);
}

function remove(file) {
  for (const ending of ["", "-wal", "-shm"]) rmSync(file + ending, { force: true });
  return file;
}

const DAMAGES = {
  "locked for writing": (t, file) => lock(t, file, "BEGIN IMMEDIATE"),
  "locked for reading too": (t, file) => lock(t, file, "PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE"),
  corrupt: (_, file) => writeFileSync(remove(file), "not a database ".repeat(100)),
  "impossible to open": (_, file) => mkdirSync(remove(file)),
};

test("with the default settings", async (t) => {
  const box = sandbox(t);
  const server = await startServer(t);
  const proxy = await startProxy(box, server.url);

  await t.test("a locked store does not stop a cut, which reaches the journal later", async () => {
    const before = (await journal(box)).length;
    const store = new DatabaseSync(join(box.pawlHome, "store.sqlite"));
    store.exec("BEGIN IMMEDIATE");
    script(server, LOOP, ANSWER);
    assert.match(await ask(proxy), /pawl cut a loop/);
    store.close();
    await eventually("the late entry", async () => (await journal(box)).length > before);
    assert.match(box.faults()[0], /locked/);
  });

  await t.test("a corrupt store does not stop a cut", async () => {
    const env = { PAWL_STORE: box.write("corrupt.sqlite", "not a database ".repeat(100)) };
    script(server, LOOP, ANSWER);
    assert.match(await ask(await startProxy(box, server.url, { env })), /pawl cut a loop.*Trimmed/s);
    assert.match(box.faults().join("\n"), /not a database/);
  });

  await t.test("with PAWL_OFF, or a component that cannot run, a loop passes through", async () => {
    const faults = box.faults().length;
    for (const env of [{ PAWL_OFF: "1" }, { PAWL_RECORD: box.work }]) {
      script(server, LOOP);
      assert.ok((await ask(await startProxy(box, server.url, { env }))) === LOOP);
    }
    assert.ok(box.faults().length > faults);
  });
});

for (const [state, damage] of Object.entries(DAMAGES)) {
  test(`with a store that is ${state}`, async (t) => {
    const server = await startServer(t);
    async function isCut(proxy) {
      script(server, LOOP, ANSWER);
      return (await ask(proxy)) !== LOOP;
    }
    async function setUp(t, ...modes) {
      const box = sandbox(t);
      for (const mode of modes) await box.pawl("config", "set", ...mode);
      return { box, spoil: () => damage(t, join(box.pawlHome, "store.sqlite")) };
    }

    await t.test("a new proxy cuts nothing in watch mode", async (t) => {
      for (const setting of ["guard.mode", "guard.reasoning.mode"]) {
        const { box, spoil } = await setUp(t, [setting, "watch"]);
        spoil();
        assert.equal(await isCut(await startProxy(box, server.url)), false);
      }
    });

    // SQLite gives nobody that lock while the proxy has the store open.
    if (state !== "locked for reading too") {
      await t.test("nor does one that was running", async (t) => {
        const { box, spoil } = await setUp(t, ["guard.mode", "watch"]);
        const proxy = await startProxy(box, server.url);
        assert.equal(await isCut(proxy), false);
        spoil();
        // Each of its threads has a connection of its own.
        for (let request = 0; request < 3; request++) assert.equal(await isCut(proxy), false);
      });
    }

    await t.test("it cuts again once watch mode has been left", async (t) => {
      const { box, spoil } = await setUp(t, ["guard.mode", "watch"], ["guard.mode", "cut"]);
      spoil();
      assert.equal(await isCut(await startProxy(box, server.url)), true);
    });
  });
}
