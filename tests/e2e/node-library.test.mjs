// The package's file jobs, catch-up queue and error log.

import assert from "node:assert/strict";
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { enterSandbox, importPacked } from "./support/package.mjs";

const { applyChange } = await importPacked("lib/library/changes.js");
const { foreignNames } = await importPacked("lib/library/links.js");
const { recordFault } = await importPacked("lib/machine/faults.js");
const { Backlog } = await importPacked("lib/plugin/backlog.js");

function applyTwice(...changes) {
  for (const change of changes) [change, change].forEach(applyChange);
}

test("every change can be applied twice", (t) => {
  const box = enterSandbox(t);
  const library = (path) => join(box.pawlHome, "library", path);
  mkdirSync(join(box.home, ".claude"));
  applyTwice(
    { op: "write", path: "candidates/report/SKILL.md", text: "One\n" },
    { op: "write", path: "candidates/report/run.sh", text: btoa("exit 0"), base64: true, executable: true },
    { op: "append", path: "candidates/report/SKILL.md", text: "Two\n" },
    { op: "move", from: "candidates/report", to: "skills/report" },
    { op: "link", name: "report", path: "skills/report" },
  );
  for (const folder of [".agents", ".claude"])
    assert.equal(readFileSync(join(box.home, folder, "skills/report/SKILL.md"), "utf8"), "One\nTwo\n");
  assert.equal(readFileSync(library("skills/report/run.sh"), "utf8"), "exit 0");
  assert.deepEqual(
    ["SKILL.md", "run.sh"].map((name) => statSync(library(`skills/report/${name}`)).mode & 0o777),
    [0o600, 0o700],
  );

  applyTwice({ op: "move", from: "skills/report", to: "archived/report" }, { op: "unlink", name: "report" });
  assert.deepEqual(
    [".agents", ".claude"].map((folder) => readdirSync(join(box.home, folder, "skills"))),
    [[], []],
  );
  applyTwice({ op: "remove", path: "archived/report" });
  assert.ok(!existsSync(library("archived")));
});

test("a skill that is not pawl's is left alone, and a marked copy is pawl's", (t) => {
  const box = enterSandbox(t);
  const own = box.write(join(box.home, ".agents/skills/report/SKILL.md"), "Mine");
  const mark = box.write(join(box.home, ".agents/skills/copied/.pawl-copy"), "");
  assert.deepEqual(foreignNames(), ["report"]);
  applyTwice({ op: "link", name: "report", path: "skills/report" }, { op: "unlink", name: "report" }, { op: "unlink", name: "copied" });
  assert.deepEqual([readFileSync(own, "utf8"), existsSync(mark), existsSync(join(box.home, ".claude"))], ["Mine", false, false]);
});

test("a change that would leave the library or replace a folder is refused", (t) => {
  enterSandbox(t);
  assert.throws(() => applyChange({ op: "write", path: "../store.sqlite", text: "" }), /leads out of the library/);
  assert.throws(() => applyChange({ op: "remove", path: "" }), /leads out of the library/);
  assert.throws(() => applyChange({ op: "unlink", name: ".." }), /cannot be the name of a skill/);
  applyTwice({ op: "write", path: "a/x", text: "" }, { op: "write", path: "b/x", text: "" });
  assert.throws(() => applyChange({ op: "move", from: "a", to: "b" }), /cannot move/);
});

test("the catch-up queue is bounded, and keeps the newest events in order", () => {
  const backlog = new Backlog();
  const fitted = Array.from({ length: 600 }, (_, at) => backlog.add({ type: "step" }, at));
  assert.equal(fitted.indexOf(false), 500);
  const times = [];
  backlog.drain((_, at) => times.push(at));
  assert.deepEqual(
    times,
    Array.from({ length: 500 }, (_, index) => index + 100),
  );
});

test("the error log holds a fault once, and is rotated", (t) => {
  const box = enterSandbox(t);
  for (const message of ["same", "same", "other"]) recordFault("test", new Error(message));
  assert.deepEqual(box.faults(), ["same", "other"]);
  for (let count = 0; count < 200; count++) recordFault("test", `${count} ${"x".repeat(5000)}`);
  for (const name of ["errors.jsonl", "errors.jsonl.1"]) assert.ok(statSync(join(box.pawlHome, name)).size < 66 << 10);
});
