// A tour of the component's features, built from the fixtures. Its clock is a counter, so every host does the same.

import assert from "node:assert/strict";
import { LOOP_UNIT } from "./model.mjs";
import { deltasOf, fixtures, readLines } from "./recordings.mjs";

const project = { name: "shop" };
const SKILL = '---\nname: regenerate-prices\ndescription: "Use when the prices module is missing."\n---\n\nRun `pnpm codegen`.\n';
const REPLY = JSON.stringify({ reusableLesson: "Round once, on the subtotal. 只在小计时取整。" });

async function watchStreams({ ask, attempt }) {
  const presets = ["default", "eager", "patient", "baseline"];
  for (const [index, { channel, text }] of fixtures("streams/*.jsonl").flatMap(readLines).entries())
    await ask("scan", { channel, deltas: deltasOf(text, 300), settings: { "guard.preset": presets[index % presets.length] } });
  await ask("scan", { channel: "text", deltas: deltasOf("half \ud83d of a pair, \udc00 a NUL \0 and 🎉 ".repeat(300), 301) });
  assert.equal((await attempt("scan", { channel: "text", deltas: [], settings: { "guard.preset": "hasty" } })).err.kind, "invalid");
}

async function learnAndRecall({ ask }, turns) {
  for (const turn of turns) await ask("learn", { ...turn, details: { jobs: true } });
  for (const { task, steps } of turns) {
    await ask("recall", { project, text: task, limit: 5, budget: 4000, floor: false });
    for (const { output } of steps.filter(({ ok }) => !ok)) await ask("recall", { project, text: output, cue: "error" });
  }
}

async function liveSessions({ ask }, turns) {
  const effects = [];
  await ask("command", { op: "preferences.add", text: "Always answer in British English" });
  async function session(name, turns) {
    const caller = { harness: "tour", session: name, project, model: "deepseek-chat", jobs: true };
    const tell = async (type, fields) => effects.push(...(await ask("handle", { ...caller, type, ...fields })));
    await tell("start");
    for (const { id, task, steps, final, end } of turns) {
      await tell("prompt", { turn: `${name}:${id}`, text: task });
      await ask("plan", { ...caller, effort: "high", roles: ["user"] });
      for (const [index, { tool, input, ok, output }] of steps.entries()) {
        await tell("step", { reasoning: `Step ${index} is to run ${input}` });
        await tell("tool-call", { id: `${index}`, tool, input });
        await tell("tool-result", { id: `${index}`, tool, input, ok, output });
      }
      await tell("turn-end", { answer: final, end });
    }
    return tell;
  }

  const tell = await session("work", turns.slice(0, 4));
  const verdict = await ask("scan", { channel: "reasoning", deltas: [LOOP_UNIT.repeat(200)] });
  for (const attempt of [0, 9]) await tell("cut", { verdict, attempt });
  await tell("feedback", { rating: "negative", text: "No, that is wrong" });
  await tell("compaction");
  await tell("switch", { on: false });
  await tell("end");
  const stuck = Array(12).fill({
    tool: "bash",
    input: "pnpm build",
    ok: false,
    output: "Error: token=ghp_0123456789abcdefghijABCDEFGHIJ012345",
  });
  await session("stuck", [{ id: "build", task: "Build the shop", steps: stuck, final: "I give up.", end: "error" }]);
  const kinds = new Set(effects.map(({ type, slot }) => slot ?? type));
  for (const kind of ["profile", "recall", "hint", "reminder", "deny", "retry", "stop", "notify", "work"]) assert.ok(kinds.has(kind), kind);
}

async function doJobs({ ask }) {
  await ask("command", { op: "library.sync", files: { "memory/LESSONS.md": "# Lessons\n" } });
  const kinds = new Set();
  async function drain() {
    for (;;) {
      const job = await ask("next-job", { model: true, files: true });
      if (!job) return;
      kinds.add(job.type);
      await ask("complete-job", { id: job.id, text: job.purpose === "draft" ? "SKIP: nothing to keep" : REPLY, outputTokens: 7 });
    }
  }
  await drain();
  for (const command of [{ op: "skills.draft", text: SKILL }, { op: "skills.enable", name: "regenerate-prices" }, { op: "skills.undo" }]) {
    await ask("command", command);
    await drain();
  }
  assert.deepEqual([...kinds].sort(), ["files", "model"]);
}

async function useConsole({ ask, attempt }) {
  const lists = ["journal.list", "settings.list", "memory.list", "preferences.list", "facts.list", "projects.list", "jobs.list"];
  for (const op of ["status", "stats", "journal.stats", "skills.list", "skills.health", "skills.log", ...lists])
    await ask("query", { op, project });
  for (const { calls } of fixtures("calls/*.jsonl").flatMap(readLines)) {
    const steps = calls.map(({ name, args, ok, result }) => ({ tool: name, input: JSON.stringify(args), ok, output: result }));
    await ask("query", { op: "calls.scan", steps });
  }
  const items = [];
  for (let page = { next: undefined }; page.next !== null; items.push(...page.items))
    page = await ask("query", { op: "export", cursor: page.next });
  const idOf = (type) => items.find((item) => item.type === type).id;
  const commands = [
    { op: "settings.set", values: { "memory.recall.limit": 5 } },
    { op: "memory.add", text: "结账前先运行 pnpm codegen" },
    { op: "memory.edit", id: idOf("experience"), pinned: true, rating: "positive" },
    { op: "journal.wrong", id: idOf("journal") },
    { op: "memory.forget", ids: [idOf("experience")] },
    { op: "import", items },
    { op: "projects.rename", name: "The shop" },
    { op: "memory.collect" },
    { op: "store.repair" },
  ];
  for (const command of commands) while ((await ask("command", { project, ...command })).more);
  assert.deepEqual((await ask("query", { op: "store.check", project })).problems, []);
  assert.equal((await attempt("query", { op: "memory.show", id: "0".repeat(12) })).err.kind, "not-found");
  assert.equal((await attempt("command", { op: "nonsense" })).err.kind, "invalid");
}

/** Takes a host of `hosts.mjs` on the tour, and returns all its answers. */
export async function tour(host) {
  const answers = [];
  async function attempt(action, input) {
    answers.push(await host.attempt(action, input, Date.UTC(2026, 0, 1) + answers.length * 60_000));
    return answers.at(-1);
  }
  async function ask(action, input) {
    const { ok, err } = await attempt(action, input);
    assert.equal(err, undefined);
    return ok;
  }
  const turns = fixtures("turns/*.jsonl").flatMap(readLines);
  for (const stage of [watchStreams, learnAndRecall, liveSessions, doJobs, useConsole]) await stage({ ask, attempt }, turns);
  return answers;
}
