// What the plugins do when asked to rebuild. The component's part is scripted: its own tests rebuild real stores.

import assert from "node:assert/strict";
import { chmodSync, existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { enterSandbox, importPacked } from "./support/package.mjs";
import { startServer } from "./support/postgres.mjs";
import { dump } from "./support/recordings.mjs";
import { eventually } from "./support/sandbox.mjs";
import { inSession } from "./support/session.mjs";

const { Pawl, PawlError } = await importPacked();

function backups(box) {
  const folder = join(box.pawlHome, "backups");
  return existsSync(folder) ? readdirSync(folder).map((name) => join(folder, name)) : [];
}

/** Has each `start` ask for a rebuild, and `answer(count)` answer its batches. Returns the list that their requests go to. */
function askForRebuild(t, answer) {
  const { handle, command } = Pawl.prototype;
  const batches = [];
  t.mock.method(Pawl.prototype, "handle", function (event, now) {
    return [...handle.call(this, event, now), ...(event.type === "start" ? [{ type: "work", rebuild: true }] : [])];
  });
  t.mock.method(Pawl.prototype, "command", function (request, now) {
    return request.op === "store.rebuild" ? answer(batches.push(request)) : command.call(this, request, now);
  });
  return batches;
}

test("the store is backed up, rebuilt in batches past a lock, and the backup is deleted", async (t) => {
  const box = enterSandbox(t);
  const batches = askForRebuild(t, (count) => {
    const [backup, ...others] = backups(box);
    assert.match(backup, /\/\d{8}T\d{6}\.\d{6}Z-store\.sqlite$/);
    assert.deepEqual([others, statSync(backup).mode & 0o777], [[], 0o600]);
    if (count === 2) throw new PawlError("busy", "locked");
    return { more: count < 4 };
  });
  await inSession(box, async () => {
    assert.deepEqual([batches, backups(box)], [[], []], "the session's start waited");
    await eventually("the last batch", () => batches.length === 4 || box.faults().length > 0);
  });
  assert.deepEqual([box.faults(), backups(box), batches.length], [[], [], 4]);
  assert.equal(batches[0].project.folder, box.work);
});

test("a session that closes stops its rebuild, and leaves no backup", async (t) => {
  const box = enterSandbox(t);
  const batches = askForRebuild(t, () => ({ more: true }));
  await inSession(box, () => eventually("a batch", () => batches.length > 0));
  assert.deepEqual([box.faults(), backups(box)], [[], []]);
});

test("a rebuild that fails keeps its backup, and the one before", async (t) => {
  const box = enterSandbox(t);
  const [, earlier] = ["2001", "2002"].map((year) => box.write(join(box.pawlHome, `backups/${year}-store.sqlite`), ""));
  askForRebuild(t, () => {
    throw new PawlError("damaged", "a record cannot be read");
  });
  await inSession(box, () => eventually("the fault", () => box.faults().length > 0));
  const [first, backup, ...others] = backups(box);
  assert.deepEqual([box.faults(), first, others], [["a record cannot be read"], earlier, []]);
  assert.ok(dump(backup).some(({ key }) => key === "format"));
});

test("a team's store is neither backed up nor rebuilt unasked", async (t) => {
  const { url } = startServer(t);
  const box = enterSandbox(t);
  process.env.PAWL_STORE = url;
  const batches = askForRebuild(t, () => ({ more: false }));
  const nextJob = t.mock.method(Pawl.prototype, "nextJob");
  await inSession(box, () => eventually("the rest of the work", () => nextJob.mock.callCount() > 0));
  assert.deepEqual([batches, backups(box), box.faults()], [[], [], []]);
});

for (const place of ["bin/pawl", "elsewhere/pawl"]) {
  test(`the command at ${place} does the rebuild instead`, async (t) => {
    const box = enterSandbox(t);
    const log = box.write("arguments.txt", "");
    const pawl = box.write(join(box.pawlHome, place), `#!/bin/sh\necho "$@" >>${log}\n`);
    chmodSync(pawl, 0o700);
    if (place !== "bin/pawl") box.write(join(box.pawlHome, "backend.json"), JSON.stringify({ kind: "none", pawl }));
    const batches = askForRebuild(t, () => ({ more: false }));
    await inSession(box, () => eventually("the command", () => readFileSync(log, "utf8") === "jobs run --no-wait\n"));
    assert.deepEqual([batches, backups(box)], [[], []]);
  });
}
