// What belongs to one repository, what is shared with its team, and what the user is told, in four real harnesses.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { installAgent } from "./support/agents.mjs";
import { changes, git, makeRepository } from "./support/git.mjs";
import { startModel, text } from "./support/model.mjs";
import { eventually, jsonLines, sandbox } from "./support/sandbox.mjs";
import { addReport, ERROR, FIXED, failThenFix, injected, occurrences, TASK } from "./support/scenes.mjs";

const HARNESSES = ["claude-code", "codex", "pi", "dsh"];
const SKILL = "quarterly-ledger";
const DRAFT = `---\nname: ${SKILL}\ndescription: "Use when the ledger report is due"\n---\n\nRun \`${FIXED}\`.\n`;

/** A repository with the report's script, and pawl in each of `names`. */
async function setUp(t, names) {
  const box = sandbox(t);
  const model = await startModel(t);
  box.write(join(box.pawlHome, "backend.json"), JSON.stringify({ kind: "none" }));
  addReport(box);
  await makeRepository(box);
  const agents = [];
  for (const name of names) agents.push(await installAgent(name, box, model));
  return { box, agents };
}

test("a skill is offered only in the repository that it came from, until it is made global", async (t) => {
  const { box, agents } = await setUp(t, HARNESSES);
  const other = await makeRepository(box, join(box.root, "other"));
  await agents[0].session(TASK, failThenFix(agents[0]));
  const [window] = jsonLines(await box.pawl("skills", "pending", "--json"));
  await box.pawl("skills", "draft", "--window", window.id, box.write(join(box.root, "draft.md"), DRAFT), "--yes");

  async function offeredIn(folder, among = agents) {
    const names = [];
    for (const { name, session } of among) {
      const { requests } = await session("Say hello", [[text("Hello.")]], { cwd: folder });
      if (requests[0].raw.includes(SKILL)) names.push(name);
    }
    return names;
  }
  await box.pawl("skills", "enable", SKILL, "--yes");
  assert.deepEqual([await offeredIn(box.work), await offeredIn(other)], [HARNESSES, []]);
  assert.deepEqual([await changes(box), await changes(box, other)], ["", ""]);

  for (const agent of agents.filter(({ name }) => ["claude-code", "pi"].includes(name))) {
    const workTree = join(box.root, `beside-${agent.name}`);
    await git(box, box.work, "worktree", "add", workTree);
    await eventually(`the skill in a new work tree of ${agent.name}`, async () => (await offeredIn(workTree, [agent])).length > 0);
    assert.equal(await changes(box, workTree), "");
  }

  await box.pawl("skills", "enable", SKILL, "--global", "--yes");
  assert.deepEqual([await offeredIn(box.work), await offeredIn(other)], [HARNESSES, HARNESSES]);
  assert.equal(await git(box, box.work, "status", "--porcelain", "--ignored"), "");
  assert.ok(!readFileSync(join(box.work, ".git/info/exclude"), "utf8").includes(SKILL));
});

test("a session gets each shared line once, from AGENTS.md", async (t) => {
  const { box, agents } = await setUp(t, HARNESSES);
  const [teacher] = agents;
  for (const task of [TASK, "Publish the audit figures"]) await teacher.session(task, failThenFix(teacher));
  await teacher.session("Remember: in this project, always name branches after lighthouses.");
  const parts = [ERROR, "lighthouses"];
  const firstRequest = async ({ session }) => (await session("Say hello")).requests[0].raw;
  const counts = (raw) => parts.map((part) => occurrences(raw, part));
  assert.deepEqual(counts(await firstRequest(teacher)), [1, 1], "pawl gives them until they are shared");

  await box.pawl("share", "--yes");
  assert.equal(await changes(box), "?? AGENTS.md\n");
  const shared = readFileSync(join(box.work, "AGENTS.md"), "utf8");
  assert.deepEqual(counts(shared), [1, 1]);
  assert.ok(!shared.includes(TASK) && !shared.includes(box.root), shared);
  for (const agent of agents) {
    const raw = await firstRequest(agent);
    assert.deepEqual(counts(raw), [1, 1], agent.name);
    assert.deepEqual(counts((raw.match(/<pawl id=.*?<\/pawl>/g) ?? []).join()), [0, 0], agent.name);
  }
});

// `codex exec` prints no message of a hook's.
for (const name of ["claude-code", "pi", "dsh"]) {
  test(`${name} tells the user, and not the model, what was recalled, unless \`notify\` is off`, async (t) => {
    const { box, agents } = await setUp(t, [name]);
    const [agent] = agents;
    await agent.session(TASK, failThenFix(agent));
    async function recall() {
      const { requests, shown } = await agent.session(`${TASK} in the south`, [[agent.shell("true")], [text("Done.")]]);
      assert.match(injected(requests[0]).join(), /From earlier tasks/);
      for (const { raw } of requests) assert.doesNotMatch(raw, /pawl recalled/);
      return shown;
    }
    assert.match(await recall(), /pawl recalled/);
    await box.pawl("config", "set", "notify", "false");
    assert.doesNotMatch(await recall(), /pawl recalled/);
  });
}
