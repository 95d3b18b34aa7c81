// The session that the pi and DSH plugins share.

import assert from "node:assert/strict";
import { readFileSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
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

test("the brief leaves out a deleted file, and a command that the instructions name", async (t) => {
  const box = enterSandbox(t);
  box.write(join(box.pawlHome, "backend.json"), JSON.stringify({ kind: "none" }));
  const files = ["src/totals.js", "src/coupons.js"].map((file) => box.write(file, ""));
  function inNewSession(name, action) {
    return inSession(box, action, { instructions: [["AGENTS.md"]] }, name);
  }
  for (const name of ["first", "second", "third"]) {
    await inNewSession(name, (session) => {
      const call = (tool, input, output) => session.report({ type: "tool-result", tool, input: JSON.stringify(input), ok: true, output });
      session.report({ type: "prompt", turn: name, text: "Fix the rounding of discount codes in the checkout total" });
      for (const path of files) call("edit", { path }, "Updated.");
      call("bash", { command: "npm test" }, "12 passing");
      session.report({ type: "turn-end", end: "completed", answer: "Discounts are now rounded once." });
    });
  }
  async function mentions(name) {
    const notices = [];
    const harness = { instructions: [["AGENTS.md"]], notify: (notice) => notices.push(notice) };
    const profile = await inSession(box, (session) => session.profile, harness, name);
    assert.equal(notices.length, 1, "a brief that was replaced has no notice of its own");
    return ["src/totals.js", "src/coupons.js", "npm test"].filter((part) => profile.includes(part));
  }
  assert.deepEqual(await mentions("before"), ["src/totals.js", "src/coupons.js", "npm test"]);
  rmSync(files[1]);
  box.write("AGENTS.md", "Run `npm test` before you finish.\n");
  assert.deepEqual(await mentions("after"), ["src/totals.js"]);
  assert.deepEqual(box.faults(), []);
});

test("files are looked for in the folder where the session began", async (t) => {
  const box = enterSandbox(t);
  const path = box.write("src/totals.js", "");
  const other = dirname(box.write(join(box.root, "other/README.md"), ""));
  for (const name of ["first", "second", "third"]) {
    const edit = (session) => {
      session.report({ type: "prompt", turn: name, text: "Fix the rounding of discount codes in the checkout total" });
      session.report({ type: "tool-result", tool: "edit", input: JSON.stringify({ path }), ok: true, output: "Updated." });
      session.report({ type: "tool-result", tool: "bash", input: '{"command":"npm test"}', ok: true, output: "12 passing" });
      session.report({ type: "turn-end", end: "completed", answer: "Discounts are now rounded once." });
    };
    await inSession(box, edit, {}, name);
  }
  for (const work of [box.work, other]) assert.match(await inSession({ work }, ({ profile }) => profile, {}, "moved"), /src\/totals\.js/);
});

test("the page's console adds up the counts of a command's batches", async (t) => {
  enterSandbox(t);
  const [pawl, page] = [new Pawl(), new PageConsole()];
  t.after(() => page.close());
  const project = { name: "shop" };
  for (let count = 0; count < 300; count++) pawl.command({ op: "memory.add", project, text: `Shelf ${count} holds the crate${count}` });
  const { total } = pawl.query({ op: "memory.list", project });
  assert.ok(pawl.query({ op: "preview", project, command: { op: "memory.forget", all: true } }).more, "one batch is not enough");
  pawl.close();
  assert.equal((await page.command({ op: "memory.forget", project, all: true })).forgotten, total);
});

test("the page's console syncs before a preview only if its command needs that", (t) => {
  const box = enterSandbox(t);
  const page = new PageConsole();
  t.after(() => page.close());
  box.write(join(box.pawlHome, "library/memory/USER.md"), "x".repeat(2 << 20));
  page.query({ op: "preview", command: { op: "allow" } });
  assert.throws(() => page.query({ op: "preview", command: { op: "memory.forget", all: true } }), /larger than the limit/);
});
