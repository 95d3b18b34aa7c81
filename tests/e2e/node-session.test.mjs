// The session that the pi and DSH plugins share.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { enterSandbox, importPacked } from "./support/package.mjs";
import { inSession } from "./support/session.mjs";

const { Pawl } = await importPacked();
const { runCommand } = await importPacked("lib/plugin/command.js");
const { PageConsole } = await importPacked("lib/dsh/web/console.js");

test("/pawl says why the last job failed", async (t) => {
  const box = enterSandbox(t);
  const pawl = new Pawl();
  pawl.command({ op: "skills.note", text: "Writes in British English" });
  pawl.completeJob({ id: pawl.nextJob({ files: true }).id, error: "the disk is full" });
  pawl.close();
  const { text } = await inSession(box, (session) => runCommand(session, ""));
  assert.match(text, /^The last job to fail: the disk is full$/m);
});

test("a library file past the limit is named and never written over, and the session starts with its profile", async (t) => {
  const box = enterSandbox(t);
  const profile = box.write(join(box.pawlHome, "library/memory/USER.md"), "- Writes in British English\n");
  const page = new PageConsole();
  t.after(() => page.close());
  page.query({ op: "skills.list" });
  const long = "- One of very many lines\n".repeat(50_000);
  box.write(profile, long);

  assert.match(await inSession(box, (session) => session.profile), /British English/);
  const message = `${profile} is larger than the limit of 1048576 bytes; shorten it`;
  assert.deepEqual(box.faults(), [message]);
  await assert.rejects(page.command({ op: "skills.note", text: "Prefers tabs" }), { message });
  assert.ok(readFileSync(profile, "utf8") === long);
});
