// The plugin in real Claude Code, installed from a copy of the repository's files outside the checkout.

import assert from "node:assert/strict";
import { chmodSync, cpSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { lastResult } from "./support/agents.mjs";
import { download, fromRegistry, packed, userMachine } from "./support/command-packages.mjs";
import { claudeCode } from "./support/harnesses.mjs";
import { call, startModel, text } from "./support/model.mjs";
import { startRegistry } from "./support/registry.mjs";
import { built, jsonLines, ROOT, sandbox } from "./support/sandbox.mjs";

const PLUGIN = "packaging/claude-code";
const FINDER = join(ROOT, PLUGIN, "scripts/pawl");
const TOOL_PREFIX = "mcp__plugin_pawl_pawl__";
const FLAGS = ["-p", "--verbose", "--output-format", "stream-json", "--permission-mode", "dontAsk"];

const readJson = (...path) => JSON.parse(readFileSync(join(...path), "utf8"));

/** `ask(prompt, replies, flags)` runs a session, and gives what Claude Code printed and the model's requests. */
async function withPlugin(t, box) {
  const model = await startModel(t, [], { side: false });
  const claude = claudeCode(box, model.url);
  box.env.PATH += ":/usr/bin:/bin";
  const repository = join(box.root, "the repository");
  for (const path of [".claude-plugin", PLUGIN]) cpSync(join(ROOT, path), join(repository, path), { recursive: true });
  await claude.succeed(["plugin", "marketplace", "add", repository]);
  await claude.succeed(["plugin", "install", "pawl@pawl"]);
  async function ask(prompt, replies = [[text("Done.")]], flags = []) {
    const first = model.requests.length;
    model.queue(...replies);
    const events = jsonLines(await claude.succeed([...FLAGS, "--allowedTools", `Bash,${TOOL_PREFIX}search`, ...flags, "--", prompt]));
    assert.deepEqual(box.faults(), []);
    return { events, requests: model.requests.slice(first) };
  }
  return { ...claude, ask };
}

test("Claude Code finds the marketplace and the plugin valid", async (t) => {
  const claude = claudeCode(sandbox(t), "http://127.0.0.1:1");
  assert.match(await claude.succeed(["plugin", "validate", ROOT]), /Validation passed/);
  assert.match(await claude.succeed(["plugin", "validate", join(ROOT, PLUGIN)]), /Validation passed/);
});

test("the plugin has the hooks, the server and the command that `pawl install claude-code` writes", async (t) => {
  const box = sandbox(t);
  await box.pawl("install", "claude-code", "--yes");
  const finder = readJson(ROOT, PLUGIN, ".mcp.json").mcpServers.pawl.command;
  const installed = (path, word) => readFileSync(join(box.home, path), "utf8").replaceAll(join(box.pawlHome, "bin/pawl"), word);

  const { hooks } = JSON.parse(installed(".claude/settings.json", `\\"${finder}\\"`));
  for (const [group] of Object.values(hooks)) group.hooks[0].shell = "bash";
  assert.deepEqual(readJson(ROOT, PLUGIN, "hooks/hooks.json"), { hooks });
  assert.deepEqual(readJson(ROOT, PLUGIN, ".mcp.json").mcpServers, JSON.parse(installed(".claude.json", finder)).mcpServers);
  const command = installed(".claude/commands/pawl.md", `"${finder}"`).replace(/<!--.*-->\n/, "");
  // Without a name of its own, it would only be /pawl:pawl.
  assert.equal(readFileSync(join(ROOT, PLUGIN, "commands/pawl.md"), "utf8"), command.replace("---\n", "---\nname: pawl\n"));
});

test("with only the wheel and the plugin", async (t) => {
  const box = userMachine(t);
  await box.succeed("uv", ["tool", "install", download(box, "wheel")]);
  const claude = await withPlugin(t, box);
  box.write("conf/lantern.ini", "port=8080\n");

  await t.test("a turn is learned", async () => {
    const replies = [[claude.shell("cat lantern.ini")], [claude.shell("cat conf/lantern.ini")], [text("The port is 8080.")]];
    await claude.ask("Which port does the lantern service use?", replies);
    assert.match(await box.succeed("pawl", ["recall", "Which port does the lantern service use?"]), /conf\/lantern\.ini/);
  });

  await t.test("a session gets its brief", async () => {
    await claude.ask("From now on, always indent with three spaces.");
    const { requests } = await claude.ask("Say hello.");
    assert.match(requests[0].raw, /keep in mind across sessions.*three spaces/);
  });

  await t.test("the tools are listed, and answer", async () => {
    const replies = [[call(`${TOOL_PREFIX}search`, { query: "lantern port" })], [text("8080.")]];
    const { events, requests } = await claude.ask("Look it up.", replies);
    const { tools } = events.find(({ subtype }) => subtype === "init");
    for (const name of ["search", "show", "remember"]) assert.ok(tools.includes(TOOL_PREFIX + name), `${name} is not among ${tools}`);
    assert.match(lastResult(requests[1]), /8080/);
  });

  await t.test("/pawl names a command that runs", async () => {
    const { requests } = await claude.ask("/pawl stats");
    const [, quoted] = requests[0].raw.match(/coding agents: stats.*?pawl is run as `(.+?)`/);
    assert.match(await box.succeed("sh", ["-c", `${JSON.parse(`"${quoted}"`)} --version`]), /^pawl \d/);
  });
});

test("without pawl the agent goes on, and only the user is told, once a session", async (t) => {
  const box = userMachine(t);
  const claude = await withPlugin(t, box);
  const replies = [[claude.shell("echo hello")], [text("Done.")]];
  const first = await claude.ask("Say hello.", replies, ["--include-hook-events"]);
  const hooks = first.events.filter(({ subtype }) => subtype === "hook_response");
  assert.ok(hooks.length >= 5);
  for (const hook of hooks) assert.deepEqual([hook.exit_code, hook.stderr], [0, ""]);
  const notices = hooks.filter(({ stdout }) => stdout).map(({ hook_event, stdout }) => [hook_event, Object.keys(JSON.parse(stdout))]);
  assert.deepEqual(notices, [["SessionStart", ["systemMessage"]]]);
  assert.match(hooks[0].stdout, /found no pawl binary.*uv tool install/);
  assert.match(lastResult(first.requests[1]), /hello/);

  const next = await claude.ask("Go on.", undefined, ["--continue"]);
  for (const { raw } of [...first.requests, ...next.requests]) assert.doesNotMatch(raw, /pawl(?!-e2e)/);

  await box.succeed("uv", ["tool", "install", download(box, "wheel")]);
  const { events } = await claude.ask("Now it is there.");
  assert.ok(events.find(({ subtype }) => subtype === "init").tools.includes(`${TOOL_PREFIX}search`), "the next session has the tools");
});

test("a compaction does not repeat that pawl is missing", async (t) => {
  const box = sandbox(t);
  const compaction = JSON.stringify({ hook_event_name: "SessionStart", source: "compact" });
  assert.equal(await box.succeed(FINDER, ["hook", "claude-code"], { input: compaction }), "");
});

/** The file that the plugin's script turns into. */
async function programBehind(box, env) {
  const server = box.start(FINDER, ["mcp"], { env });
  server.child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id: 1, method: "ping" })}\n`);
  await Promise.race([new Promise((answered) => server.child.stdout.once("data", answered)), server.done]);
  assert.equal(server.stderr, "");
  return realpathSync(`/proc/${server.child.pid}/exe`);
}

test("behind npm's launcher, the plugin runs the binary without Node", async (t) => {
  const box = userMachine(t);
  const registry = await startRegistry(t, [packed("launcher"), packed("dependency")]);
  await box.succeed("npm", ["install", "-g", "pawl-cli"], fromRegistry(registry));
  assert.match(await programBehind(box, { PATH: box.bin }), /node_modules\/pawl-binary-[\w-]+\/bin\/pawl$/);
});

test("the plugin prefers the copy in pawl's home, wherever that is", async (t) => {
  const box = sandbox(t);
  const PATH = join(ROOT, "dist");
  for (const [env, home] of [
    [{}, box.pawlHome],
    [{ PAWL_HOME: undefined }, join(box.home, ".local/share/pawl")],
    [{ PAWL_HOME: undefined, XDG_DATA_HOME: join(box.root, "my data") }, join(box.root, "my data/pawl")],
  ]) {
    await box.succeed(built("pawl"), ["install", "claude-code", "--yes"], { env });
    assert.equal(await programBehind(box, { ...env, PATH }), join(home, "bin/pawl"));
    rmSync(join(home, "bin"), { recursive: true });
  }
});

test("the plugin runs neither a script on PATH nor a file of the project", async (t) => {
  const box = sandbox(t);
  chmodSync(box.write("shims/pawl", "#!/bin/sh\nexit 2\n"), 0o755);
  cpSync("/bin/false", join(box.work, "pawl"));
  const PATH = `:.:${join(box.work, "shims")}`;
  const { code, stderr } = await box.run(FINDER, ["--version"], { env: { PATH } });
  assert.equal(code, 127);
  assert.match(stderr, /run `pawl install claude-code` once/);
  assert.equal(await programBehind(box, { PATH: `${PATH}:${join(ROOT, "dist")}` }), realpathSync(built("pawl")));
});
