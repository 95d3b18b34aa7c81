// A temporary home and project with a cleared environment, so that no test sees or changes the user's own.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

export const ROOT = resolve(import.meta.dirname, "../../..");
const RUN_LIMIT_MS = 120_000;

/** Compiling the component takes Python seconds, so all sandboxes share one cache. */
const COMPILED = join(ROOT, "target/tmp/e2e-cache");

function required(path, remedy) {
  assert.ok(existsSync(path), `${path} is missing: run \`${remedy}\``);
  return path;
}

/** A file of a tool that `scripts/tools.sh` installed. */
export const tool = (name, path) => required(join(ROOT, ".tools", name, path), `scripts/tools.sh ${name}`);

/** A file in `dist/`. */
export const built = (name) => required(join(ROOT, "dist", name), "./x dist");

export const jsonLines = (text) => text.split("\n").flatMap((line) => (line.trim() ? [JSON.parse(line)] : []));

/** Polls until `probe` gives something truthy, and returns that. */
export async function eventually(what, probe) {
  for (const deadline = Date.now() + 60_000; Date.now() < deadline; await sleep(25)) {
    const found = await probe();
    if (found) return found;
  }
  assert.fail(`gave up waiting for ${what}`);
}

/** Makes a sandbox, which is removed, with any process still running in it, after the test `t`. */
export function sandbox(t) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "pawl-e2e-")));
  const [home, work, temporary, pawlHome] = ["home", "work", "tmp", "pawl"].map((name) => join(root, name));
  for (const folder of [home, work, temporary]) mkdirSync(folder);
  for (const folder of [pawlHome, COMPILED]) mkdirSync(folder, { recursive: true, mode: 0o700 });
  symlinkSync(COMPILED, join(pawlHome, "cache"));
  const running = new Set();
  t.after(async () => {
    for (const { child } of running) child.kill("SIGKILL");
    await Promise.allSettled([...running].map(({ child }) => once(child, "exit", { signal: AbortSignal.timeout(2000) })));
    rmSync(root, { recursive: true, force: true, maxRetries: 5 });
  });

  const box = {
    root,
    home,
    work,
    pawlHome,
    env: {
      PATH: `${dirname(tool("node", "bin/node"))}:/usr/bin:/bin`,
      HOME: home,
      TMPDIR: temporary,
      PAWL_HOME: pawlHome,
      LANG: "C.UTF-8",
    },

    /** Writes a file, relative to the project, and returns its path. */
    write(path, content) {
      const file = resolve(work, path);
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(file, content);
      return file;
    },

    /** Returns `{ child, stdout, stderr, done }`. The texts grow; `done` gives `{ code, signal, stdout, stderr }`. */
    start(command, args, { env, cwd = work, timeout = RUN_LIMIT_MS } = {}) {
      const child = spawn(command, args, { cwd, env: { ...box.env, ...env }, timeout, killSignal: "SIGKILL" });
      const run = { child, stdout: "", stderr: "" };
      for (const name of ["stdout", "stderr"]) child[name].setEncoding("utf8").on("data", (data) => (run[name] += data));
      // A program may exit without reading its input.
      child.stdin.on("error", () => {});
      running.add(run);
      run.done = once(child, "close").then(([code, signal]) => {
        running.delete(run);
        return { code, signal, stdout: run.stdout, stderr: run.stderr };
      });
      return run;
    },

    /** Runs a program to its end, with `options.input` on its standard input. */
    run(command, args, options = {}) {
      const run = box.start(command, args, options);
      run.child.stdin.end(options.input);
      return run.done;
    },

    /** As `run`, for a program that must exit with 0. Returns its standard output. */
    async succeed(command, args, options) {
      const { code, stdout, stderr } = await box.run(command, args, options);
      assert.equal(code, 0, `${command} ${args.join(" ")}\n${stdout}${stderr}`);
      return stdout;
    },

    /** Runs `dist/pawl`, which must succeed, and returns its standard output. */
    pawl: (...args) => box.succeed(built("pawl"), args),

    /** The messages in `errors.jsonl`. */
    faults() {
      const log = join(pawlHome, "errors.jsonl");
      return existsSync(log) ? jsonLines(readFileSync(log, "utf8")).map((fault) => fault.message) : [];
    },
  };
  return box;
}
