// The session that the pi and DSH plugins share.

import assert from "node:assert/strict";
import { test } from "node:test";
import { enterSandbox, importPacked } from "./support/package.mjs";
import { inSession } from "./support/session.mjs";

const { Pawl } = await importPacked();
const { runCommand } = await importPacked("lib/plugin/command.js");

test("/pawl says why the last job failed", async (t) => {
  const box = enterSandbox(t);
  const pawl = new Pawl();
  pawl.command({ op: "skills.note", text: "Writes in British English" });
  pawl.completeJob({ id: pawl.nextJob({ files: true }).id, error: "the disk is full" });
  pawl.close();
  const { text } = await inSession(box, (session) => runCommand(session, ""));
  assert.match(text, /^The last job to fail: the disk is full$/m);
});
