// The packed tarball, installed as a user would install it.

import { execFileSync } from "node:child_process";
import { cpSync, globSync, mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import * as harnesses from "./harnesses.mjs";
import { startModel } from "./model.mjs";
import { built, jsonLines, ROOT, sandbox } from "./sandbox.mjs";

const companion = (harness) => join(import.meta.dirname, "companions", `${harness}.mjs`);

/** Unpacks the tarball into `folder`, and returns that. */
export function unpack(folder) {
  mkdirSync(folder, { recursive: true });
  execFileSync("tar", ["-xzf", built("pawl.tgz"), "-C", folder, "--strip-components=1"]);
  return folder;
}

/** A folder that lasts as long as this process. */
function keptFolder() {
  const folder = mkdtempSync(join(tmpdir(), "pawl-e2e-kept-"));
  process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

let packageFolder;

/** The folder of the packed package, which is unpacked once. */
export function unpacked() {
  packageFolder ??= unpack(keptFolder());
  return packageFolder;
}

/** Imports a module of the packed package. */
export const importPacked = (path = "lib/index.js") => import(pathToFileURL(join(unpacked(), path)));

/** A sandbox whose environment is also this process's until the test ends, for tests that import the package. */
export function enterSandbox(t) {
  const box = sandbox(t);
  const outer = { ...process.env };
  function replaceEnvironment(variables) {
    for (const name of Object.keys(process.env)) delete process.env[name];
    Object.assign(process.env, variables);
  }
  replaceEnvironment(box.env);
  t.after(() => replaceEnvironment(outer));
  return box;
}

/** `dsh plugin add` is slow, so each version runs it once and later sandboxes get a copy of the profile. */
const dshProfiles = new Map();

async function installInDsh(box, url, version = "dsh") {
  const harness = harnesses.dsh(box, url, version);
  const profile = join(harness.env.DSH_HOME, "profiles/headless");
  if (dshProfiles.has(version)) cpSync(dshProfiles.get(version), profile, { recursive: true, verbatimSymlinks: true });
  else {
    await harness.succeed(["plugin", "--profile", "headless", "add", "--offline", built("pawl.tgz")]);
    dshProfiles.set(version, keptFolder());
    cpSync(profile, dshProfiles.get(version), { recursive: true, verbatimSymlinks: true });
  }
  const { logs } = harness;
  const sessionId = () => basename(dirname(logs()[0]));
  function withCompanion({ rate }) {
    // Only the web profile has this service by default.
    const ratings = rate ? [{ id: "message-feedback", name: "@deepseek-ai/dsh-message-feedback", config: { maxNoteBytes: 1000 } }] : [];
    return box.write(
      join(box.root, "companion.yml"),
      JSON.stringify([{ insert: [...ratings, { id: "companion", name: companion("dsh") }] }]),
    );
  }
  return {
    shell: harness.shell,
    folder: join(profile, "node_modules/pawl"),
    logs,
    sessionId,
    start(task, { resume, env, cwd, ...orders }) {
      const session = resume ? ["--session-id", sessionId()] : [];
      const patches = [harness.quiet, ...(Object.keys(orders).length > 0 ? [withCompanion(orders)] : [])].flatMap((patch) => [
        "--patch",
        patch,
      ]);
      return harness.start(["--profile", "headless", ...patches, ...session, task], {
        cwd,
        env: { COMPANION: JSON.stringify(orders), ...env },
      });
    },
  };
}

async function installInPi(box, url, api) {
  const harness = harnesses.pi(box, url, api);
  const folder = unpack(join(box.root, "package"));
  await harness.succeed(["install", folder]);
  return {
    shell: harness.shell,
    folder,
    logs: () => globSync(join(harness.env.PI_CODING_AGENT_DIR, "sessions/*/*.jsonl")),
    start(task, { resume, env, cwd, before = [], after = [], ...orders }) {
      const flags = [...(resume ? ["--continue"] : []), ...(Object.keys(orders).length > 0 ? ["-e", companion("pi")] : [])];
      return harness.start([...flags, "--approve", "-p", ...before, task, ...after], {
        cwd,
        env: { COMPANION: JSON.stringify(orders), ...env },
      });
    },
  };
}

/**
 * Installs the package in `dsh` or `pi`; `variant` is DSH's version or pi's API. Returns `{ shell, folder, logs(), start, ask }`.
 * `ask(task, options)` runs one turn to its end. The options are `resume`, `env`, `cwd`, commands to type `before` and `after`
 * the task, and orders for the harness's companion.
 */
export async function install(name, box, url, variant) {
  const agent = await { dsh: installInDsh, pi: installInPi }[name](box, url, variant);
  function start(task, options = {}) {
    const run = agent.start(task, options);
    run.child.stdin.end();
    return run;
  }
  return { ...agent, start, ask: (task, options) => start(task, options).done };
}

/** A sandbox, a model, and a harness with the package. The harness's model does no jobs unless `side` is there to answer them. */
export async function setUp(t, name, { side, variant } = {}) {
  const box = sandbox(t);
  const model = await startModel(t, [], { side });
  const agent = await install(name, box, model.url, variant);
  if (!side) box.write(join(box.pawlHome, "backend.json"), JSON.stringify({ kind: "none" }));
  const exported = async (type) => jsonLines(await box.pawl("export")).filter((item) => item.type === type);
  const journal = async () => jsonLines(await box.pawl("journal", "--json"));
  return { box, model, agent, exported, journal };
}

let trapping;

/** Replaces an installed package's component with one that has the same interface and traps in every call. */
export async function makeTrapping(box, folder) {
  if (!trapping) {
    trapping = keptFolder();
    const jco = (...args) => box.succeed(join(ROOT, "node_modules/.bin/jco"), args);
    const [core, component] = ["core.wasm", "component.wasm"].map((name) => join(box.root, name));
    await jco("embed", "--dummy", "--wit", join(ROOT, "wit"), "--output", core);
    await jco("new", core, "--output", component);
    await jco("transpile", component, "--name", "pawl", "--instantiation", "sync", "--no-wasi-shim", "--out-dir", trapping);
  }
  // Not written over: pnpm links a package's files to its store.
  rmSync(join(folder, "component"), { recursive: true });
  cpSync(trapping, join(folder, "component"), { recursive: true });
}
