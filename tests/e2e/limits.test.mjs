// Input past a limit of size or nesting, given to a command that may use 1 GiB of memory.

import assert from "node:assert/strict";
import { test } from "node:test";
import { built, sandbox } from "./support/sandbox.mjs";

const DEEP = "[".repeat(200_000) + "]".repeat(200_000);

/** `source` is a shell command that writes the input. */
const capped = (box, source, args) => box.run("sh", ["-c", `${source} | (ulimit -d 1048576 && exec "$0" ${args})`, built("pawl")]);

for (const command of ["scan -", "learn -", "import -"]) {
  test(`pawl ${command} refuses a line without end, and one nested too deeply`, async (t) => {
    const box = sandbox(t);
    box.write("deep", `{"id": "a", "steps": ${DEEP}}\n`);
    for (const [source, cause] of [
      [`{ printf '{"id": "'; yes | tr -d '\\n'; }`, /line 1: .*limit of \d+ bytes/],
      ["cat deep", /recursion limit/],
    ]) {
      const { code, stderr } = await capped(box, source, command);
      assert.equal(code, 2, stderr);
      assert.match(stderr, cause);
    }
  });
}

test("a draft without end, or nested too deeply, makes no candidate", async (t) => {
  const box = sandbox(t);
  box.write("deep", `---\nname: deep\ndescription: Use it.\nmetadata: ${DEEP}\n---\n${"Steps.\n".repeat(2000)}`);
  for (const [source, cause] of [
    ["yes", /limit of \d+ bytes/],
    ["cat deep", /refused/],
  ]) {
    const { code, stderr } = await capped(box, source, "skills draft -");
    assert.equal(code, 2, stderr);
    assert.match(stderr, cause);
  }
  assert.equal(await box.pawl("skills", "list", "--json"), "");
});

test("a hook notes such a payload, and still exits with 0", async (t) => {
  const box = sandbox(t);
  box.write("deep", `{"hook_event_name": "PreToolUse", "tool_input": ${DEEP}}`);
  for (const source of ["head -c 1500000000 /dev/zero", "cat deep"]) assert.equal((await capped(box, source, "hook codex")).code, 0);
  assert.match(box.faults().join("\n"), /larger than 128 MiB\n.*recursion limit/);
});
