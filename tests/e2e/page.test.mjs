// Each view of `pawl ui` in real Chromium. What the page changes is checked through the command.

import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { launchBrowser } from "./support/browser.mjs";
import { holdoutTurns, seedMonth, skillText } from "./support/month.mjs";
import { card, choose, click, confirm, importItems, openPage, openRow, PLACES, see, settled, titles, visit } from "./support/page.mjs";
import { eventually } from "./support/sandbox.mjs";

const browser = await launchBrowser({ after });
const open = (t, place, options) => openPage(t, browser, place, { seed: seedMonth, ...options });

const nothing = () => {};

test("the overview gives the figures of `pawl stats`, and each harness's health", async (t) => {
  const { page, listed } = await open(t, "overview");
  const figure = (name) => card(page, name).locator("strong").textContent().then(Number);
  for (const days of [30, 7]) {
    await choose(page, "Period", `Last ${days} days`);
    const [stats] = await listed("stats", "--days", String(days));
    const sum = (table, field) => stats[table].reduce((total, day) => total + day[field], 0);
    const expected = [sum("days", "cuts"), sum("days", "recalls") + sum("days", "hints"), sum("spending", "calls")];
    assert.ok(expected.every((count) => count > 0));
    assert.deepEqual([await figure("Loops cut"), await figure("Experience given"), await figure("pawl's own model calls")], expected);
    assert.equal(await card(page, "Loops cut").locator(".plot [title]").count(), stats.days.length);
    await see(card(page, "Average score"), `${stats.verdicts.pass} passed`);
  }
  assert.deepEqual(await card(page, "Harnesses").getByRole("rowheader").allTextContents(), ["Claude Code", "Codex", "DeepSeek Harness"]);
  assert.equal(await card(page, "Harnesses").getByText("Working").count(), 3);
});

test("the holdout says `not enough data` until it has intervals to show", async (t) => {
  const { box, page, listed } = await open(t, "overview", { seed: nothing });
  const benefit = card(page, "Does experience help?");
  await see(benefit, "Not enough data");
  await click(benefit, "Start measuring");
  await confirm(page, "Start measuring");
  await see(benefit, "withheld from 20%");

  await importItems(box, holdoutTurns(29));
  await page.reload();
  await see(benefit, "29 of 30 turns");
  assert.equal(await benefit.getByRole("table").count(), 0);

  await importItems(box, holdoutTurns(40));
  await page.reload();
  await see(benefit, "40 turns with experience and 40 without");
  const [{ low, high }] = (await listed("stats"))[0].holdout.measures;
  const interval = `−${(-low).toFixed(2)} to −${(-high).toFixed(2)}`;
  assert.deepEqual(await benefit.getByRole("row", { name: "Failed calls" }).getByRole("cell").allTextContents(), [
    "1.50",
    "4.50",
    interval,
    "Better",
  ]);
  assert.equal(await benefit.getByText("No clear effect", { exact: true }).count(), 3);
});

test("the journal is paged, filtered, marked from the onset, corrected and cleared", async (t) => {
  const { page, listed } = await open(t, "loops");
  const entries = await listed("journal");
  const shownIds = () => page.locator("details").evaluateAll((rows) => rows.map((row) => row.dataset.key));
  const idsOf = (some) => some.map(({ id }) => id);
  assert.deepEqual(await shownIds(), idsOf(entries.slice(0, 25)));
  await click(page, "Next");
  assert.deepEqual(await shownIds(), idsOf(entries.slice(25)));

  const cycles = entries.filter(({ rule }) => rule === "cycle");
  await see(card(page, "By rule"), `Exact cycle${cycles.length}`);
  await choose(page, "Rule", "Exact cycle");
  assert.deepEqual(await shownIds(), idsOf(cycles));
  const row = page.locator("details").first();
  assert.equal((await row.locator("mark").allTextContents()).join(""), cycles[0].evidence);
  assert.ok(
    (await row.locator("pre").textContent()).includes(`${cycles[0].lead}repeats from character ${cycles[0].onset.toLocaleString("en")}`),
  );

  await click(row, "This was wrong");
  await confirm(page, "Mark as wrong");
  await see(row, "False alarm");
  assert.deepEqual(idsOf((await listed("journal")).filter(({ wrong }) => wrong)), [cycles[0].id]);
  const [download] = await Promise.all([page.waitForEvent("download"), click(page, "Save case")]);
  assert.equal(JSON.parse(readFileSync(await download.path(), "utf8")).label, "healthy");

  await choose(page, "Rule", "Any rule");
  await choose(page, "Outcome", "Cut and stopped");
  await choose(page, "Model", "flash-model");
  assert.deepEqual(await shownIds(), idsOf(await listed("journal", "--action", "stopped", "--model", "flash-model")));

  await click(page, "Clear");
  await confirm(page, "Cancel");
  assert.equal((await listed("journal")).length, entries.length);
  await click(page, "Clear");
  await confirm(page, "Clear journal");
  await see(page, "No loops so far");
  assert.deepEqual(await listed("journal"), []);
});

test("an experience is searched for, explained, edited, pinned and deleted", async (t) => {
  const { page, exported } = await open(t, "memory");
  const task = "Checkout total is off by one cent when a discount is applied";
  const stored = async () => (await exported("experience")).find((experience) => experience.task === task);
  await page.getByRole("searchbox").fill("discount at checkout");
  await see(page, "Shares the words");
  assert.equal((await titles(page))[0], task);
  const row = await openRow(page, task);
  assert.match(await row.textContent(), /Why it was recalled(Shares the words|\d+ earlier tasks got past)/);
  await see(row, "pnpm codegen");

  await click(row, "Pin");
  await see(row, "Pinned");
  await click(row, "Edit");
  await page.getByRole("textbox", { name: "Lesson" }).fill("Round the sum, not each line.");
  await confirm(page, "Save");
  await see(row.locator("blockquote"), "Round the sum, not each line.");
  const { pinned, note } = await stored();
  assert.deepEqual({ pinned, note }, { pinned: true, note: "Round the sum, not each line." });

  await click(row, "Delete");
  await confirm(page, "Delete");
  assert.ok(!(await titles(page)).includes(task));
  assert.equal(await stored(), undefined);
});

test("the chosen project narrows a view, and takes what is added", async (t) => {
  const { page, listed } = await open(t, "memory");
  await choose(page, "Project", "handbook");
  assert.equal((await titles(page)).length, 1);
  await click(page, "Add a lesson");
  await page.getByRole("textbox", { name: "Lesson" }).fill("   ");
  await click(page.getByRole("dialog"), "Save");
  await see(page.getByRole("dialog").getByRole("alert"), "the lesson is empty");
  await page.getByRole("textbox", { name: "Lesson" }).fill("Figures belong in the assets folder.");
  await confirm(page, "Save");
  await page.reload();
  await settled(page);
  assert.equal((await titles(page)).length, 2);
  assert.equal((await listed("recall", "--project", "handbook", "--no-floor", "figures assets folder")).length, 1);
  assert.ok(
    (await listed("recall", "--project", "shop", "--no-floor", "figures assets folder")).every(({ text }) => !text.includes("Figures")),
  );
});

test("preferences are approved, added and deleted, and facts are set and deleted", async (t) => {
  const { page, url, exported } = await open(t, "memory/preferences");
  await click(page, "Approve");
  await click(page, "Add a preference");
  await page.getByRole("textbox", { name: "Preference" }).fill("Answer briefly");
  await confirm(page, "Save");
  await click(page.locator(".row", { hasText: "Use pnpm" }), "Delete");
  await confirm(page, "Delete");
  const preferences = Object.fromEntries((await exported("preference")).map(({ text, active }) => [text, active]));
  assert.deepEqual(preferences, { "Keep commits small": true, "Answer briefly": true });

  await visit(page, url, "memory/facts");
  const values = async (name) => (await exported("fact")).filter(({ predicate }) => predicate === name).map(({ claim }) => claim.object);
  await click(page.locator(".row", { hasText: "test-command" }), "Edit");
  await page.getByRole("textbox", { name: "Value" }).fill("pnpm test --run");
  await confirm(page, "Save");
  assert.deepEqual(await values("test-command"), ["pnpm test --run"]);
  await click(page, "Add a fact");
  await page.getByRole("textbox", { name: "Name" }).fill("staging-host");
  await page.getByRole("textbox", { name: "Value" }).fill("stage-2");
  await confirm(page, "Save");
  assert.deepEqual(await values("staging-host"), ["stage-2"]);
  await page.getByRole("searchbox").fill("staging");
  await eventually("the search", async () => (await titles(page)).length === 1);
  await click(page, "Delete");
  await confirm(page, "Delete");
  await see(page, "Nothing matches");
  assert.deepEqual(await values("staging-host"), []);
});

test("skills are reviewed with their diff and evidence, and each change moves files and can be undone", async (t) => {
  const { box, page, url } = await open(t, "skills");
  const inLibrary = (folder) => join(box.pawlHome, "library", folder, "SKILL.md");
  const isLinked = (name) => existsSync(join(box.home, ".agents/skills", name, "SKILL.md"));
  const first = page.locator("details").first();
  await see(first, "dsh:checkout-rounding");
  await click(first, "Enable");
  assert.ok(existsSync(inLibrary("skills/regenerate-prices")) && isLinked("regenerate-prices"));
  await visit(page, url, "skills/enabled");
  await click(page.getByRole("status"), "Undo");
  assert.deepEqual(await titles(page), ["preview-deploy", "run-migrations"]);
  assert.ok(existsSync(inLibrary("candidates/regenerate-prices")) && !isLinked("regenerate-prices"));

  await visit(page, url, "skills/candidates");
  await click(await openRow(page, "regenerate-prices"), "Reject");
  await page.getByRole("textbox", { name: "Reason" }).fill("too narrow");
  await confirm(page, "Reject");
  assert.ok(!existsSync(inLibrary("candidates/regenerate-prices")));

  const similar = await openRow(page, "run-migration");
  assert.deepEqual(await similar.locator("del").allTextContents(), ["-name: run-migrations", "-2. Run `alembic upgrade +1`."]);
  await click(similar, "Merge");
  await confirm(page, "Merge");
  await see(page, "Nothing to review");
  assert.match(readFileSync(inLibrary("skills/run-migrations"), "utf8"), /upgrade head/);

  await visit(page, url, "skills/enabled");
  const failing = await openRow(page, "preview-deploy");
  await see(failing, "Failing");
  await see(failing, "the branch has no upstream");
  await click(failing, "Edit");
  await page.getByRole("textbox").fill("No front matter");
  await click(page.getByRole("dialog"), "Save");
  await see(page.getByRole("dialog"), "is not a valid skill");
  const mended = skillText("preview-deploy", "Use to stage a branch.", "Push the branch.", "Run `./deploy preview`.");
  await page.getByRole("textbox").fill(mended);
  await confirm(page, "Save");
  await click(failing, "Archive");
  await confirm(page, "Archive");
  assert.equal(readFileSync(inLibrary("archived/preview-deploy"), "utf8"), mended);

  await visit(page, url, "skills/archived");
  await click(await openRow(page, "legacy-build"), "Restore");
  assert.ok(isLinked("legacy-build"));

  await visit(page, url, "skills/history");
  const rejection = page.locator(".row", { hasText: "too narrow" }).last();
  await click(rejection, "Undo");
  await see(rejection, "Undone");
  assert.ok(existsSync(inLibrary("candidates/regenerate-prices")));
});

test("every setting of the schema has a control, which saves for the user, a project or a model", async (t) => {
  const { page, listed, exported } = await open(t, "settings");
  const keys = (await listed("config", "list")).map(({ key }) => key);
  assert.deepEqual(await page.locator(".setting label").allTextContents(), keys);
  const control = (key) => page.getByLabel(key, { exact: true });
  const row = (key) => page.locator(".setting", { has: control(key) });
  async function type(key, value, outcome) {
    await control(key).fill(value);
    await control(key).press("Enter");
    await see(row(key), outcome);
  }

  await control("notify").uncheck();
  await type("guard.retry.max", "11", "a whole number from 0 to 10");
  await type("guard.retry.max", "3", /^Saved$/);
  await type("jobs.model", "cheap-model", /^Saved$/);
  await type("baseline.minPeriod", "500", "baseline.maxPeriod");
  await click(row("holdout"), "Reset");
  await see(row("holdout"), /^Saved$/);
  assert.equal(await control("holdout").inputValue(), "0");

  await choose(page, "Project", "shop");
  await control("guard.preset").selectOption("patient");
  await see(row("guard.preset"), "This project");
  await page.getByLabel("Only for the model").fill("flash");
  await see(page, "whose name holds “flash”");
  await control("guard.mode").selectOption("watch");
  await see(row("guard.mode"), "This model");

  const [{ user, projects, models }] = await exported("settings");
  assert.deepEqual(user, { notify: false, "guard.retry.max": 3, "jobs.model": "cheap-model" });
  assert.deepEqual(Object.values(projects), [{ "guard.preset": "patient" }]);
  assert.deepEqual(models, { flash: { "guard.mode": "watch" } });
});

test("an empty store gets advice in every view, in the browser's language until another is chosen", async (t) => {
  const { page, url } = await open(t, "overview", { seed: nothing, locale: "zh-CN" });
  for (const place of PLACES.filter((place) => !["settings", "memory/transfer"].includes(place))) {
    await visit(page, url, place);
    assert.match(await page.locator(".empty p").textContent(), /\p{Script=Han}/u, place);
  }
  await visit(page, url, "settings");
  await see(page, "是否启用 pawl");
  await click(page, "English");
  await page.reload();
  await see(page, "Whether pawl does anything at all");
  assert.equal(await page.locator("html").getAttribute("lang"), "en");
});

test("the theme follows the system until one is chosen, and no view overflows a narrow panel", async (t) => {
  const seed = (box) => seedMonth(box).then(() => importItems(box, holdoutTurns(30)));
  const { page, url } = await open(t, "overview", { seed, colorScheme: "dark", viewport: { width: 320, height: 700 } });
  const isDark = () => page.evaluate(() => Number(getComputedStyle(document.documentElement).backgroundColor.match(/\d+/)) < 128);
  assert.equal(await isDark(), true);
  await click(page, "Theme: as the system");
  assert.equal(await isDark(), false);
  for (const place of PLACES) {
    await visit(page, url, place);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth - innerWidth), 0, place);
  }
});

test("the keyboard reaches a row's actions, and the focus is not lost on the way", async (t) => {
  const { page, exported } = await open(t, "overview");
  const focused = () => page.evaluate(() => document.activeElement.textContent);
  async function tabTo(pattern) {
    for (let presses = 0; !pattern.test(await focused()); presses++) {
      assert.ok(presses < 30, `Tab does not reach ${pattern}`);
      await page.keyboard.press("Tab");
    }
  }
  async function press(key) {
    await page.keyboard.press(key);
    await settled(page);
  }
  await tabTo(/^Memory/);
  await press("Enter");
  await see(page, "Add a lesson");
  assert.match(await focused(), /^Memory/);
  await tabTo(/agoshop/);
  await press("Enter");
  await tabTo(/^Pin$/);
  await press("Enter");
  await see(page, "Unpin");
  assert.match(await focused(), /Pinned/);
  await tabTo(/^Delete$/);
  await press("Enter");
  assert.equal(await focused(), "Cancel");
  await press("Escape");
  assert.equal(await focused(), "Delete");
  assert.equal((await exported("experience")).filter(({ pinned }) => pinned).length, 1);
});

test("a missing token, a damaged store and a stopped server are explained", async (t) => {
  const { page, url, run } = await open(t, "memory", { seed: (box) => box.write(join(box.pawlHome, "store.sqlite"), "x".repeat(4096)) });
  await see(page.getByRole("alert"), "The store cannot be used");
  assert.doesNotMatch(page.url(), /token/);
  const stranger = await browser.newPage(t);
  await stranger.goto(url.origin);
  await see(stranger.getByRole("alert"), "no valid token");

  run.child.kill();
  await run.done;
  await page.getByRole("link", { name: "Loops" }).click();
  await see(page.getByRole("alert"), /^The server does not answer/);
  assert.equal(await page.getByRole("button", { name: "Try again" }).count(), 1);
});
