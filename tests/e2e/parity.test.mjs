// What a host does before it calls the component, Node and Python do as the command does: they gather deltas, cut
// texts and identify projects.

import assert from "node:assert/strict";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { BINDINGS, startHost } from "./support/hosts.mjs";
import { deltasOf, dump, fixtures, readLines, recordInRust } from "./support/recordings.mjs";
import { jsonLines, sandbox } from "./support/sandbox.mjs";

test("every stream fixture gets the command's verdict, in deltas of any size", async (t) => {
  const box = sandbox(t);
  const files = fixtures("streams/*.jsonl");
  const expected = jsonLines((await recordInRust(box, ["scan", "--json", ...files])).stdout);
  assert.ok(expected.some(({ loop }) => loop) && expected.some(({ loop }) => !loop));
  const place = ({ rule = null, offset = null, onset = null, period = null }) => ({ rule, offset, onset, period });

  for (const language of BINDINGS) {
    const host = startHost(box, language);
    for (const [index, { id, channel, text }] of files.flatMap(readLines).entries()) {
      for (const units of [1, 7, 1000]) {
        const verdict = await host.ask("scan", { channel, deltas: deltasOf(text, units) });
        assert.deepEqual(place(verdict ?? {}), place(expected[index]), `${id} in ${language}, ${units} at a time`);
      }
    }
  }
});

test("the same turns, oversized ones too, leave the same SQLite rows", async (t) => {
  const box = sandbox(t);
  const lines = (count) => Array.from({ length: count }, (_, line) => `第 ${line} 行 🎉`).join("\n");
  const huge = (id, steps) => ({
    id,
    workspace: box.work,
    task: `Read the ${id} log`,
    steps,
    final: "é".repeat(200_001),
    end: "completed",
  });
  const step = (output) => ({ tool: "bash", input: "cat log", ok: false, output });
  const oversized = [
    huge("long", [step(lines(40_000)), step(`a${"🎉".repeat(90_000)}\n`)]),
    huge("wide", Array(80).fill(step(lines(12_000)))),
  ];
  const turns = [...fixtures("turns/*.jsonl").flatMap(readLines), ...oversized];
  const { file } = await recordInRust(box, ["learn", box.write("turns.jsonl", turns.map((turn) => JSON.stringify(turn)).join("\n"))]);
  const inRust = readLines(file).filter((line) => line.call === "evaluate-turn");
  const texts = ({ answer, steps }) => JSON.stringify([answer, steps.map((step) => step.output)]);

  for (const language of BINDINGS) {
    const [store, record] = ["sqlite", "jsonl"].map((ending) => join(box.root, `${language}.${ending}`));
    const host = startHost(box, language, { PAWL_STORE: store, PAWL_RECORD: record });
    for (const [index, { input, now }] of inRust.entries())
      await host.ask("learn", { ...turns[index], details: JSON.parse(input.details) }, now);
    await host.stop();

    const recorded = readLines(record);
    for (const [index, { input }] of inRust.entries())
      assert.ok(texts(recorded[index].input) === texts(input), `${language} cuts ${input.id} alike`);
    assert.deepEqual(dump(store), dump(join(box.pawlHome, "store.sqlite")), language);
  }
});

test("a folder is the same project to all", async (t) => {
  const box = sandbox(t);
  const hosts = BINDINGS.map((language) => startHost(box, language));
  const git = (...args) => box.succeed("git", ["-c", "user.name=Test", "-c", "user.email=test@example.com", ...args]);
  const [tree, link, nested] = [join(box.root, "tree"), join(box.root, "link"), join(box.work, "src")];
  box.write("src/main.c", "");
  symlinkSync(nested, link);
  async function agreed(folder) {
    const { file } = await recordInRust(box, ["recall", "--project", folder, "anything"]);
    const { project } = readLines(file).findLast((line) => line.call === "select-experiences").input;
    for (const host of hosts) assert.deepEqual(await host.ask("project", folder), project);
    return project;
  }

  for (const folder of [link, join(box.root, "missing")]) await agreed(folder);
  await git("init", "--quiet");
  await git("commit", "--quiet", "--allow-empty", "--message", "First");
  await git("worktree", "add", "--quiet", tree);
  await git("remote", "add", "fork", "https://example.com/me/shop.git");
  await agreed(link);
  await git("remote", "add", "origin", "git@example.com:team/shop.git");
  await git("config", "pawl.project", "the shop");
  await agreed(nested);
  assert.deepEqual(await agreed(tree), {
    name: "the shop",
    folder: tree,
    repository: join(box.work, ".git"),
    remote: "git@example.com:team/shop.git",
  });
});

test("a Windows path is a folder on any platform, and stays as it is written", async (t) => {
  const box = sandbox(t);
  // Taken for a relative path, it would belong to this repository.
  box.write(".git/config", '[remote "origin"]\n\turl = https://example.com/team/shop.git\n');
  const unset = { name: null, folder: null, repository: null, remote: null };
  for (const language of BINDINGS) {
    const host = startHost(box, language);
    for (const folder of ["C:\\x\\y", "c:/x/y", "\\\\server\\share\\x"]) {
      for (const action of ["workspace", "project"]) assert.deepEqual(await host.ask(action, folder), { ...unset, folder }, language);
    }
    for (const name of ["shop", "C:shop", "team\\shop"]) assert.equal((await host.ask("workspace", name)).name, name, language);
  }
});
