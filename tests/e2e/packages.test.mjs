// The command, installed outside the checkout. The npm package and the wheel are installed by their own tests.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { copyFileSync, globSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { built, ROOT, sandbox } from "./support/sandbox.mjs";

async function assertDoesTheMainJob(box, command) {
  const options = { env: { PAWL_HOME: join(box.root, "fresh") }, timeout: 600_000 };
  const scan = await box.run(command, ["scan", "--json", "-"], { ...options, input: "Let me check that again. ".repeat(400) });
  assert.deepEqual([scan.code, JSON.parse(scan.stdout).rule], [1, "cycle"]);
  await box.succeed(command, ["learn", join(ROOT, "fixtures/turns/shop.jsonl")], options);
  const recall = ["recall", "--project", "shop", "Wrong checkout total with two discount codes"];
  assert.match(await box.succeed(command, recall, options), /Checkout total is off/);
}

test("a copy of dist/pawl needs no other file", async (t) => {
  const box = sandbox(t);
  copyFileSync(built("pawl"), join(box.root, "copy"));
  await assertDoesTheMainJob(box, join(box.root, "copy"));
});

test("cargo installs it from a git URL", async (t) => {
  const box = sandbox(t);
  const [repository, target] = ["repository", "target"].map((name) => join(box.root, name));
  await box.succeed("git", ["init", "--quiet", repository]);
  const git = ["-C", repository, "--work-tree", ROOT, "-c", "user.name=test", "-c", "user.email=test@example.test"];
  await box.succeed("git", [...git, "add", "--all"]);
  await box.succeed("git", [...git, "commit", "--quiet", "--message", "The working tree"]);
  // The libraries that the checkout has built already save many minutes.
  mkdirSync(target);
  await box.succeed("cp", ["-a", join(ROOT, "target/release"), join(ROOT, "target/guest"), target]);
  const source = ["--git", pathToFileURL(repository).href, "pawl"];
  execFileSync("cargo", ["install", "--quiet", "--locked", ...source, "--target-dir", target, "--root", box.root], { cwd: box.work });
  const command = join(box.root, "bin/pawl");
  await assertDoesTheMainJob(box, command);
  const { code, stdout, stderr } = await box.run(command, ["install", "pi", "--yes", "--backend", "none"]);
  assert.notEqual(code, 0);
  assert.match(stdout + stderr, /\.\/x dist/);
});

test("without the wasm target, the build names the command that adds it", () => {
  const [script] = globSync(join(ROOT, "target/release/build/pawl-host-*/build-script-build"));
  const { status, stderr } = spawnSync(script, { env: { CARGO_MANIFEST_DIR: ROOT, RUSTC: "/bin/echo" }, encoding: "utf8" });
  assert.equal(status, 1);
  assert.match(stderr, /rustup target add wasm32-wasip2/);
});
