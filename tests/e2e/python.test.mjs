// The wheel, as an embedder uses it.

import assert from "node:assert/strict";
import { copyFileSync, cpSync, globSync, readFileSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { call, ENDLESS_CHARS, endless, startModel, text } from "./support/model.mjs";
import { installWheel } from "./support/python.mjs";
import { built, jsonLines, ROOT, sandbox, tool } from "./support/sandbox.mjs";
import { addReport, assertAnswered, CORRECTION, FAILING, FIXED, failThenFix, holdsLoop, injected, TASK } from "./support/scenes.mjs";

const [bare, python] = [installWheel(), installWheel({ tools: true })];
const [installed] = globSync(join(dirname(bare), "../lib/python*/site-packages/pawl"));
const example = (name) => join(ROOT, "hosts/python/examples", name);
const modelAt = ({ url }) => ({ env: { OPENAI_BASE_URL: `${url}/v1`, OPENAI_API_KEY: "scripted" } });

test("the wheel carries the component, runs the manual's example, and shares the command's store", async (t) => {
  const box = sandbox(t);
  assert.ok(readFileSync(join(installed, "pawl.wasm")).equals(readFileSync(built("pawl.wasm"))));
  assert.ok(readFileSync(join(ROOT, "docs/reference/python.md"), "utf8").includes(readFileSync(example("embed.py"), "utf8")));
  const first = await box.run(bare, ["-W", "error", example("embed.py")]);
  assert.match(first.stdout, /^\ncut after \d+ characters\n(pass|unknown)\n$/);
  assert.equal(first.stderr, "");
  await box.pawl("memory", "add", "The checkout test needs a running database");
  assert.match(await box.succeed(bare, [example("embed.py")]), /^(?=.*TZ=UTC)(?=.*running database)/s);
  assert.match(await box.pawl("recall", "the checkout test fails"), /TZ=UTC/);
});

test("a user's type checker sees the installed package's types", async (t) => {
  const box = sandbox(t);
  copyFileSync(example("embed.py"), join(box.work, "embed.py"));
  box.write("wrong.py", 'import pawl\n\nfor delta in pawl.Pawl().guard(["a"]):\n    delta + 1\n');
  const { stdout } = await box.run(tool("python-lint", "bin/mypy"), ["--strict", "--python-executable", bare, "embed.py", "wrong.py"]);
  assert.match(stdout, /^wrong\.py:4: error: .*"str" and "int".*\nFound 1 error/);
});

test("without PAWL_HOME the files are private, in the platform's folders, and the compiled form is used again", async (t) => {
  const box = sandbox(t);
  const env = { PAWL_HOME: "", PAWL_RECORD: join(box.home, "calls.jsonl") };
  const script = "import os, pawl; os.umask(0); p = pawl.Pawl(); list(p.guard([b''])); p.command({'op': 'allow'}); os._exit(0)";
  const compiled = () => globSync(join(box.home, ".cache/pawl/*")).map((file) => [file, statSync(file).ino]);
  await box.succeed(bare, ["-c", script], { env });
  const [[file]] = compiled();
  const data = ["store.sqlite", "store.sqlite-wal", "errors.jsonl"].map((name) => join(box.home, ".local/share/pawl", name));
  const modeOf = (path) => statSync(path).mode & 0o777;
  assert.deepEqual([file, env.PAWL_RECORD, ...data].map(modeOf), Array(5).fill(0o600));
  assert.deepEqual([dirname(file), dirname(data[0])].map(modeOf), [0o700, 0o700]);

  const before = compiled();
  await box.succeed(bare, ["-c", script], { env });
  assert.deepEqual(compiled(), before);
});

test("the example agent cuts the OpenAI client's stream, retries, learns and recalls", async (t) => {
  const box = sandbox(t);
  const shell = (command) => call("bash", { command });
  const model = await startModel(t, [[endless("reasoning")], ...failThenFix({ shell }), [shell(FAILING)], [text("It needs a region.")]]);
  const ask = () => box.run(python, [example("agent.py"), "lantern-1", TASK], modelAt(model));
  addReport(box);

  assertAnswered(await ask(), "The report is written.");
  const [looping, retry] = model.requests;
  await looping.closed;
  assert.ok(looping.hungUp && looping.sentChars < ENDLESS_CHARS);
  assert.ok(retry.raw.includes(CORRECTION) && !holdsLoop(retry));
  assert.deepEqual(injected(looping), []);
  const [entry] = jsonLines(await box.pawl("journal", "--json"));
  assert.deepEqual([entry.harness, entry.model, entry.channel], ["python", "lantern-1", "reasoning"]);

  assertAnswered(await ask(), "It needs a region.");
  const [recalled, hint] = injected(model.requests.at(-1));
  assert.ok(recalled.includes(TASK) && hint.includes(FIXED), `${recalled}\n${hint}`);
  assert.deepEqual(box.faults(), []);
});

test("the async OpenAI client is cut and hung up on, in both of its APIs", async (t) => {
  const box = sandbox(t);
  const model = await startModel(t, () => [endless("text")], { side: false });
  const script = `
import asyncio, openai, pawl

async def main():
    client = openai.AsyncOpenAI()
    chat = await client.chat.completions.create(model="m", messages=[{"role": "user", "content": "Hi"}], stream=True)
    responses = await client.responses.create(model="m", input="Hi", stream=True)
    for stream in chat, responses:
        try:
            async for _ in pawl.Pawl().guard(stream):
                pass
        except pawl.LoopError as loop:
            print(loop.verdict.channel, stream.response.is_closed)

asyncio.run(main())`;
  assert.equal(await box.succeed(python, ["-c", script], modelAt(model)), "text True\ntext True\n");
  assert.deepEqual(box.faults(), []);
});

test("a component that never returns, or cannot be loaded, lets the stream through", async (t) => {
  const box = sandbox(t);
  const jco = (...args) => box.succeed(join(ROOT, "node_modules/.bin/jco"), args);
  // The working folder's copy of the package comes first on the path.
  cpSync(installed, join(box.work, "pawl"), { recursive: true });
  await jco("embed", "--dummy", "--wit", join(ROOT, "wit"), "--output", "core.wasm");
  await jco("new", "core.wasm", "--output", "dummy.wasm");
  box.write("endless.wat", (await jco("print", "dummy.wasm")).replaceAll("unreachable", "loop br 0 end unreachable"));
  await jco("parse", "endless.wat", "--output", "pawl/pawl.wasm");
  const script = "import pawl; print(*pawl.Pawl(deadline=0.1).guard('abc'))";
  const env = { PAWL_HOME: join(box.root, "other") };

  const late = await box.run(bare, ["-c", script], { env });
  assert.deepEqual([late.stdout, late.stderr], ["a b c\n", "pawl: the component ran past its deadline: wasm trap: interrupt\n"]);
  box.write("pawl/pawl.wasm", "\0asm damaged");
  const damaged = await box.run(bare, ["-c", script], { env });
  assert.equal(damaged.stdout, "a b c\n");
  assert.match(damaged.stderr, /^pawl: the component cannot be loaded: .*\n$/);
});

test("the package's own tests pass", async (t) => {
  const args = ["-B", "-m", "pytest", "--quiet", "-p", "no:cacheprovider", "-W", "error", join(import.meta.dirname, "python")];
  const summary = (await sandbox(t).succeed(python, args)).trim().split("\n").at(-1);
  assert.match(summary, /^\d+ passed in /);
  t.diagnostic(summary);
});
