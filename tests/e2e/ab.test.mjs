// `pawl ab` through real Claude Code. This tests the machinery: a scripted model proves no gain.

import assert from "node:assert/strict";
import { cpSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { SOLUTIONS } from "./support/ab-solutions.mjs";
import { launchBrowser } from "./support/browser.mjs";
import { claudeCode } from "./support/harnesses.mjs";
import { startModel, text } from "./support/model.mjs";
import { built, eventually, ROOT, sandbox } from "./support/sandbox.mjs";

const PROJECTS = ["bookshelf", "mailer", "price-list"];
const MARKUP = "<img src=x onerror=alert(1)><script>alert(2)</script>";

const TASKS = PROJECTS.flatMap((project) => {
  const { warmUp, graded } = JSON.parse(readFileSync(join(ROOT, "fixtures/ab", project, "tasks.json"), "utf8"));
  return [...warmUp, ...graded].map((task) => ({ ...task, ...SOLUTIONS[project].tasks[task.id], isWarmUp: warmUp.includes(task) }));
});

/** Knows nothing of the arms. It works a quirk out in a warm-up, and elsewhere only if its prompt holds the remedy. */
function answer(shell, { raw, body }) {
  const holds = (words) => raw.includes(JSON.stringify(words).slice(1, -1));
  const task = TASKS.find(({ prompt }) => body.messages[0].content.some?.((block) => block.text?.trim() === prompt));
  const commands = [...task.naive, ...(task.isWarmUp || holds(task.recovery[0]) ? task.recovery : [])];
  const next = commands[body.messages.filter(({ role }) => role === "assistant").length];
  return [next ? shell(next) : text("That is all that I can do.")];
}

test("what a warm-up taught reaches one arm only, and the user's store is left alone", async (t) => {
  const box = sandbox(t);
  for (const name of PROJECTS) cpSync(join(ROOT, "fixtures/ab", name), join(box.work, "tasks", name), { recursive: true });
  const model = await startModel(t, (request) => answer(claude.shell, request), { side: false });
  const claude = claudeCode(box, model.url);
  await box.succeed(built("pawl"), ["install", "claude-code", "--yes", "--backend", "none"], { env: claude.env });
  const agent = [claude.command, "-p", "--permission-mode", "dontAsk", "--allowedTools", "Bash", "--", "{prompt}"];
  const options = { env: claude.env, timeout: 600_000 };

  const report = JSON.parse(await box.succeed(built("pawl"), ["ab", "tasks", "--repeat", "1", "--json", "--", ...agent], options));
  assert.deepEqual(report.warnings, []);
  const { name, with: given, without, effect } = report.measures[0];
  assert.deepEqual({ name, given, without, effect }, { name: "passes", given: 1, without: 0, effect: "better" });
  assert.equal(report.runs.length, 3 + 6 * 2);
  for (const run of report.runs) assert.equal(run.interventions > 0, run.arm === "with", JSON.stringify(run));
  assert.equal(await box.pawl("memory", "list", "--json"), "");
});

/** An agent that logs each run, and hangs while the file `hold` exists and it has run three times. */
function scriptedTasks(box) {
  const graded = ["a", "b", "c"].map((id) => ({ id, prompt: `${id} ${MARKUP} $(touch x)`, check: ["cmp", "prompt", `{project}/${id}`] }));
  box.write("tasks/tasks.json", `\uFEFF${JSON.stringify({ graded }, null, 2).replaceAll("\n", "\r\n")}`);
  box.write("tasks/files/seed", "");
  for (const { id, prompt } of graded) box.write(`tasks/${id}`, prompt);
  const log = box.write("log", "");
  const script = `ls | grep -qvx seed && exit 1; cat >prompt; echo "$PAWL_OFF $$" >>${log}
    if [ -e ${box.work}/hold ] && [ "$(wc -l <${log})" = 3 ]; then exec sleep 600; fi`;
  const runs = () => readFileSync(log, "utf8").split("\n").filter(Boolean);
  return { args: (...flags) => ["ab", "tasks", ...flags, "--", "sh", "-c", script], runs };
}

test("an interrupted comparison goes on where it stopped, and its report shows text as text", async (t) => {
  const box = sandbox(t);
  const { args, runs } = scriptedTasks(box);
  box.write("hold", "");
  const first = box.start(built("pawl"), args("--repeat", "1"));
  await eventually("the third run", () => runs().length === 3);
  first.child.kill("SIGINT");
  assert.match((await first.done).stderr, /interrupted/);
  await eventually("the agent's end", () => !existsSync(`/proc/${runs()[2].split(" ")[1]}/cwd`));

  const output = await box.pawl(...args("--repeat", "2"));
  assert.equal(runs().length, 1 + 3 * 2 * 2);
  assert.equal(
    runs().reduce((arms, line) => arms + line[0], ""),
    "1000110011001",
  );
  assert.match(output, /100% with pawl and 100% without.*not enough data/);
  assert.match(output, /In 6 runs, the agent never called pawl/);
  assert.match((await box.run(built("pawl"), ["ab", "tasks", "--", "true"])).stderr, /another command/);

  const page = await (await launchBrowser(t)).newPage(t);
  await page.goto(pathToFileURL(join(box.work, "pawl-ab/report.html")).href);
  assert.equal(await page.locator("#tasks tr").count(), 1 + 3);
  assert.ok((await page.locator("#tasks").innerText()).includes(MARKUP));
  assert.equal(await page.locator("img, script, link").count(), 0);
});

test("a run that is out of time fails", async (t) => {
  const box = sandbox(t);
  box.write("tasks/tasks.json", JSON.stringify({ graded: [{ id: "a", prompt: "Wait.", check: ["true"] }] }));
  box.write("tasks/files/seed", "");
  const { runs } = JSON.parse(await box.pawl("ab", "tasks", "--repeat", "1", "--timeout", "1", "--json", "--", "sleep", "600"));
  assert.deepEqual(
    runs.map(({ passed, timedOut }) => [passed, timedOut]),
    [
      [false, true],
      [false, true],
    ],
  );
});

test("the command holds 20 graded tasks, which an idle agent fails", async (t) => {
  const { tasks, measures } = JSON.parse(await sandbox(t).pawl("ab", "--repeat", "1", "--json", "--", "true"));
  assert.deepEqual([tasks.length, measures[0].with, measures[0].effect], [20, 0, "none"]);
});

test("bad tasks are refused before anything runs", async (t) => {
  const box = sandbox(t);
  box.write("tasks/files/seed", "");
  const task = { id: "a", prompt: "Do it.", check: ["true"] };
  for (const [list, cause] of [
    ['{"graded": [', /tasks\.json: .*line 1/],
    [{ graded: [] }, /no graded task/],
    [{ graded: [{ ...task, id: "../a" }] }, /letters/],
    [{ graded: [task, { ...task, id: "A" }] }, /two tasks/],
    [{ graded: [{ ...task, check: [] }] }, /needs a prompt and a check/],
    [{ warmUp: [task], graded: [{ ...task, id: "b" }] }, /prompt of a warm-up/],
  ]) {
    box.write("tasks/tasks.json", typeof list === "string" ? list : JSON.stringify(list));
    const { code, stderr } = await box.run(built("pawl"), ["ab", "tasks", "--", "true"]);
    assert.equal(code, 2);
    assert.match(stderr, cause);
  }
  assert.ok(!existsSync(join(box.work, "pawl-ab")));
});
