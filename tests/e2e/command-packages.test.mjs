// The wheel and the npm packages that carry the command, installed by the real installers from files outside the checkout.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, globSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { test } from "node:test";
import { forLinuxCpu, macosProgram, windowsProgram } from "./support/binaries.mjs";
import { download, fromRegistry, PLATFORM, packed, userMachine } from "./support/command-packages.mjs";
import { manifestOf, startRegistry } from "./support/registry.mjs";
import { built, jsonLines, ROOT, sandbox, tool } from "./support/sandbox.mjs";

const VERSION = readFileSync(join(ROOT, "Cargo.toml"), "utf8").match(/^version = "(.+)"/m)[1];
const INSTALL = ["install", "claude-code", "--yes"];
const LOOP = "Let me check that again. ".repeat(400);

const assertIsNative = (path) => assert.equal(readFileSync(path).toString("latin1", 0, 4), "\x7fELF", `${path} is not a binary`);

/** Runs the hooks in Claude Code's settings as it does, with nothing on PATH. */
async function assertHooksWork(box) {
  const { hooks } = JSON.parse(readFileSync(join(box.home, ".claude/settings.json"), "utf8"));
  const commands = new Set(Object.values(hooks).map(([group]) => group.hooks[0].command));
  const program = join(box.pawlHome, "bin/pawl");
  assert.deepEqual([...commands], [`${program} hook claude-code`]);
  assertIsNative(program);
  const event = { hook_event_name: "UserPromptSubmit", session_id: "one", cwd: box.work, prompt: "From now on, always use tabs." };
  const reply = await box.succeed("/bin/sh", ["-c", ...commands], { input: JSON.stringify(event), env: { PATH: "" } });
  assert.match(JSON.parse(reply).systemMessage, /pawl will remember/);
  assert.deepEqual(box.faults(), []);
}

for (const { installer, kind, install, uninstall } of [
  { installer: "uv", kind: "wheel", install: ["tool", "install"], uninstall: ["tool", "uninstall", "pawl-cli"] },
  { installer: "pipx", kind: "wheel", install: ["install", "--backend", "pip"], uninstall: ["uninstall", "pawl-cli"] },
  { installer: "npm", kind: "standalone", install: ["install", "-g"], uninstall: ["uninstall", "-g", `pawl-cli-${PLATFORM}`] },
]) {
  test(`${installer} puts the binary itself on PATH, and the hooks outlive the package`, async (t) => {
    const box = userMachine(t);
    await box.succeed(installer, [...install, download(box, kind)]);
    assertIsNative(join(box.bin, "pawl"));
    assert.equal(await box.succeed("pawl", ["--version"]), `pawl ${VERSION}\n`);
    await box.succeed("pawl", INSTALL);
    await box.succeed(installer, uninstall);
    assert.ok(!existsSync(join(box.bin, "pawl")));
    await assertHooksWork(box);
  });
}

test("npx installs pawl from one file, and the hooks outlive its cache", async (t) => {
  const box = userMachine(t);
  const file = download(box, "standalone");
  await box.succeed("npx", [file, ...INSTALL]);
  for (const path of [join(box.home, ".npm"), join(box.work, file)]) rmSync(path, { recursive: true });
  await assertHooksWork(box);
});

test("no npm package has a script, and the launcher asks for binaries of its own version", () => {
  const [launcher, ...binaries] = ["launcher", "standalone", "dependency"].map(packed).map(manifestOf);
  for (const { scripts, version } of [launcher, ...binaries]) assert.deepEqual([scripts, version], [undefined, VERSION]);
  for (const { os, cpu, libc } of binaries) assert.deepEqual([os, cpu, libc], [["linux"], [process.arch], ["glibc"]]);
  assert.deepEqual(new Set(Object.values(launcher.optionalDependencies)), new Set([VERSION]));
});

/** Runs packaging/build.sh on `program`, into the project's `out`. */
const pack = (box, target, program) =>
  box.run(join(ROOT, "packaging/build.sh"), [target, box.write("program", program), "out"], { env: { PATH: "/usr/bin:/bin" } });

const outFiles = (box, pattern) => globSync(join(box.work, "out", pattern));

test("the launcher, installed by name", async (t) => {
  const other = sandbox(t);
  assert.equal((await pack(other, "aarch64-apple-darwin", macosProgram("arm64", 11, 0))).code, 0);
  const online = fromRegistry(await startRegistry(t, [packed("launcher"), packed("dependency"), ...outFiles(other, "*/*darwin*.tgz")]));
  const box = userMachine(t);
  await box.succeed("npm", ["install", "-g", "pawl-cli"], online);
  const dependencies = join(box.home, ".local/lib/node_modules/pawl-cli/node_modules");
  const patched = (code) => ({ NODE_OPTIONS: `--import=data:text/javascript,${encodeURIComponent(code)}` });

  await t.test("brings only this platform's binary", () => {
    assert.deepEqual(globSync("pawl-*", { cwd: dependencies }), [`pawl-binary-${PLATFORM}`]);
  });

  await t.test("runs through npx, and leaves hooks that need no Node", async (t) => {
    const box = userMachine(t);
    await box.succeed("npx", ["--yes", "pawl-cli", ...INSTALL], online);
    rmSync(join(box.home, ".npm"), { recursive: true });
    await assertHooksWork(box);
  });

  await t.test("runs as a project's dependency", async (t) => {
    const box = userMachine(t);
    box.write("package.json", "{}");
    await box.succeed("npm", ["install", "pawl-cli"], online);
    assert.equal(await box.succeed(join(box.work, "node_modules/.bin/pawl"), ["--version"]), `pawl ${VERSION}\n`);
  });

  for (const [node, env] of [
    ["this Node", {}],
    ["a Node without execve", patched("delete process.execve")],
  ]) {
    await t.test(`passes input and exit codes through, on ${node}`, async () => {
      const { code, stdout, stderr } = await box.run("pawl", ["scan", "--json", "-"], { env, input: LOOP });
      assert.deepEqual([code, jsonLines(stdout)[0].rule, stderr], [1, "cycle", ""]);
      assert.equal((await box.run("pawl", ["scan", "no such file"], { env })).code, 2);
    });

    await t.test(`passes signals through, on ${node}`, async () => {
      for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
        const server = box.start("pawl", ["mcp"], { env });
        server.child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id: 1, method: "ping" })}\n`);
        await once(server.child.stdout, "data");
        server.child.kill(signal);
        assert.equal((await server.done).signal, signal);
      }
    });
  }

  await t.test("says which platforms have a binary", async () => {
    const { code, stderr } = await box.run("pawl", [], { env: patched('Object.defineProperty(process, "arch", { value: "riscv64" })') });
    assert.equal(code, 127);
    assert.match(stderr, /^pawl: there is no binary for linux-riscv64, only for linux-x64, .*win32-x64\./);
  });

  await t.test("names the package that is missing", async () => {
    rmSync(dependencies, { recursive: true });
    const { code, stderr } = await box.run("pawl", []);
    assert.equal(code, 127);
    assert.match(stderr, new RegExp(`^pawl: the package pawl-binary-${PLATFORM}, which holds the binary, is missing`));
  });
});

test("the wheel's tag is the newest glibc that readelf finds a need for", () => {
  const [, needs] = execFileSync("readelf", ["--version-info", built("pawl")], { encoding: "utf8" }).split("Version needs section");
  const minors = [...needs.matchAll(/GLIBC_2\.(\d+)/g)].map(([, minor]) => Number(minor));
  assert.match(basename(packed("wheel")), new RegExp(`-py3-none-manylinux_2_${Math.max(17, ...minors)}_`));
});

const smallProgram = (cpu) => forLinuxCpu(readFileSync("/bin/true"), cpu);

for (const [target, program, tag, platform, file = "pawl"] of [
  ["aarch64-unknown-linux-gnu", smallProgram("arm64"), "manylinux_2_*_aarch64", "linux-arm64"],
  ["x86_64-apple-darwin", macosProgram("x64", 10, 12), "macosx_10_12_x86_64", "darwin-x64"],
  ["x86_64-pc-windows-gnu", windowsProgram(), "win_amd64", "win32-x64", "pawl.exe"],
]) {
  test(`a binary for ${target} is packed under that platform's names`, async (t) => {
    const box = sandbox(t);
    assert.equal((await pack(box, target, program)).code, 0);
    const [wheel] = outFiles(box, `pawl_cli-*-py3-none-${tag}.whl`);
    assert.match(await box.succeed(tool("wheel", "bin/python"), ["-m", "zipfile", "--list", wheel]), new RegExp(`data/scripts/${file} `));
    const { os, cpu, bin } = manifestOf(join(box.work, `out/pawl-cli-${platform}-${VERSION}.tgz`));
    assert.deepEqual([`${os}-${cpu}`, bin], [platform, { pawl: `bin/${file}` }]);
    const { name } = manifestOf(join(box.work, `out/npm-registry/pawl-binary-${platform}-${VERSION}.tgz`));
    assert.ok(name in manifestOf(packed("launcher")).optionalDependencies);
  });
}

test("a new build replaces its own platform's packages, and no other file", async (t) => {
  const box = sandbox(t);
  const kept = ["pawl.tgz", "pawl-0.0.1-py3-none-any.whl", "pawl_cli-0.0.1-py3-none-win_amd64.whl", "pawl-cli-darwin-x64-0.0.1.tgz"];
  const earlier = [
    "pawl_cli-0.0.1rc1-py3-none-macosx_11_0_arm64.whl",
    "pawl-cli-darwin-arm64-0.0.1-rc.1.tgz",
    "npm-registry/pawl-cli-0.0.1.tgz",
  ];
  for (const name of [...kept, ...earlier]) box.write(join("out", name), "");
  const { stdout } = await pack(box, "aarch64-apple-darwin", macosProgram("arm64", 13, 3));
  const made = stdout.match(/(?<=^out\/).+/gm);
  assert.match(stdout, /-macosx_14_0_arm64\.whl$/m, "13.0 would promise too much, and installers know no 13.3");
  assert.deepEqual(readdirSync(join(box.work, "out"), { recursive: true }).sort(), [...kept, ...made, "npm-registry"].sort());
});

test("a binary that would not start where its tag says is refused", async (t) => {
  const box = sandbox(t);
  const needsMore = Buffer.from(smallProgram("x64").toString("latin1").replace("libc.so.6", "libq.so.6"), "latin1");
  for (const [program, reason] of [
    [smallProgram("arm64"), /is not a program for linux on x64/],
    [windowsProgram(), /is not a program for linux on x64/],
    [smallProgram("x64").subarray(0, 100), /is cut short/],
    [needsMore, /needs libq\.so\.6, which not every Linux has/],
  ]) {
    const { code, stderr } = await pack(box, "x86_64-unknown-linux-gnu", program);
    assert.equal(code, 1);
    assert.match(stderr, reason);
  }
  assert.deepEqual(outFiles(box, "*"), []);
});
