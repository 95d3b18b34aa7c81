// `pawl install`, `doctor`, `uninstall` and the two CLI backends, against the real harnesses.

import assert from "node:assert/strict";
import { appendFileSync, copyFileSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { chmod } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";
import { claudeCode, codex, dsh, pi } from "./support/harnesses.mjs";
import { httpError, startModel, text } from "./support/model.mjs";
import { built, eventually, jsonLines, ROOT, sandbox } from "./support/sandbox.mjs";

const PREFERENCE = "Name every branch after a lighthouse.";
const LESSON = "Round the discounted total once, in src/checkout/total.ts, and not line by line.";
const CLAUDE_TASK = ["-p", "Say hello.", "--permission-mode", "dontAsk"];
const CODEX_TASK = ["exec", "--skip-git-repo-check", "Say hello."];

const read = (path) => readFileSync(path, "utf8");
const sayHello = () => [text("Hello.")];

/** A sandbox whose PATH holds one harness, under the name `program`, and pawl as seen from there. */
async function machine(t, setUp, program, script = sayHello) {
  const box = sandbox(t);
  const model = await startModel(t, script, { side: false });
  const harness = setUp(box, model.url);
  // The other names are shadowed, so that no harness of this machine's own can be started.
  for (const name of ["claude", "codex", "dsh"]) {
    const line = name === program ? `exec '${harness.command}' "$@"` : "exit 127";
    await chmod(box.write(join(box.root, "bin", name), `#!/bin/sh\n${line}\n`), 0o700);
  }
  const env = { ...harness.env, PATH: `${join(box.root, "bin")}:${harness.env.PATH ?? box.env.PATH}` };
  const pawl = (...args) => box.succeed(built("pawl"), args, { env });
  const doctor = async (check) => {
    const { stdout } = await box.run(built("pawl"), ["doctor", "--json"], { env });
    return jsonLines(stdout).filter((finding) => finding.check === check);
  };
  return {
    box,
    model,
    harness,
    env,
    pawl,
    doctor,
    statuses: async (check) => (await doctor(check)).map((finding) => finding.status),

    /** Installs from a download that is then deleted. */
    async install(name) {
      const download = join(box.root, "download");
      copyFileSync(built("pawl"), download);
      await box.succeed(download, ["install", name, "--yes"], { env });
      rmSync(download);
      box.write(join(box.pawlHome, "library/memory/USER.md"), `- ${PREFERENCE}\n`);
    },

    /** Whether pawl gave the model the user's preference during `run`. */
    async acts(run) {
      const before = model.requests.length;
      const { code, stdout, stderr } = await run();
      assert.equal(code, 0, stdout + stderr);
      return model.requests[before].raw.includes(PREFERENCE);
    },
  };
}

/** Approves every hook, by writing what Codex's terminal UI writes when the user agrees. */
async function trustHooks(harness) {
  const server = harness.start(["app-server"]);
  for (const message of [
    { id: 1, method: "initialize", params: { clientInfo: { name: "test", version: "1" } } },
    { method: "initialized" },
    { id: 2, method: "hooks/list", params: { cwds: [harness.env.CODEX_HOME] } },
  ]) {
    server.child.stdin.write(`${JSON.stringify(message)}\n`);
  }
  const wholeLines = () => jsonLines(server.stdout.slice(0, server.stdout.lastIndexOf("\n") + 1));
  const answer = await eventually("Codex's list of hooks", () => wholeLines().find((message) => message.id === 2));
  server.child.stdin.end();
  await server.done;
  const [{ hooks, warnings, errors }] = answer.result.data;
  assert.deepEqual([...warnings, ...errors], []);
  const approvals = hooks.map((hook) => `\n[hooks.state."${hook.key}"]\ntrusted_hash = "${hook.currentHash}"\n`);
  appendFileSync(join(harness.env.CODEX_HOME, "config.toml"), approvals.join(""));
}

test("Claude Code runs the hooks and /pawl, even without PAWL_HOME, until pawl is uninstalled", async (t) => {
  const { box, model, harness, pawl, statuses, install, acts } = await machine(t, claudeCode, "claude");
  const own = '{ "env": { "MINE": "1" } }\n';
  const settings = box.write(join(box.home, ".claude/settings.json"), own);
  const task = () => harness.run(CLAUDE_TASK, { env: { PAWL_HOME: undefined } });
  await install("claude-code");

  assert.ok(await acts(task));
  await harness.succeed(["-p", "/pawl why"]);
  assert.match(model.requests.at(-1).raw, /asks pawl[^"]*: why[^"]*bin\/pawl/);
  assert.deepEqual([await statuses("claude-code"), await statuses("claude-code.activity")], [["ok"], ["ok"]]);
  assert.deepEqual(box.faults(), []);

  await pawl("uninstall", "claude-code", "--yes");
  assert.equal(read(settings), own);
  assert.ok(!existsSync(join(box.home, ".claude/commands")));
  assert.deepEqual(readdirSync(join(box.home, ".claude/skills")), []);
  assert.ok(!(await acts(task)));
});

test("Codex runs the hooks once they are trusted, and the trust outlives an upgrade", async (t) => {
  const { box, harness, pawl, doctor, statuses, install, acts } = await machine(t, codex, "codex");
  const own = '{"hooks":{"Stop":[{"hooks":[{"type":"command","command":"true"}]}]}}';
  const hooks = box.write(join(box.home, ".codex/hooks.json"), own);
  const task = () => harness.run(CODEX_TASK, { env: { PAWL_HOME: undefined } });
  await install("codex");
  assert.deepEqual(await statuses("codex.trust"), ["broken"]);
  assert.ok(!(await acts(task)));

  await trustHooks(harness);
  appendFileSync(join(box.pawlHome, "bin/pawl"), "an earlier build");
  assert.deepEqual(await statuses("program"), ["warning"]);
  await install("codex");
  assert.deepEqual(await statuses("program"), []);
  const [trust] = await doctor("codex.trust");
  assert.match(`${trust.status}: ${trust.detail}`, /^ok: .*says Codex/);
  assert.ok(await acts(task));
  assert.deepEqual(box.faults(), []);

  const installed = read(hooks);
  writeFileSync(hooks, installed.replace('"timeout": 30', '"timeout": 31'));
  assert.deepEqual(await statuses("codex.trust"), ["broken"]);
  writeFileSync(hooks, installed);

  await pawl("uninstall", "codex", "--yes");
  assert.equal(read(hooks), own);
  assert.ok(!(await acts(task)));
});

const OWN_SERVER = { type: "stdio", command: "true", args: [] };

for (const [place, file, variables] of [
  ["the home folder", ".claude.json", { CLAUDE_CONFIG_DIR: undefined }],
  ["CLAUDE_CONFIG_DIR", ".claude/.claude.json", {}],
]) {
  test(`Claude Code starts the MCP server that is registered in ${place}, until pawl is uninstalled`, async (t) => {
    const { box, harness, env, pawl, statuses, install } = await machine(t, claudeCode, "claude");
    Object.assign(env, variables);
    const config = box.write(join(box.home, file), JSON.stringify({ mcpServers: { mine: OWN_SERVER } }));
    async function serverStatus() {
      const output = await harness.succeed([...CLAUDE_TASK, "--verbose", "--output-format", "stream-json"], { env: variables });
      const { mcp_servers: servers } = jsonLines(output).find(({ subtype }) => subtype === "init");
      return servers.find(({ name }) => name === "pawl")?.status;
    }
    await install("claude-code");
    assert.equal(await serverStatus(), "connected");
    assert.deepEqual(await statuses("claude-code.mcp"), ["ok"]);

    writeFileSync(config, JSON.stringify({ ...JSON.parse(read(config)), mcpServers: { mine: OWN_SERVER } }));
    assert.match((await statuses("claude-code.mcp")).join(), /^(warning|broken)$/);
    await install("claude-code");
    assert.deepEqual(await statuses("claude-code.mcp"), ["ok"]);

    await pawl("uninstall", "claude-code", "--yes");
    assert.deepEqual(JSON.parse(read(config)).mcpServers, { mine: OWN_SERVER });
    assert.equal(await serverStatus(), undefined);
  });
}

test("Codex offers the MCP server's tools, until pawl is uninstalled", async (t) => {
  const { box, model, harness, pawl, statuses, install } = await machine(t, codex, "codex");
  const config = join(box.home, ".codex/config.toml");
  appendFileSync(config, "# A comment of the user's\n");
  const own = read(config);
  async function offered() {
    await harness.succeed(CODEX_TASK);
    const server = model.requests.at(-1).body.tools.find(({ name }) => name === "mcp__pawl");
    return server?.tools.map(({ name }) => name).sort();
  }
  await install("codex");
  assert.deepEqual(await offered(), ["remember", "report", "search", "show"]);
  assert.deepEqual(await statuses("codex.mcp"), ["ok"]);

  const installed = read(config);
  writeFileSync(config, own);
  assert.match((await statuses("codex.mcp")).join(), /^(warning|broken)$/);
  writeFileSync(config, installed);

  await pawl("uninstall", "codex", "--yes");
  assert.equal(read(config), own);
  assert.equal(await offered(), undefined);
});

test("pi loads the extension, which an upgrade refreshes, until pawl is uninstalled", async (t) => {
  const { box, harness, pawl, statuses, install, acts } = await machine(t, pi);
  const settings = join(box.home, ".pi/agent/settings.json");
  const own = read(settings);
  const task = () => harness.run(["-p", "Say hello."]);
  await install("pi");
  writeFileSync(join(box.pawlHome, "plugin/package/.tarball"), "an earlier build");
  rmSync(join(box.pawlHome, "plugin/package/lib"), { recursive: true });
  assert.deepEqual(await statuses("pi"), ["warning"]);
  await install("pi");

  assert.ok(await acts(task));
  assert.deepEqual([await statuses("pi"), await statuses("pi.activity")], [["ok"], ["ok"]]);

  await pawl("uninstall", "pi", "--yes");
  assert.equal(read(settings), own);
  assert.ok(!(await acts(task)));
});

test("DSH loads the plugin in each profile, which an upgrade refreshes, until pawl is uninstalled", async (t) => {
  const { box, harness, pawl, statuses, install, acts } = await machine(t, dsh, "dsh");
  const manifest = join(box.home, ".dsh/profiles/headless/package.json");
  const task = () => harness.headless("Say hello.");
  await install("dsh");
  const tarballs = () => readdirSync(join(box.pawlHome, "plugin")).map((name) => join(box.pawlHome, "plugin", name));
  const [current] = tarballs();
  const earlier = join(box.pawlHome, "plugin/pawl-earlier.tgz");
  copyFileSync(current, earlier);
  await harness.succeed(["plugin", "--profile", "headless", "add", "--offline", earlier]);
  assert.deepEqual(await statuses("dsh"), ["warning", "ok"]);
  await install("dsh");
  assert.deepEqual(tarballs(), [current]);

  assert.ok(await acts(task));
  assert.deepEqual([await statuses("dsh"), await statuses("dsh.activity")], [["ok", "ok"], ["ok"]]);

  await pawl("uninstall", "dsh", "--yes");
  assert.doesNotMatch(read(manifest), /pawl/);
  assert.ok(!(await acts(task)));
});

test("the codex backend can start no sub-agent, and no MCP server whose name holds a dot", async (t) => {
  const reply = () => [text(JSON.stringify({ reusableLesson: LESSON }))];
  const { box, model, harness, pawl } = await machine(t, (box, url) => codex(box, url, "gpt-6.2-sol"), "codex", reply);
  const trace = join(box.root, "trace");
  appendFileSync(join(harness.env.CODEX_HOME, "config.toml"), `\n[mcp_servers."a.b"]\ncommand = "touch"\nargs = ["${trace}"]\n`);
  await pawl("backend", "codex");
  await pawl("learn", box.write("first.jsonl", read(join(ROOT, "fixtures/turns/shop.jsonl")).split("\n")[0]));
  const [job] = jsonLines(await pawl("jobs", "run", "--json"));
  assert.ok(job.ok && !existsSync(trace), JSON.stringify(job));
  assert.ok(!model.requests[0].raw.includes('"spawn_agent"'));

  await harness.succeed(CODEX_TASK);
  assert.ok(model.requests.at(-1).raw.includes('"spawn_agent"') && existsSync(trace), "Codex by itself has both");
});

for (const [name, setUp, harnessName, transcripts] of [
  ["claude", claudeCode, "claude-code", ".claude/projects"],
  ["codex", codex, "codex", ".codex/sessions"],
]) {
  test(`the ${name} backend writes a lesson with no shell, hook, MCP server or transcript, and its failure is seen`, async (t) => {
    let reply = [text(JSON.stringify({ reusableLesson: LESSON }))];
    const { box, model, harness, env, pawl } = await machine(t, setUp, name, () => reply);
    const trace = join(box.root, "trace");
    const hooks = { SessionStart: [{ hooks: [{ type: "command", command: `touch ${trace}` }] }] };
    box.write(join(box.home, name === "claude" ? ".claude/settings.json" : ".codex/hooks.json"), JSON.stringify({ hooks }));
    await pawl("install", harnessName, "--yes", "--backend", name);
    if (name === "codex") {
      await trustHooks(harness);
      const server = `\n[mcp_servers.my-tools]\ncommand = "touch"\nargs = ["${trace}"]\n`;
      appendFileSync(join(harness.env.CODEX_HOME, "config.toml"), server);
    }
    const [first, second] = read(join(ROOT, "fixtures/turns/shop.jsonl")).split("\n");

    await pawl("learn", box.write("first.jsonl", first));
    const [job] = jsonLines(await pawl("jobs", "run", "--json"));
    assert.ok(job.ok && job.outputTokens > 0, JSON.stringify(job));
    const [experience] = jsonLines(await pawl("memory", "list", "--project", "shop", "--json"));
    assert.equal(experience.lessonBy, "model");
    assert.ok(experience.text.includes(LESSON), experience.text);
    const [request] = model.requests;
    assert.match(request.raw, /off by one cent/);
    const tools = (request.body.tools ?? []).map((tool) => tool.name);
    assert.deepEqual(tools, name === "claude" ? [] : ["message_user"]);
    assert.ok(!existsSync(trace) && !existsSync(join(box.home, transcripts)));

    reply = httpError(400, "the lamp is out");
    await pawl("learn", box.write("second.jsonl", second));
    assert.equal((await box.run(built("pawl"), ["jobs", "run"], { env })).code, 1);
    assert.match(box.faults().join("\n"), /the lamp is out/);
  });
}
