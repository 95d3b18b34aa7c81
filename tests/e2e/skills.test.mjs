// A skill's whole life in the four real harnesses, over one library.

import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { NO_TMP } from "./support/agents.mjs";
import { claudeCode, codex } from "./support/harnesses.mjs";
import { call, startModel, text } from "./support/model.mjs";
import { install } from "./support/package.mjs";
import { built, eventually, jsonLines, sandbox } from "./support/sandbox.mjs";
import { FIXED, TASK } from "./support/scenes.mjs";

const REVIEW = "pawl-evolve";
const CLAUDE_FLAGS = ["-p", "--permission-mode", "dontAsk", "--allowedTools", "Bash,Skill", "--"];
const CODEX_FLAGS = ["exec", "--skip-git-repo-check", "--dangerously-bypass-hook-trust", "-s", "workspace-write"];

const steps = (name) => `The steps of ${name}: run`;
const draft = (name) => `---\nname: ${name}\ndescription: "Use when: the ledger report is due"\n---\n\n${steps(name)} \`${FIXED}\`.\n`;
const skillFile = (box, name) => join(box.home, ".agents/skills", name, "SKILL.md");
const skills = async (box, command) => jsonLines(await box.pawl("skills", command, "--json"));
const find = async (box, name) => (await skills(box, "list")).find((skill) => skill.name === name);

async function withHooks(box, name, harness) {
  await box.succeed(built("pawl"), ["install", name, "--yes"], { env: harness.env });
  return harness;
}

/** Replies that meet an error of this harness's own and get past it, since a fix that has been drafted is not sent again. */
function failThenFix(box, { harness, shell }) {
  const [script, variable] = [`${harness}.sh`, `${harness.toUpperCase()}_REGION`];
  box.write(script, `[ -n "$${variable}" ] || { echo "LedgerError: the variable ${variable} is not set" >&2; exit 3; }\n`);
  return [[shell(`sh ${script}`)], [shell(`${variable}=north sh ${script}`)], [text("The report is written.")]];
}

/** `pawl skills`, as the review skill tells the agent to run it. */
const reviewCommand = (box) => `${readFileSync(skillFile(box, REVIEW), "utf8").match(/Run pawl as `(.+?)`/)[1]} skills`;

test("a skill is drafted, reviewed, used and archived in each harness", async (t) => {
  const box = sandbox(t);
  const nextDraft = box.write(join(box.root, "draft.md"), "");
  const model = await startModel(t, [], { side: () => [text(readFileSync(nextDraft, "utf8"))] });
  const claude = await withHooks(box, "claude-code", claudeCode(box, model.url));
  const codexCli = await withHooks(box, "codex", codex(box, model.url));
  const writable = [box.pawlHome, join(box.home, ".agents/skills"), join(box.home, ".claude/skills")].flatMap((folder) => [
    "--add-dir",
    folder,
  ]);
  const agents = Object.entries({
    pi: { ...(await install("pi", box, model.url)), load: (name) => call("read", { path: skillFile(box, name) }) },
    dsh: { ...(await install("dsh", box, model.url)), load: (name) => call("skill", { name }) },
    claude: { ...claude, hasHooks: true, ask: (task) => claude.run([...CLAUDE_FLAGS, task]), load: (skill) => call("Skill", { skill }) },
    codex: {
      ...codexCli,
      hasHooks: true,
      ask: (task) => codexCli.run([...CODEX_FLAGS, ...NO_TMP, ...writable, task]),
      load: (name) => codexCli.shell(`cat ${skillFile(box, name)}`),
    },
  }).map(([harness, agent]) => ({ ...agent, harness, skill: `report-from-${harness}` }));

  /** Runs a new session, and gives the text of each model request. */
  async function session(agent, task, ...replies) {
    const first = model.requests.length;
    model.queue(...replies);
    const { code, stdout, stderr } = await agent.ask(task);
    assert.equal(code, 0, stdout + stderr);
    return model.requests.slice(first).map((request) => request.raw);
  }
  const done = [text("Done.")];

  for (const agent of agents) {
    await t.test(`${agent.harness} drafts a candidate, which the model first sees in a review`, async () => {
      box.write(nextDraft, draft(agent.skill));
      // pi and DSH draft with the session's own model.
      if (agent.hasHooks) await box.pawl("backend", "command", `cat ${nextDraft}`);
      await session(agent, `${TASK} in ${agent.harness}`, ...failThenFix(box, agent));
      assert.equal((await eventually("the candidate", () => find(box, agent.skill))).state, "candidate");

      const run = (words) => [agent.shell(`${reviewCommand(box)} ${words}`)];
      const commands = ["list", `enable ${agent.skill} --global --dry-run`, `enable ${agent.skill} --global --yes`, "finish --yes"];
      const [first, loaded, listed, previewed, , finished] = await session(
        agent,
        "evolve",
        [agent.load(REVIEW)],
        ...commands.map(run),
        done,
      );
      assert.ok(first.includes(REVIEW) && !loaded.includes(agent.skill));
      assert.match(loaded, /Every change needs the user's answer/);
      assert.ok(listed.includes(agent.skill) && previewed.includes(`+${steps(agent.skill)}`));
      assert.ok(finished.includes(`Review: enabled ${agent.skill}`), finished.slice(-3000));
      assert.deepEqual(await skills(box, "pending"), []);
    });
  }

  for (const [at, agent] of agents.entries()) {
    const { skill } = agents.at(at - 1);
    await t.test(`${agent.harness} lists every harness's skill, and its use of ${skill} is counted`, async () => {
      const [first, loaded] = await session(agent, "Do the usual", [agent.load(skill)], done);
      for (const other of agents) assert.ok(first.includes(other.skill), other.skill);
      assert.ok(loaded.includes(steps(skill)));
      assert.equal((await find(box, skill)).uses, 1);
    });
  }

  for (const { skill } of agents) await box.pawl("skills", "archive", skill, "--yes");
  for (const agent of agents) {
    await t.test(`${agent.harness} lists no archived skill`, async () => {
      const [first] = await session(agent, "Say hello", done);
      assert.ok(first.includes(REVIEW) && !first.includes("report-from-"));
    });
  }
  assert.deepEqual(box.faults(), []);
});

test("in Codex's sandbox a review can look and preview, and a change takes the user's approval", async (t) => {
  const box = sandbox(t);
  const model = await startModel(t);
  const harness = await withHooks(box, "codex", codex(box, model.url));
  box.write(join(box.pawlHome, "library/candidates/report/SKILL.md"), draft("report"));
  const run = (words, more) => [call("exec_command", { cmd: `${reviewCommand(box)} ${words}`, ...more })];
  const escalated = { sandbox_permissions: "require_escalated", justification: "Enable the skill?" };
  model.queue(run("list"), run("enable report --dry-run"), run("enable report --yes"), run("enable report --yes", escalated), [
    text("Done."),
  ]);

  // The protocol of Codex's own front ends, in which this test plays the user.
  const server = harness.start([...NO_TMP, "app-server"]);
  const send = (message) => server.child.stdin.write(`${JSON.stringify(message)}\n`);
  const messages = () => jsonLines(server.stdout.slice(0, server.stdout.lastIndexOf("\n") + 1));
  const receive = (what, isIt) => eventually(what, () => messages().find(isIt));
  send({ id: "hello", method: "initialize", params: { clientInfo: { name: "test", version: "1" } } });
  send({ method: "initialized" });
  send({ id: "thread", method: "thread/start", params: { cwd: box.work, sandbox: "workspace-write", approvalPolicy: "on-request" } });
  const { thread } = (await receive("a thread", ({ id }) => id === "thread")).result;
  send({ id: "turn", method: "turn/start", params: { threadId: thread.id, input: [{ type: "text", text: "evolve" }] } });

  const question = await receive("a question", ({ method }) => method === "item/commandExecution/requestApproval");
  const [listed, previewed, refused] = model.requests.slice(1).map(({ body }) => body.input.at(-1).output);
  assert.match(listed, /report +candidate/);
  assert.match(previewed, /Dry run/);
  assert.match(refused, /cannot change the library/);
  assert.ok(!existsSync(skillFile(box, "report")));
  send({ id: question.id, result: { decision: "accept" } });
  await receive("the turn's end", ({ method }) => method === "turn/completed");
  assert.equal(readFileSync(skillFile(box, "report"), "utf8"), draft("report"));
  server.child.stdin.end();
  await server.done;
});
