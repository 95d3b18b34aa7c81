// The package's file jobs, reading of text files, and error log.

import assert from "node:assert/strict";
import { existsSync, lstatSync, mkdirSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { test } from "node:test";
import { changes, git, makeRepository } from "./support/git.mjs";
import { enterSandbox, importPacked } from "./support/package.mjs";

const { applyChange } = await importPacked("lib/library/changes.js");
const { foreignNames } = await importPacked("lib/library/links.js");
const { recordFault } = await importPacked("lib/machine/faults.js");
const { readLibrary } = await importPacked("lib/library/sync.js");
const { readInstructions } = await importPacked("lib/plugin/instructions.js");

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

const LINK = { op: "link", name: "report", path: "skills/report" };
const UNLINK = { op: "unlink", name: "report" };

/** Applies a change twice, for a skill that has places. */
function applyIn(roots, local, change) {
  for (const each of [change, change]) applyChange(each, { report: { roots, local } });
}

test("a project's skill is linked in its work trees, unseen by Git, and leaves no trace when it is made global", async (t) => {
  const box = enterSandbox(t);
  mkdirSync(join(box.home, ".claude"));
  box.write(join(box.pawlHome, "library/skills/report/SKILL.md"), "One\n");
  box.write(".claude/settings.json", "{}");
  await makeRepository(box);
  const [second, gone] = ["second", "gone"].map((name) => join(box.root, name));
  await git(box, box.work, "worktree", "add", second);
  const own = Buffer.from("caf\xe9.txt\r\n", "latin1");
  const exclude = box.write(".git/info/exclude", own);
  const linked = (root) => [".agents", ".claude"].filter((folder) => existsSync(join(root, folder, "skills/report/SKILL.md"))).length;
  const roots = [box.work, second, gone];

  applyChange(LINK);
  applyIn(roots, true, LINK);
  assert.deepEqual([box.home, ...roots].map(linked), [0, 2, 2, 0]);
  assert.deepEqual([await changes(box), await changes(box, second), existsSync(gone)], ["", "", false]);
  assert.deepEqual(readFileSync(exclude), Buffer.concat([own, Buffer.from("/.agents/skills/report\n/.claude/skills/report\n")]));

  applyIn(roots, false, LINK);
  assert.deepEqual([box.home, ...roots].map(linked), [2, 0, 0, 0]);
  assert.deepEqual(
    readdirSync(box.work, { recursive: true }).filter((path) => !path.startsWith(".git")),
    [".claude", ".claude/settings.json"],
  );
  assert.deepEqual(readFileSync(exclude), own);
});

test("a repository's own skill of the same name is neither replaced nor hidden from Git", async (t) => {
  const box = enterSandbox(t);
  await makeRepository(box);
  const own = box.write(".agents/skills/report/SKILL.md", "Ours");
  for (const change of [LINK, UNLINK]) {
    applyIn([box.work], true, change);
    assert.deepEqual([readFileSync(own, "utf8"), await changes(box)], ["Ours", "?? .agents/skills/report/SKILL.md\n"]);
  }
});

test("a project outside Git gets its link, and no folder for a Claude Code that is not there", (t) => {
  const box = enterSandbox(t);
  applyIn([box.work], true, LINK);
  assert.deepEqual(readdirSync(box.work), [".agents"]);
  applyIn([box.work], true, UNLINK);
  assert.deepEqual(readdirSync(box.work), []);
});

test("a change that would leave the library or replace a folder is refused", (t) => {
  enterSandbox(t);
  assert.throws(() => applyChange({ op: "write", path: "../store.sqlite", text: "" }), /leads out of the library/);
  assert.throws(() => applyChange({ op: "remove", path: "" }), /leads out of the library/);
  assert.throws(() => applyChange({ op: "unlink", name: ".." }), /cannot be the name of a skill/);
  applyTwice({ op: "write", path: "a/x", text: "" }, { op: "write", path: "b/x", text: "" });
  assert.throws(() => applyChange({ op: "move", from: "a", to: "b" }), /cannot move/);
});

const NOT_TEXT = {
  "Latin-1": Buffer.from("- Caf\xe9\n", "latin1"),
  "UTF-16": Buffer.from("- Tea\n", "utf16le"),
};

for (const [encoding, bytes] of Object.entries(NOT_TEXT)) {
  test(`a file in ${encoding} is reported as unreadable, and is not written over`, (t) => {
    const box = enterSandbox(t);
    const path = "memory/USER.md";
    const file = box.write(join(box.pawlHome, "library", path), bytes);
    box.write(join(box.pawlHome, "library/skills/report/SKILL.md"), "\ufeffCafé \ufffd\n");
    assert.deepEqual(readLibrary(), { files: { "skills/report/SKILL.md": "Café \ufffd\n" }, unreadable: [path], foreign: [] });
    for (const op of ["write", "append"]) assert.throws(() => applyChange({ op, path, text: "- Milk\n" }), /USER\.md is not UTF-8 text/);
    assert.deepEqual(readFileSync(file), bytes);
  });

  test(`an instruction file in ${encoding} is skipped`, (t) => {
    const box = enterSandbox(t);
    box.write("AGENTS.md", bytes);
    box.write("CLAUDE.md", "Run the tests.");
    assert.equal(readInstructions(box.work, [["AGENTS.md", "CLAUDE.md"]]), "Run the tests.");
  });
}

test("an instruction file is still read if the limit falls inside a character", (t) => {
  const box = enterSandbox(t);
  box.write("AGENTS.md", "好".repeat(30_000));
  assert.ok(readInstructions(box.work, [["AGENTS.md"]]) === "好".repeat(21_845));
});

test("text keeps a file's byte-order mark and line ends, and base64 does not", (t) => {
  const box = enterSandbox(t);
  const path = "memory/USER.md";
  const file = box.write(join(box.pawlHome, "library", path), "\ufeffOne\r\n");
  applyTwice({ op: "append", path, text: "Two\nThree\n" });
  assert.equal(readFileSync(file, "utf8"), "\ufeffOne\r\nTwo\r\nThree\r\n");
  applyTwice({ op: "write", path, text: "Four\r\nFive\n" });
  assert.equal(readFileSync(file, "utf8"), "\ufeffFour\r\nFive\r\n");
  applyTwice({ op: "write", path, text: btoa("Six\n"), base64: true });
  assert.equal(readFileSync(file, "utf8"), "Six\n");
});

test("a link stays, and the file that it leads to is written even if it is missing", (t) => {
  const box = enterSandbox(t);
  const path = "memory/USER.md";
  const [link, target] = [join(box.pawlHome, "library", path), join(box.home, "USER.md")];
  mkdirSync(dirname(link), { recursive: true });
  symlinkSync(relative(dirname(link), target), link);
  applyTwice({ op: "write", path, text: "One\n" }, { op: "append", path, text: "Two\n" });
  assert.deepEqual([lstatSync(link).isSymbolicLink(), readFileSync(target, "utf8")], [true, "One\nTwo\n"]);
});

test("the error log holds a fault once, and is rotated", (t) => {
  const box = enterSandbox(t);
  for (const message of ["same", "same", "other"]) recordFault("test", new Error(message));
  assert.deepEqual(box.faults(), ["same", "other"]);
  for (let count = 0; count < 200; count++) recordFault("test", `${count} ${"x".repeat(5000)}`);
  for (const name of ["errors.jsonl", "errors.jsonl.1"]) assert.ok(statSync(join(box.pawlHome, name)).size < 66 << 10);
});
