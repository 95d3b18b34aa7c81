// Loops on the page: their notices, entries, filters, passes and false alarms.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { launchBrowser } from "./support/browser.mjs";
import { card, choose, click, confirm, importItems, openPage, see, settled, visit } from "./support/page.mjs";
import { built } from "./support/sandbox.mjs";

const browser = await launchBrowser({ after });
const open = (t, place, options) => openPage(t, browser, place, options);

const PROJECTS = { shop: "00000000000a", handbook: "00000000000b" };
const addProjects = (box) =>
  importItems(
    box,
    Object.entries(PROJECTS).map(([name, id]) => ({ type: "project", id, name })),
  );

const LETTERS = "bcdfghjkmn";
const idOf = (number) => [...String(number).padStart(6, "0")].map((digit) => LETTERS[digit]).join("");
const entry = (number, projectName, fields) => ({
  type: "journal",
  id: idOf(number),
  at: Date.now() + number,
  rule: "repeated-failure",
  channel: "calls",
  action: "denied",
  project: PROJECTS[projectName],
  projectName,
  ...fields,
});
const shownIds = (page, rows = "details") => page.locator(rows).evaluateAll((all) => all.map((row) => row.dataset.key));

/** A session of Claude Code that runs `commands` in a cycle, each failing. The function that it gives says whether any was denied. */
async function stuckSession(box, commands) {
  const session = { session_id: "stuck", prompt_id: "1", cwd: box.work };
  const hook = (event) => box.succeed(built("pawl"), ["hook", "claude-code"], { input: JSON.stringify({ ...session, ...event }) });
  await hook({ hook_event_name: "UserPromptSubmit", prompt: "Deploy the shop" });
  let next = 0;
  return async function isDeniedWithin(rounds) {
    for (const end = next + rounds * commands.length; next < end; next++) {
      const command = commands[next % commands.length];
      const call = { tool_name: "Bash", tool_input: { command } };
      if ((await hook({ ...call, hook_event_name: "PreToolUse" })).includes("deny")) return true;
      await hook({ ...call, hook_event_name: "PostToolUseFailure", error: `Exit code 2\nerror: ${command} found no credentials` });
    }
    return false;
  };
}

test("a denial in another process raises a notice, joins the journal, and counts as the last cut", async (t) => {
  const { box, page, url } = await open(t, "loops");
  const isDeniedWithin = await stuckSession(box, ["make deploy"]);
  assert.ok(await isDeniedWithin(20));
  await see(page.getByRole("status"), "Denied: Repeated failure");
  await see(page.locator("details").first(), "Denied");
  await visit(page, url, "overview");
  assert.equal(await card(page, "Loops cut").locator("strong").textContent(), "1");
  assert.notEqual(await card(page, "Harnesses").locator('[data-label="Last cut"]').textContent(), "never");
});

test("a pass is shown until it is used or cancelled", async (t) => {
  const { box, page } = await open(t, "loops");
  const isDeniedWithin = await stuckSession(box, ["make deploy"]);
  assert.ok(await isDeniedWithin(20));
  const pass = page.locator(".callout", { hasText: "will be let through" });
  await click(page, "Allow the next");
  await page.reload();
  await click(pass, "Cancel the pass");
  assert.deepEqual([await pass.count(), await isDeniedWithin(1)], [0, true]);

  await click(page, "Allow the next");
  await pass.waitFor();
  assert.equal(await isDeniedWithin(1), false);
  await pass.waitFor({ state: "detached" });
});

test("a cycle's entry shows its calls, error and thresholds, and its mark spares it until that is taken back", async (t) => {
  const { box, page, listed } = await open(t, "loops");
  const commands = ["make upload", "./deploy staging", "kubectl rollout restart shop"];
  const isDeniedWithin = await stuckSession(box, commands);
  assert.ok(await isDeniedWithin(20));
  await page.reload();
  const row = page.locator("details").first();
  const lines = (await row.locator("pre").innerText()).split("\n");
  for (const part of [...commands, "found no credentials"]) assert.ok(lines.length > 2 && lines.some((line) => line.includes(part)), part);
  const thresholds = Object.entries((await listed("journal"))[0].thresholds);
  assert.ok(thresholds.length > 0);
  for (const [name, value] of thresholds) await see(row, `${name} ${value}`);

  await click(row, "This was wrong");
  await confirm(page, "Mark as wrong");
  assert.equal(await isDeniedWithin(2), false);
  await page.reload();
  const marked = page.locator("details", { hasText: "False alarm" });
  if ((await marked.getAttribute("open")) === null) await marked.locator("summary").click();
  const [download] = await Promise.all([page.waitForEvent("download"), click(marked, "Save case")]);
  assert.equal(JSON.parse(readFileSync(await download.path(), "utf8")).label, "healthy");
  await click(marked, "Take the mark back");
  assert.equal(await marked.count(), 0);
  assert.ok(await isDeniedWithin(20));
});

test("a denial in another project, behind many reminders, raises a notice whose Show gets past every filter", async (t) => {
  const seed = (box) => addProjects(box).then(() => importItems(box, [entry(0, "shop", { at: 1, rule: "cycle" })]));
  const { page, command } = await open(t, "loops", { seed });
  await choose(page, "Project", "shop");
  await choose(page, "Rule", "Exact cycle");
  const reminders = Array.from({ length: 30 }, (_, index) => entry(index + 2, "handbook", { action: "reminded" }));
  await command({ op: "import", items: [entry(1, "handbook"), ...reminders] });
  await page.locator(".toast", { hasText: "Denied: Repeated failure · handbook" }).getByRole("link", { name: "Show" }).click();
  await see(page, "26–31 of 31");
  await settled(page);
  assert.deepEqual(await shownIds(page, "details[open]"), [idOf(1)]);
});

test("a notice obeys `notify` of the project that it is about", async (t) => {
  const { page, command } = await open(t, "loops", { seed: addProjects });
  await command({ op: "settings.set", project: { name: PROJECTS.shop }, values: { notify: false } });
  await choose(page, "Project", "shop");
  await command({ op: "import", items: [entry(1, "shop"), entry(2, "handbook")] });
  await see(page.locator(".toast"), "handbook");
  assert.equal(await page.locator(".toast").count(), 1);
});

test("the filter by model takes the whole name", async (t) => {
  const entries = ["qwen3", "qwen3-max"].map((model, number) => entry(number, "shop", { at: number + 1, model }));
  const { page } = await open(t, "loops", { seed: (box) => addProjects(box).then(() => importItems(box, entries)) });
  await choose(page, "Model", "qwen3");
  assert.deepEqual(await shownIds(page), [idOf(0)]);
});
