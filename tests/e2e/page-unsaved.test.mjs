// Text that is not saved yet: leaving the page, a stopped server, and a locked store.

import assert from "node:assert/strict";
import { join } from "node:path";
import { after, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { launchBrowser } from "./support/browser.mjs";
import { skillText } from "./support/month.mjs";
import { answer, click, confirm, lockStore, openPage, openRow, press, reloadAfterAsking, see, settled, visit } from "./support/page.mjs";

const browser = await launchBrowser({ after });

const DEPLOY = skillText("deploy", "Use to deploy the shop.", "Run `./deploy`.");
const TYPED = `${DEPLOY}2. Check the site.\n`;
const MESSAGE = "guard.retry.message";

/** Longer than a try and the pause after it. */
const TWO_TRIES_MS = 1500;

const writeSkill = (box, text) => box.write(join(box.pawlHome, "library/skills/deploy/SKILL.md"), text);
const open = (t, place) => openPage(t, browser, place, { seed: (box) => writeSkill(box, DEPLOY), mayAskToStay: true });
const setting = async (query, key) => (await query({ op: "settings.list", key })).items[0].value;
const skill = async (query) => (await query({ op: "skills.show", name: "deploy" })).text;

async function typeInEditor(page) {
  await click(await openRow(page, "deploy"), "Edit");
  await page.getByRole("textbox").fill(TYPED);
}

test("the skill editor keeps its text through Escape, Back and a reload", async (t) => {
  const { page, url, query } = await open(t, "overview");
  await visit(page, url, "skills/enabled");
  await typeInEditor(page);
  for (let presses = 0; presses < 3; presses++) {
    await page.keyboard.press("Escape");
    await see(page, "Discard what you typed?");
    await page.keyboard.press("Escape");
    await page.locator("[role=alertdialog]").waitFor({ state: "detached" });
  }
  await page.goBack();
  await reloadAfterAsking(page);
  assert.equal(await page.getByRole("textbox").inputValue(), TYPED);
  assert.doesNotMatch(await page.evaluate(() => JSON.stringify([localStorage, sessionStorage])), /Check the site/);

  await page.keyboard.press("Escape");
  await answer(page, "Discard");
  assert.equal(await page.locator("dialog").count(), 0);
  await page.reload();
  assert.equal(await skill(query), DEPLOY);
});

test("when the server has stopped, the text stays and the page says to copy it", async (t) => {
  const { page, run } = await open(t, "skills/enabled");
  await typeInEditor(page);
  run.child.kill();
  await run.done;
  await click(page, "Save");
  await see(page.getByRole("dialog"), "Copy it before you open the new address");
  await reloadAfterAsking(page);
  assert.equal(await page.getByRole("textbox").inputValue(), TYPED);
});

test("a setting keeps its text through Escape, another view and a reload", async (t) => {
  const { page, url, query } = await open(t, "overview");
  await visit(page, url, "settings");
  const field = page.getByLabel(MESSAGE);
  await field.pressSequentially("Half a");
  await field.press("Escape");
  await reloadAfterAsking(page);
  await page.goBack();
  await see(page, "Nothing to show yet");
  await page.goForward();
  await see(page, "Not saved yet");
  assert.deepEqual([await field.inputValue(), await setting(query, MESSAGE)], ["Half a", ""]);
  await field.press("Enter");
  await see(page, /^Saved$/);
  await page.reload();
  assert.equal(await field.inputValue(), "Half a");
});

test("a setting that is refused after the user has moved on is reported, and kept until it is discarded", async (t) => {
  const { page, url } = await open(t, "settings");
  const long = "Think again. ".repeat(200);
  await page.route("**/api/command", (route) => see(page, "No loops so far").then(() => route.continue()));
  await page.getByLabel(MESSAGE).fill(long);
  await page.getByRole("link", { name: "Loops" }).click();
  await see(page.locator(".toast"), `${MESSAGE} was not saved`);
  await visit(page, url, "settings");
  await click(page, "中文");
  assert.equal(await page.getByLabel(MESSAGE).inputValue(), long);
  await click(page, "放弃");
  assert.equal(await page.getByLabel(MESSAGE).inputValue(), "");
  await page.reload();
});

test("inside a harness, whose panel closes without asking, the text comes back", async (t) => {
  const { box, page, url } = await open(t, "overview");
  await page.goto(`${url}&embedded#/skills/enabled`);
  await typeInEditor(page);
  writeSkill(box, `${DEPLOY}2. Theirs.\n`);
  await reloadAfterAsking(page, { leaves: true });
  await click(await openRow(page, "deploy"), "Edit");
  assert.equal(await page.getByRole("textbox").inputValue(), TYPED);
  await see(page.getByRole("dialog"), "overwrites this newer text");
  await see(page.getByRole("dialog").locator("pre"), "Theirs.");
  await confirm(page, "Cancel");
  assert.doesNotMatch(await page.evaluate(() => JSON.stringify([localStorage, sessionStorage])), /Check the site/);
});

test("Save on a locked store waits, saves nothing after Cancel, and goes through once the lock is gone", async (t) => {
  const { box, page, query } = await open(t, "skills/enabled");
  await typeInEditor(page);
  const dialog = page.getByRole("dialog");
  let release = lockStore(t, box);
  await press(dialog, "Save");
  await see(dialog, "Waiting for it");
  await press(dialog, "Cancel");
  await see(dialog, "Nothing was saved");
  release();
  await sleep(TWO_TRIES_MS);
  assert.deepEqual([await page.getByRole("textbox").inputValue(), await skill(query)], [TYPED, DEPLOY]);

  release = lockStore(t, box);
  await press(dialog, "Save");
  await see(dialog, "Waiting for it");
  release();
  await dialog.waitFor({ state: "detached" });
  assert.equal(await skill(query), TYPED);
});

test("a switch on a locked store can be cancelled too", async (t) => {
  const { box, page, query } = await open(t, "settings");
  const toggle = page.getByLabel("notify", { exact: true });
  const release = lockStore(t, box);
  await toggle.uncheck();
  await press(page.locator(".toast", { hasText: "Waiting for it" }), "Cancel");
  await see(page, "Nothing was saved");
  release();
  await sleep(TWO_TRIES_MS);
  assert.deepEqual([await toggle.isChecked(), await setting(query, "notify")], [true, true]);
});

test("a save that was on its way when the user cancelled is owned up to", async (t) => {
  const { page, query } = await open(t, "skills/enabled");
  await typeInEditor(page);
  const held = Promise.withResolvers();
  await page.route("**/api/command", held.resolve);
  await press(page, "Save");
  const route = await held.promise;
  await press(page, "Cancel");
  await route.continue();
  await see(page.locator(".toast"), "already on its way when you cancelled");
  await settled(page);
  assert.equal(await skill(query), TYPED);
});
