// One table of scenarios, through every real harness. A run takes seconds, so each is used for as much as it can show,
// and the scenarios of one harness build on each other.

import assert from "node:assert/strict";
import { readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { installAgent, lastResult } from "./support/agents.mjs";
import { ENDLESS_CHARS, endless, reasoning, startModel, text } from "./support/model.mjs";
import { jsonLines, sandbox } from "./support/sandbox.mjs";
import { addReport, CORRECTION, ERROR, FAILING, FIXED, failThenFix, holdsLoop, NOTE, occurrences, TASK } from "./support/scenes.mjs";

/** The number of calls after which the scripted model gives up. */
const PATIENCE = 12;

// `teacher` is where the pitfall is first met. A model that insists on one call has it run `runs` times, is asked `requests`
// times in all, and the harness then exits with `code`. Gemini CLI and Qwen Code step in at the fifth call, so pawl acts earlier.
// In Copilot CLI a denial cannot end the turn, so pawl goes on denying until the model gives up.
const HARNESSES = {
  "claude-code": { teacher: "copilot", runs: 5, requests: 9, code: 0 },
  codex: { teacher: "opencode-1", runs: 5, requests: 9, code: 0 },
  pi: { teacher: "gemini-cli", runs: 5, requests: 9, code: 1 },
  dsh: { teacher: "opencode-2", runs: 5, requests: 9, code: 1 },
  "opencode-1": { teacher: "qwen-code", runs: 5, requests: 9, code: 1 },
  "opencode-2": { teacher: "claude-code", runs: 5, requests: 9, code: 1 },
  "gemini-cli": { teacher: "codex", runs: 3, requests: 6, code: 0 },
  "qwen-code": { teacher: "pi", runs: 3, requests: 5, code: 1 },
  copilot: { teacher: "dsh", runs: 5, requests: PATIENCE + 1, code: 0 },
};

const PREFERENCE = "always name branches after lighthouses";
const SKILL = "pawl-evolve";
const STUCK = "echo ran >> tries; cat missing.ini";

const json = async (box, ...args) => jsonLines(await box.pawl(...args, "--json"));
const turns = async (box) => jsonLines(await box.pawl("export")).filter(({ type }) => type === "turn");
const timesRun = (box) => occurrences(readFileSync(join(box.work, "tries"), "utf8"), "ran");

/** Runs `action` while these parts of pawl's home are gone. */
async function without(box, names, action) {
  const places = (name) => [join(box.pawlHome, name), join(box.root, `moved-${name}`)];
  for (const name of names) renameSync(...places(name));
  try {
    await action();
  } finally {
    for (const name of names) renameSync(...places(name).reverse());
  }
}

async function assertWorks({ model, agent }, replies = [], options = {}) {
  model.queue(...replies, [agent.shell(FIXED)], [text("It is written.")]);
  const { code, shown, requests } = await agent.ask("Write it once more", options);
  assert.deepEqual([code, requests.length], [0, replies.length + 2], shown);
  assert.match(lastResult(requests.at(-1)), /report written/);
  assert.match(shown, /It is written\./);
  return requests;
}

const SCENARIOS = {
  async "what another harness learned arrives as a preference and a hint, with the tools and skills"({ box, agent, teacher }) {
    await teacher.session(`${TASK}. From now on, ${PREFERENCE}.`, failThenFix(teacher));
    const calls = [
      agent.shell(FAILING),
      agent.shell(FIXED),
      agent.tool("search", { query: "quarterly ledger" }),
      agent.tool("remember", { text: NOTE }),
    ];
    const { requests } = await agent.session("See whether anything is broken", [...calls.map((call) => [call]), [text("Nothing is.")]]);

    assert.deepEqual(
      [PREFERENCE, "LEDGER_REGION"].map((part) => occurrences(requests[0].raw, part)),
      [1, 0],
    );
    assert.ok(requests[0].raw.includes(SKILL));
    assert.match(requests[1].raw, /This error was met before.*LEDGER_REGION=north/);
    assert.match(lastResult(requests[3]), /quoted history.*accounts team/);
    const notes = (await json(box, "memory", "list")).filter(({ origin }) => origin === "agent");
    assert.deepEqual(
      notes.map(({ harness }) => harness),
      [agent.harness],
    );
  },

  async "the next session is told of the pitfall and of like work, and its denied loop ends"({ box, model, agent, expected }) {
    const first = model.requests.length;
    model.answerWith((_, index) => [index < first + PATIENCE ? agent.shell(STUCK) : text("I give up.")]);
    const { code, shown, requests } = await agent.ask(`${TASK} in the south`, { guarded: true }).finally(() => model.answerWith());

    assert.match(requests[0].raw, new RegExp(`From earlier sessions\\..*${ERROR}`));
    assert.match(requests[0].raw, /From earlier tasks in this project/);
    assert.deepEqual({ runs: timesRun(box), requests: requests.length, code }, expected, shown);
    const firstWith = (words) => requests.findIndex(({ raw }) => raw.includes(words));
    assert.deepEqual([firstWith("Repeating it will not help"), firstWith("This call was not run")], [3, expected.runs + 1]);
    const journal = await json(box, "journal");
    assert.deepEqual(
      journal.map(({ action, harness }) => [action, harness]),
      [["denied", agent.harness]],
    );
  },

  async "that session goes on afresh, and a loop in its stream is cut"({ box, agent, expected }) {
    const replies = [[endless("reasoning")], [reasoning("One more try."), agent.shell(STUCK)], [text("It is missing.")]];
    const { requests, shown } = await agent.session("Look for the settings once more", replies, { resume: true, guarded: true });

    const [looped, retried, last] = requests;
    assert.ok(looped.raw.includes("in the south"), "the earlier prompt is still there");
    assert.ok(looped.hungUp && looped.sentChars < ENDLESS_CHARS);
    assert.deepEqual([retried.raw.includes(CORRECTION), holdsLoop(retried), holdsLoop(last)], [true, false, false]);
    assert.equal(occurrences(last.raw, PREFERENCE), 1);
    assert.match(shown, /It is missing\./);
    assert.equal(timesRun(box), expected.runs + 1);
    const [cut] = await json(box, "journal");
    assert.deepEqual([cut.action, cut.channel, cut.harness], ["retried", "reasoning", agent.harness]);
  },

  async "a turn that was seen live and is then read from the log counts once"({ box, agent, teacher }) {
    const outline = async () => (await turns(box)).map(({ id, outcome }) => [id, outcome.calls, outcome.failed]).sort();
    const live = await outline();
    assert.deepEqual(
      live.map(([id]) => id.split(":")[0]),
      [teacher.harness, ...Array(3).fill(agent.harness)].sort(),
    );
    assert.equal((await json(box, "learn", "--all")).length, live.length);
    assert.deepEqual(await outline(), live);
    assert.doesNotMatch(await box.pawl("export"), /pawl id=|quoted history/);
  },

  async "pawl doctor finds the installation whole and in use"({ agent }) {
    const findings = (await agent.doctor()).filter(({ check }) => check.split(".")[0] === agent.harness && check !== "codex.trust");
    assert.deepEqual(
      findings.filter(({ status }) => status !== "ok"),
      [],
    );
    const parts = ["", ".activity", ".streams", ...(agent.hasHooks ? [".mcp"] : [])];
    assert.deepEqual(new Set(findings.map(({ check }) => check)), new Set(parts.map((part) => agent.harness + part)));
  },

  async "with pawl's program deleted the agent works, and pawl doctor says what is missing"(scene) {
    const { box, agent } = scene;
    await without(box, [agent.hasHooks ? "bin" : "plugin"], async () => {
      await assertWorks(scene);
      const isFaulted = (await agent.doctor()).some(({ check, status }) => check === agent.harness && status !== "ok");
      assert.equal(isFaulted, agent.harness !== "dsh", "only DSH has a copy of its own");
    });
  },

  async "with a broken store the agent works, and a loop is still cut"(scene) {
    const { box } = scene;
    const [store, rubbish] = [join(box.pawlHome, "store.sqlite"), "not SQLite ".repeat(500)];
    await without(box, ["store.sqlite"], async () => {
      writeFileSync(store, rubbish);
      const [, retried] = await assertWorks(scene, [[endless("reasoning")]], { guarded: true });
      assert.ok(retried.raw.includes(CORRECTION));
      assert.match(box.faults().join(), /not a database/);
      assert.equal(readFileSync(store, "utf8"), rubbish);
    });
  },

  async "once it is uninstalled, nothing of pawl's reaches the model and nothing is learned"(scene) {
    const { box, agent, teacher } = scene;
    for (const { pawl, harness } of [agent, teacher]) await pawl("uninstall", harness, "--yes");
    const before = await turns(box);
    const [{ raw }] = await assertWorks(scene);
    assert.doesNotMatch(raw, new RegExp(`${PREFERENCE}|${SKILL}|pawl id=|pawl.search|mcp__pawl`));
    assert.deepEqual(await turns(box), before);
  },
};

describe("scenarios", { concurrency: 2 }, () => {
  for (const [name, { teacher: other, ...expected }] of Object.entries(HARNESSES)) {
    test(`${name}, after ${other}`, { concurrency: 1 }, async (t) => {
      const box = sandbox(t);
      const model = await startModel(t);
      addReport(box);
      const [teacher, agent] = [await installAgent(other, box, model), await installAgent(name, box, model)];
      for (const [title, scenario] of Object.entries(SCENARIOS))
        await t.test(title, () => scenario({ box, model, teacher, agent, expected }));
    });
  }
});
