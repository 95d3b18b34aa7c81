// The report, the brief and sharing, in both languages and at both widths.

import assert from "node:assert/strict";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { launchBrowser } from "./support/browser.mjs";
import { ASKED, ERRORS, seedHistory, skillText } from "./support/month.mjs";
import { answer, card, choose, click, confirm, openPage, openRow, press, see, settled, visit } from "./support/page.mjs";
import { built } from "./support/sandbox.mjs";

const browser = await launchBrowser({ after });

async function open(t, place, options) {
  const opened = await openPage(t, browser, place, { seed: seedHistory, ...options });
  const folder = join(opened.box.work, "shop");
  const read = (path) => (existsSync(join(folder, path)) ? readFileSync(join(folder, path), "utf8") : undefined);
  return { ...opened, folder, read, write: (path, text) => opened.box.write(join(folder, path), text) };
}

const pitfall = (page, name) => page.locator(".pitfall", { hasText: ERRORS[name] });
const shownErrors = (page) => page.locator(".pitfall .error").allTextContents();
const addedLines = async (page) => (await page.getByRole("dialog").locator("ins").allTextContents()).map((line) => line.slice(1));

async function assertFits(page) {
  const overflows = (elements) => elements.map((element) => element.scrollWidth - element.clientWidth);
  assert.deepEqual(new Set(await page.locator("html, dialog, .card, pre").evaluateAll(overflows)), new Set([0]));
}

/** What a new session of Claude Code in `folder` is given. */
async function startSession(box, folder, session_id) {
  const input = JSON.stringify({ hook_event_name: "SessionStart", source: "startup", session_id, cwd: folder });
  return JSON.parse(await box.succeed(built("pawl"), ["hook", "claude-code"], { input, cwd: folder })).hookSpecificOutput.additionalContext;
}

const LANGUAGES = {
  "en-US": { stopped: "Stopped", continues: "Still happens", brief: "The brief", share: "Share with the team", write: "Write the file" },
  "zh-CN": { stopped: "不再出现", continues: "仍在出现", brief: "简报", share: "分享给团队", write: "写入文件" },
};

for (const [locale, say] of Object.entries(LANGUAGES)) {
  for (const viewport of [
    { width: 1280, height: 900 },
    { width: 360, height: 740 },
  ]) {
    test(`the report, the brief and sharing work in ${locale} at ${viewport.width} pixels`, async (t) => {
      const { box, page, listed, folder, read, write } = await open(t, "", { locale, viewport });
      const rows = await listed("report");
      const pitfalls = rows.filter(({ kind }) => kind === "pitfall");
      assert.deepEqual(await shownErrors(page), [ERRORS.codegen, ERRORS.redis, ERRORS.flag]);
      for (const { error, sessions, calls, fix } of pitfalls) {
        const row = page.locator(".pitfall", { hasText: error });
        await see(row, fix.replaceAll("`", ""));
        assert.deepEqual((await row.locator(".byline span").first().textContent()).match(/\d+/g).map(Number), [sessions, calls]);
      }
      await see(pitfall(page, "flag"), say.stopped);
      await see(pitfall(page, "redis"), say.continues);
      const parts = ["pnpm build", "src/checkout/total.ts", "Add a CSV export of orders", "the PDF export", ...Object.values(ASKED)];
      for (const text of parts) await see(page.locator(".findings"), text);
      await assertFits(page);
      if (viewport.width > 1000) assert.equal(await page.evaluate(() => document.documentElement.scrollHeight), viewport.height);

      const instructions = "# Shop\n\nBuild with `pnpm build`.\n";
      write("CLAUDE.md", instructions);
      await page.getByRole("link", { name: say.brief }).click();
      const brief = await page.locator("pre").textContent();
      assert.ok(brief.includes(ERRORS.codegen) && !brief.includes("pnpm build"), brief);
      assert.equal(brief, await startSession(box, folder, "first"));
      await assertFits(page);

      await click(page, say.share);
      await page.getByRole("checkbox", { name: ERRORS.redis }).uncheck();
      await settled(page);
      await assertFits(page);
      const added = await addedLines(page);
      assert.equal(read("CLAUDE.md"), instructions);
      await confirm(page, say.write);
      assert.equal(read("CLAUDE.md"), `${instructions}${added.join("\n")}\n`);
      assert.deepEqual([read("CLAUDE.md").includes(ERRORS.codegen), read("CLAUDE.md").includes(ERRORS.redis)], [true, false]);

      const shorter = await page.locator("pre").textContent();
      assert.ok(shorter.includes("Connection refused") && !shorter.includes(ERRORS.codegen), shorter);
      assert.equal(shorter, await startSession(box, folder, "second"));
    });
  }
}

test("the report covers all time until a period is chosen, and follows the chosen project", async (t) => {
  const { box, page, query } = await open(t, "report");
  const [loops] = (await query({ op: "report" })).loops;
  await see(
    card(page, "Loops"),
    `${loops.count} loops, of which pawl stopped 3. Repeating took ${loops.characters.toLocaleString("en")} characters`,
  );

  const tools = ["alpha", "bravo", "charlie"].map((name) => `./tools/${name}`);
  const steps = tools.map((input) => ({ tool: "bash", input, ok: false, output: `bash: ${input}: Permission denied` }));
  const at = Date.now() - 500 * 86_400_000;
  const turns = ["Fix the index", "Add a glossary"].map((task) => ({ id: task, session: task, workspace: "handbook", at, task, steps }));
  await box.pawl("learn", box.write("old.jsonl", turns.map((turn) => JSON.stringify(turn)).join("\n")));
  await page.reload();
  await see(page, "15 turns in 12 sessions of 2 projects");
  assert.equal((await shownErrors(page)).length, 5);
  await click(card(page, "What keeps going wrong"), "Show all 6");
  assert.equal((await shownErrors(page)).length, 6);

  await choose(page, "Project", "handbook");
  assert.deepEqual(
    (await shownErrors(page)).sort(),
    steps.map(({ output }) => output),
  );
  await choose(page, "Period", "Last 365 days");
  await see(page, "No turns in this period");
});

test("a pitfall's advice is edited with care for secrets and other tabs, and the pitfall is dismissed", async (t) => {
  const { page, query, command } = await open(t, "report");
  const stored = async () => (await query({ op: "report" })).pitfalls.find(({ error }) => error === ERRORS.redis);
  const { id, projectId, fix } = await stored();
  const row = pitfall(page, "redis");
  const advice = "Start it with <b>REDIS_PASSWORD=z9Y8x7W6v5U4</b> set";
  await click(row, "Edit");
  assert.equal(await page.getByRole("textbox").inputValue(), fix);
  await page.getByRole("textbox").fill(advice);
  await command({ op: "pitfalls.edit", project: { name: projectId }, id, text: "Theirs" });
  await press(page, "Save");
  await page.getByRole("button", { name: "Keep as typed" }).press("Enter");
  await see(page, "This was changed after you opened it");
  assert.equal(await answer(page, "Overwrite"), "Theirs");
  await see(row, `Your advice: ${advice}`);

  await click(row, "Edit");
  await page.getByRole("textbox").fill("");
  await confirm(page, "Save");
  assert.equal((await stored()).fix, fix);

  await click(row, "Dismiss");
  await confirm(page, "Dismiss");
  assert.deepEqual(await shownErrors(page), [ERRORS.codegen, ERRORS.flag]);
  assert.equal(await stored(), undefined);
});

test("what the user keeps asking for becomes a preference of its project, or work for a draft", async (t) => {
  const { page, query } = await open(t, "report");
  await click(page.getByRole("listitem").filter({ hasText: ASKED.preference }), "Make it a preference");
  await confirm(page, "Save");
  const preferences = (await query({ op: "preferences.list" })).items.filter(({ active }) => active);
  assert.deepEqual(
    preferences.map(({ text, projectName }) => [text, projectName]),
    [[ASKED.preference, "shop"]],
  );

  const waiting = async () => (await query({ op: "skills.pending" })).items.map(({ id }) => id);
  const before = await waiting();
  await click(page.getByRole("listitem").filter({ hasText: ASKED.skill }), "Draft a skill");
  await see(page.locator(".toast"), "will draft the skill");
  const queued = (await query({ op: "skills.pending" })).items.filter(({ id }) => !before.includes(id));
  assert.ok(queued.length === 1 && queued[0].prompt.includes(ASKED.skill), JSON.stringify(queued));
});

test("the brief follows the chosen harness's own instructions", async (t) => {
  const { page, write } = await open(t, "report/brief");
  write("CLAUDE.md", "Build with `pnpm build`.\n");
  await choose(page, "Harness", "Codex");
  await see(page.locator("pre"), "pnpm build");
  await choose(page, "Harness", "Claude Code");
  assert.doesNotMatch(await page.locator("pre").textContent(), /pnpm build/);
});

test("one pitfall is shared, but not over a file that has changed since its diff", async (t) => {
  const { page, command, folder, read, write } = await open(t, "report");
  await command({ op: "preferences.add", text: "Call me Sam" });
  const dialog = page.getByRole("dialog");
  await click(pitfall(page, "flag"), "Share");
  assert.equal(await dialog.getByRole("checkbox", { checked: true }).count(), 1);
  await see(dialog, join(folder, "AGENTS.md"));
  write("AGENTS.md", "# Theirs\n");
  await click(dialog, "Write the file");
  await see(dialog, "Nothing was written");
  await see(dialog.locator(".diff"), "# Theirs");
  assert.equal(read("AGENTS.md"), "# Theirs\n");
  await confirm(page, "Write the file");
  assert.deepEqual(
    Object.values(ERRORS).filter((error) => read("AGENTS.md").includes(error)),
    [ERRORS.flag],
  );

  await click(page, "Share with the team");
  assert.ok(await dialog.getByRole("checkbox", { name: "Already shared" }).isDisabled());
  assert.equal(await dialog.getByRole("checkbox", { name: "Call me Sam" }).isChecked(), false);
  await confirm(page, "Cancel");

  rmSync(folder, { recursive: true });
  await click(page, "Share with the team");
  await see(dialog, "no folder of this project on this machine");
  await click(dialog, "Write the file");
  await see(dialog, "There is nothing to write");
  assert.ok(!existsSync(folder));
});

test("a skill shows its project, is made global, and is written into the repository", async (t) => {
  const { box, page, url, query, command, folder, read } = await open(t, "report");
  const texts = {
    "release-notes": skillText("release-notes", "Use to write up a week's changes.", "Run `git log`."),
    "stock-check": skillText("stock-check", "Use before touching the inventory.", "Start Redis."),
  };
  const records = (await query({ op: "memory.list" })).items;
  for (const [index, text] of Object.values(texts).entries()) {
    const window = await command({ op: "skills.collect", id: records[index].id, project: { name: records[index].project } });
    await command({ op: "skills.draft", window: window.id, text });
  }
  const isGlobal = (name) => existsSync(join(box.home, ".agents/skills", name));
  await visit(page, url, "skills");
  await click(await openRow(page, "stock-check"), "Enable for all projects");
  await click(await openRow(page, "release-notes"), "Enable");
  assert.deepEqual(Object.keys(texts).map(isGlobal), [false, true]);

  await visit(page, url, "skills/enabled");
  const row = await openRow(page, "release-notes");
  await see(row.locator("summary"), /^shop$/);
  await click(row, "Make global");
  await see(row.locator("summary"), "All projects");
  assert.ok(isGlobal("release-notes"));

  await click(row, "Write into the repository");
  const path = await page.getByRole("dialog").locator("figcaption").textContent();
  assert.ok((await addedLines(page)).includes("1. Run `git log`."));
  await confirm(page, "Write the file");
  assert.equal(read(path.slice(folder.length)), (await query({ op: "skills.show", name: "release-notes" })).text);
});
