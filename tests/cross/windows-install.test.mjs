// The installer under Wine, for a user whose folder has a space and a letter beyond ASCII.

import assert from "node:assert/strict";
import { appendFileSync, copyFileSync, readdirSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { after, test } from "node:test";
import { eventually, jsonLines } from "../e2e/support/sandbox.mjs";
import { DOWNLOADED, INSTALLED, PAWL_HOME, PROFILE, startWine } from "./support/wine.mjs";

const logIn = startWine({ after });

const HARNESSES = ["claude-code", "codex", "gemini-cli", "qwen-code", "copilot", "cursor", "pi", "opencode"];
const QUOTED = `"${INSTALLED.replaceAll("\\", "/")}"`;
const CLAUDE_SETTINGS = `${PROFILE}\\.claude\\settings.json`;
const CODEX_HOOKS = `${PROFILE}\\.codex\\hooks.json`;

const startHooks = (windows, file) => JSON.parse(windows.read(file)).hooks.SessionStart.flatMap((group) => group.hooks);

/** The text of each file of the user's, but for those in pawl's home. */
function usersFiles(windows) {
  const files = readdirSync(windows.local(PROFILE), { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const paths = files.map((file) => join(file.parentPath, file.name)).filter((path) => !path.startsWith(windows.local(PAWL_HOME)));
  return Object.fromEntries(paths.map((path) => [relative(windows.local(PROFILE), path), readFileSync(path, "utf8")]));
}

test("every harness", async (t) => {
  const windows = logIn(t);
  windows.write(CLAUDE_SETTINGS, '\uFEFF{\r\n  "theme": "dark"\r\n}\r\n');
  const before = usersFiles(windows);
  const said = await windows.pawl("install", ...HARNESSES, "--yes");

  await t.test("Claude Code's hook needs no shell, and Codex's is for PowerShell", () => {
    const { command, args } = JSON.parse(windows.read(CLAUDE_SETTINGS).slice(1)).hooks.SessionStart[0].hooks[0];
    assert.deepEqual([command, ...args], [INSTALLED, "hook", "claude-code"]);
    assert.equal(startHooks(windows, CODEX_HOOKS)[0].command, `& ${QUOTED} hook codex`);
  });

  await t.test("pi's package is where its settings say", () => {
    const { packages } = JSON.parse(windows.read(`${PROFILE}\\.pi\\agent\\settings.json`));
    assert.ok(windows.has(`${packages[0]}\\package.json`));
  });

  await t.test("opencode's loader imports a file URL, since Node takes a drive letter for a scheme", () => {
    const specifier = JSON.parse(windows.read(`${PROFILE}\\.config\\opencode\\plugins\\pawl.js`).match(/from (".*")/)[1]);
    assert.equal(new URL(specifier).protocol, "file:", specifier);
    assert.ok(windows.has(decodeURIComponent(new URL(specifier).pathname).slice(1)));
  });

  await t.test("no path is shown with both kinds of slash", () => assert.equal(said.match(/\\[\w.]+\/\S+/g), null));

  await t.test("a second install changes nothing", async () => {
    const installed = usersFiles(windows);
    const again = await windows.pawl("install", ...HARNESSES, "--yes");
    for (const name of ["pawl", ...HARNESSES]) assert.ok(again.includes(`${name}: nothing to change`), again);
    assert.deepEqual(usersFiles(windows), installed);
  });

  await t.test("doctor finds nothing broken, but that Codex has yet to trust the hooks", async () => {
    const { stdout } = await windows.run(INSTALLED, ["doctor"]);
    for (const name of HARNESSES) assert.match(stdout, new RegExp(`^ok +${name} `, "m"));
    assert.deepEqual(stdout.match(/(?<=^BROKEN +)\S+/gm), ["codex.trust"]);
  });

  await t.test("uninstalling restores the user's files, and --purge leaves nothing", async () => {
    await windows.pawl("uninstall", "--yes");
    assert.deepEqual(usersFiles(windows), before);
    assert.ok(windows.has(`${PAWL_HOME}\\store.sqlite`));
    assert.match(await windows.pawl("uninstall", "--purge", "--yes"), /No data remains/);
    assert.ok(!windows.has(PAWL_HOME));
  });
});

test("the first release's entries are rewritten in place", async (t) => {
  const windows = logIn(t);
  const entry = (harness) => ({ type: "command", command: `${QUOTED} hook ${harness}`, timeout: 30 });
  const settings = (harness) => JSON.stringify({ hooks: { SessionStart: [{ hooks: [entry(harness)] }] } });
  windows.write(CODEX_HOOKS, settings("codex"));
  windows.write(CLAUDE_SETTINGS, settings("claude-code"));
  await windows.pawl("install", "codex", "claude-code", "--yes");
  assert.deepEqual(startHooks(windows, CODEX_HOOKS), [{ ...entry("codex"), command: `& ${QUOTED} hook codex` }]);
  assert.deepEqual(startHooks(windows, CLAUDE_SETTINGS), [{ ...entry("claude-code"), command: INSTALLED, args: ["hook", "claude-code"] }]);
});

test("doctor says that the first release's line cannot start", async (t) => {
  const windows = logIn(t);
  await windows.pawl("install", "codex", "--yes");
  windows.write(CODEX_HOOKS, windows.read(CODEX_HOOKS).replaceAll("& ", ""));
  assert.match((await windows.run(DOWNLOADED, ["doctor"])).stdout, /^BROKEN +codex .*\n.*pawl install/m);
});

test("the installed copy purges all but itself, and says so", async (t) => {
  const windows = logIn(t);
  await windows.pawl("install", "codex", "--yes");
  const said = await windows.succeed(INSTALLED, ["uninstall", "--purge", "--yes"]);
  assert.deepEqual(readdirSync(windows.local(PAWL_HOME), { recursive: true }), ["bin", "bin/pawl.exe"]);
  assert.match(said.split("Uninstalled.")[1], /pawl\.exe/);
});

test("an upgrade replaces the copy from which `pawl mcp` is running", async (t) => {
  const windows = logIn(t);
  await windows.pawl("install", "claude-code", "--yes");
  const server = windows.start(INSTALLED, ["mcp"]);
  async function request(id, method, params) {
    server.child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id, method, params })}\n`);
    return eventually(method, () => server.stdout.endsWith("\n") && jsonLines(server.stdout).find((reply) => reply.id === id));
  }
  await request(1, "initialize", { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "test", version: "1" } });
  server.child.stdin.write('{"jsonrpc":"2.0","method":"notifications/initialized"}\n');

  const newer = `${PROFILE}\\pawl.exe`;
  copyFileSync(windows.local(DOWNLOADED), windows.local(newer));
  appendFileSync(windows.local(newer), "newer");
  await windows.succeed(newer, ["install", "claude-code", "--yes"]);
  assert.ok(readFileSync(windows.local(INSTALLED)).equals(readFileSync(windows.local(newer))));
  assert.ok((await request(2, "tools/list")).result.tools.some(({ name }) => name === "search"));
  server.child.stdin.end();
  assert.equal((await server.done).code, 0);

  // The copy that was set aside is pawl's too.
  await windows.succeed(newer, ["uninstall", "--purge", "--yes"]);
  assert.deepEqual(windows.has(PAWL_HOME) ? readdirSync(windows.local(PAWL_HOME), { recursive: true }) : [], []);
});
