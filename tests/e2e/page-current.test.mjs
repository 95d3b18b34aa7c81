// The page shows what holds now: figures that agree, the settings in force, and changes made elsewhere.

import assert from "node:assert/strict";
import { join } from "node:path";
import { after, test } from "node:test";
import { launchBrowser } from "./support/browser.mjs";
import { skillText } from "./support/month.mjs";
import { card, choose, click, confirm, importItems, openPage, openRow, see, settled, titles, visit } from "./support/page.mjs";
import { eventually, ROOT } from "./support/sandbox.mjs";

const browser = await launchBrowser({ after });
const open = (t, place, seed) => openPage(t, browser, place, { seed, mayAskToStay: true });

const shop = { name: "shop" };
const addShop = (box) => box.pawl("memory", "add", "--project", "shop", "Warm the cache first");
const control = (page, key) => page.getByLabel(key, { exact: true });
const setting = (page, key) => page.locator(".setting", { has: control(page, key) });
const waiting = (id, text, project) => ({ type: "preference", id, text, project, active: false, source: "overheard", at: 1 });

test("the charts cover old logs, and the average score is that of `pawl stats`", async (t) => {
  const turns = [400, 300, 200].map((daysAgo, index) => ({
    id: `turn-${index}`,
    workspace: "shop",
    at: Date.now() - daysAgo * 86_400_000,
    task: ["Round the totals", "Add a sitemap", "Export the orders"][index],
    steps: ["make a", "make b", "make test"].map((input, at) => ({ tool: "bash", input, ok: at >= index, output: "" })),
    final: "Done.",
    end: "completed",
  }));
  const seed = (box) => box.pawl("learn", box.write("old.jsonl", turns.map((turn) => JSON.stringify(turn)).join("\n")));
  const { box, page } = await open(t, "overview", seed);
  const scores = card(page, "Average score");
  const lefts = await scores
    .locator(".plot [title]")
    .evaluateAll((all) => all.map((day) => day.offsetLeft / day.parentElement.offsetWidth));
  assert.deepEqual(
    lefts.map((left) => Math.round(10 * left)),
    [0, 5, 10],
  );
  const [, printed] = (await box.pawl("stats")).match(/average score ([\d.]+)/);
  assert.equal(await scores.locator("strong").textContent(), Number(printed).toFixed(2));
  await choose(page, "Period", "Last 90 days");
  await see(page, "No turn falls in this period. The last was on");
});

test("the empty page's advice is a command that works", async (t) => {
  const { box, page, url } = await open(t, "report");
  for (const place of ["report", "overview", "memory"]) {
    await visit(page, url, place);
    const advice = await page.locator(".empty code", { hasText: "pawl learn" }).textContent();
    await assert.doesNotReject(box.pawl(...advice.split(" ").slice(1)));
  }
});

test("the badge of waiting preferences counts those in the list", async (t) => {
  const projects = ["shop", "handbook"].map((name, index) => ({ type: "project", id: `00000000000${index + 1}`, name }));
  const preferences = projects.map(({ id, name }) => waiting(`a${id.slice(1)}`, `Keep the ${name} tidy`, id));
  const { page } = await open(t, "memory/preferences", (box) => importItems(box, [...projects, ...preferences]));
  for (const [project, count] of Object.entries({ "All projects": 2, shop: 1 })) {
    await choose(page, "Project", project);
    await page.getByRole("link", { name: new RegExp(`^Memory\\s*${count}$`) }).waitFor();
    assert.equal(await page.getByRole("button", { name: "Approve" }).count(), count);
  }
});

test("an approval or a lesson that brings nothing new says so", async (t) => {
  const { box, page, url, query, command } = await open(t, "report", addShop);
  const [{ id, project }] = (await query({ op: "memory.list" })).items;
  await importItems(box, [waiting("0123456789ab", "Keep commits small", project)]);
  await command({ op: "preferences.add", text: "Keep commits small" });
  await visit(page, url, "memory/preferences");
  await click(page, "Approve");
  await see(page.locator(".toast.warn"), "in effect already, in every project");
  await click(page.locator(".toast.warn"), "Close");

  await command({ op: "memory.edit", id, text: "Warm both caches first" });
  await visit(page, url, "memory");
  await choose(page, "Project", "shop");
  for (const warnings of [0, 1]) {
    await click(page, "Add a lesson");
    await page.getByRole("textbox").fill("Warm the cache first");
    await confirm(page, "Save");
    assert.deepEqual((await titles(page)).sort(), ["Warm both caches first", "Warm the cache first"]);
    assert.equal(await page.locator(".toast.warn", { hasText: "was there already" }).count(), warnings);
  }
});

test("with a project and a model, Settings shows the value in force, and keeps the model through a reload", async (t) => {
  const { page, command, exported } = await open(t, "settings", addShop);
  await command({ op: "settings.set", project: shop, values: { "guard.preset": "patient" } });
  await command({ op: "settings.set", model: "flash", values: { "guard.preset": "eager" } });
  await see(setting(page, "guard.preset"), "In the project shop: patient");
  await see(setting(page, "guard.preset"), "For the model flash: eager");

  await choose(page, "Project", "shop");
  await page.getByLabel("Only for the model").fill("flash");
  await see(page, "whose name holds “flash”");
  await page.reload();
  await see(setting(page, "guard.preset"), "outranks a model's");
  assert.deepEqual([await control(page, "guard.preset").inputValue(), await control(page, "guard.preset").isDisabled()], ["patient", true]);
  assert.equal(await page.getByLabel("Only for the model").inputValue(), "flash");
  await control(page, "guard.mode").selectOption("watch");
  await see(setting(page, "guard.mode"), "This model");
  assert.deepEqual((await exported("settings"))[0].models, { flash: { "guard.preset": "eager", "guard.mode": "watch" } });
});

test("a setting from another tab, a new draft and a stopped server show without a reload", async (t) => {
  const { box, page, url, run, command } = await open(t, "settings");
  const typed = control(page, "guard.retry.message");
  await typed.pressSequentially("Half a");
  await command({ op: "settings.set", values: { "guard.retry.max": 7, "guard.retry.message": "Theirs" } });
  await eventually("the new value", async () => (await control(page, "guard.retry.max").inputValue()) === "7");
  await page.keyboard.type(" text");
  assert.equal(await typed.inputValue(), "Half a text");
  await typed.fill("Theirs");

  await visit(page, url, "skills");
  await see(page, "Nothing to review");
  box.write(join(box.pawlHome, "library/candidates/tidy/SKILL.md"), skillText("tidy", "Use to tidy up.", "Run `make clean`."));
  await page.getByRole("link", { name: /^Skills\s*1$/ }).waitFor();
  await see(page.locator(".rows"), "Use to tidy up.");

  run.child.kill();
  await see(page.getByRole("alert"), "What is shown may be out of date. The server does not answer.");
});

test("a search finds a decision, an error, a number and an id, and says where each stands", async (t) => {
  const error = "Error: Cannot find module './generated/prices'";
  const steps = [
    { tool: "bash", input: "pnpm test", ok: false, output: error },
    ...["pnpm codegen", "pnpm test"].map((input) => ({ tool: "bash", input, ok: true, output: "Done." })),
  ];
  const reason = "We chose SQLite because it needs no <b>server</b>.";
  const at = Date.UTC(2025, 2, 14, 12);
  const turns = [
    { id: "1", task: "Mend the rounding of ticket 48213", steps, final: "Mended." },
    { id: "2", task: "Which database suits the kiosk?", steps: [], final: reason },
  ].map((turn) => JSON.stringify({ ...turn, session: turn.id, workspace: "shop", harness: "codex", at, end: "completed" }));
  const { page, query, command } = await open(t, "memory", (box) => box.pawl("learn", box.write("turns.jsonl", turns.join("\n"))));
  async function search(text) {
    const answered = page.waitForResponse((response) => response.request().postDataJSON()?.text === text);
    await page.getByRole("searchbox").fill(text);
    await answered;
    await settled(page);
    return page.locator("details").first();
  }

  const decision = await search("why SQLite");
  assert.equal(await decision.locator(".passage").textContent(), `Answer: ${reason}`);
  assert.equal(await decision.locator("mark").textContent(), "SQLite");
  for (const text of ["Mar 14, 2025", "Codex"]) await see(decision, text);
  await see((await openRow(page, "kiosk")).locator("dl"), `The agent answered${reason}`);

  const { id } = (await query({ op: "memory.list" })).items.find(({ title }) => title.includes("48213"));
  for (const text of [error, "48213", id]) assert.equal(await (await search(text)).getAttribute("data-key"), id, text);

  await command({ op: "tools.write", project: shop, name: "remember", arguments: { text: "The kiosk reboots at midnight" } });
  await see(await search("reboots"), "The agent's note");
});

test("a result names the log that it came from", async (t) => {
  const { page, query } = await open(t, "memory", (box) =>
    box.pawl("learn", join(ROOT, "fixtures/transcripts/claude-code/tool-failure-then-fix.jsonl")),
  );
  const [{ title }] = (await query({ op: "memory.list" })).items;
  const [{ log }] = (await query({ op: "memory.search", text: title })).items;
  assert.match(log, /tool-failure-then-fix\.jsonl$/);
  await page.getByRole("searchbox").fill(title);
  await see(page.locator("summary").first(), log);
  await see((await openRow(page, "")).locator("dl"), log);
});

test("a warning that has lapsed is not said to be recalled", async (t) => {
  const task = "Migrate the invoices ledger to partitioned tables";
  const steps = ["make a", "make b", "make c"].map((input) => ({ tool: "bash", input, ok: true, output: "Done." }));
  const turn = { id: "1", workspace: "shop", at: Date.now() - 100 * 86_400_000, task, steps, final: "Done.", end: "completed" };
  const { page, query, command, listed } = await open(t, "memory", (box) =>
    box.pawl("learn", box.write("turn.jsonl", JSON.stringify(turn))),
  );
  await page.getByRole("searchbox").fill(task);
  await see(page, "close enough to be recalled");
  await command({ op: "memory.edit", id: (await query({ op: "memory.list" })).items[0].id, rating: "negative" });
  assert.deepEqual(await listed("recall", "--project", "shop", task), []);
  await page.getByRole("searchbox").fill(task.toLowerCase());
  await see(page, "would not be recalled");
});
