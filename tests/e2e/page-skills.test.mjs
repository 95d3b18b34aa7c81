// The page changes the skill that the user means, in the way that it showed, and once.

import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { launchBrowser } from "./support/browser.mjs";
import { skillText } from "./support/month.mjs";
import { answer, click, confirm, importItems, lockStore, openPage, openRow, press, see, settled, visit } from "./support/page.mjs";

const browser = await launchBrowser({ after });

const DEPLOY = skillText("deploy", "Use to deploy the shop.", "Run `./old-deploy`.");
const DRAFT = skillText("release-notes", "Write up what changed between two tags.", "Run `git log`.");

/** `files` holds the text of each `SKILL.md` by its folder in the library. */
async function open(t, place, files) {
  const pathOf = (box, folder) => join(box.pawlHome, "library", folder, "SKILL.md");
  function seed(box) {
    for (const [folder, text] of Object.entries(files)) box.write(pathOf(box, folder), text);
  }
  const opened = await openPage(t, browser, place, { seed });
  const { box } = opened;
  const read = (folder) => (existsSync(pathOf(box, folder)) ? readFileSync(pathOf(box, folder), "utf8") : undefined);
  return { ...opened, read, write: (folder, text) => box.write(pathOf(box, folder), text) };
}

async function edit(page, name, change) {
  await click(await openRow(page, name), "Edit");
  await page.getByRole("textbox").fill(change(await page.getByRole("textbox").inputValue()));
}

test("an edit leaves untouched lines alone, and asks about a secret in a new one", async (t) => {
  const steps = ["Set `POSTGRES_PASSWORD=postgres`.", "At a password: press Enter.", "Wrap notes in <private> tags.", "Run `./deploy`."];
  const original = skillText("deploy", "Use to deploy the shop.", ...steps);
  const { page, read } = await open(t, "skills/enabled", { "skills/deploy": original });
  await edit(page, "deploy", (text) => text.replace("./deploy", "./deploy --all"));
  await confirm(page, "Save");
  assert.equal(read("skills/deploy"), original.replace("./deploy", "./deploy --all"));

  for (const [choice, line, stored] of [
    ["Keep as typed", "Use API_TOKEN=a1B2c3D4e5F6g7H8.", "Use API_TOKEN=a1B2c3D4e5F6g7H8."],
    ["Redact", "Use DB_PASSWORD=z9Y8x7W6v5U4 too.", "Use DB_PASSWORD=[redacted] too."],
  ]) {
    const before = read("skills/deploy");
    await edit(page, "deploy", (text) => text.replace("# Steps\n", `# Steps\n${line}\n`));
    await press(page, "Save");
    assert.equal(await answer(page, choice), line);
    assert.equal(read("skills/deploy"), before.replace("# Steps\n", `# Steps\n${stored}\n`));
  }
});

test("an edit keeps a file's CRLF line ends", async (t) => {
  const original = DEPLOY.replaceAll("\n", "\r\n");
  const { page, read } = await open(t, "skills/enabled", { "skills/deploy": original });
  await edit(page, "deploy", (text) => text.replace("old-", "new-"));
  await confirm(page, "Save");
  assert.equal(read("skills/deploy"), original.replace("old-", "new-"));
});

test("a save overwrites an editor's newer text only knowingly", async (t) => {
  const { page, read, write } = await open(t, "skills/enabled", { "skills/deploy": DEPLOY });
  const [mine, theirs] = [`${DEPLOY}2. Mine.\n`, `${DEPLOY}2. Theirs.\n`];
  await edit(page, "deploy", () => mine);
  write("skills/deploy", theirs);
  await press(page, "Save");
  assert.equal(await answer(page, "Go back"), theirs);
  assert.deepEqual([await page.getByRole("textbox").inputValue(), read("skills/deploy")], [mine, theirs]);
  await press(page, "Save");
  await answer(page, "Overwrite");
  assert.equal(read("skills/deploy"), mine);
});

test("a draft and an enabled skill of one name are shown and edited apart", async (t) => {
  const { page, url, read, write, command } = await open(t, "overview", { "candidates/deploy": DEPLOY });
  const rejection = await command({ op: "skills.reject", name: "deploy" });
  const newer = DEPLOY.replace("old-", "new-");
  write("candidates/deploy", newer);
  await command({ op: "skills.enable", name: "deploy" });
  await command({ op: "skills.undo", id: rejection.id });
  for (const part of ["enabled", "candidates"]) {
    await visit(page, url, `skills/${part}`);
    await edit(page, "deploy", (text) => `${text}2. From ${part}.\n`);
    await confirm(page, "Save");
  }
  assert.deepEqual([read("skills/deploy"), read("candidates/deploy")], [`${newer}2. From enabled.\n`, `${DEPLOY}2. From candidates.\n`]);
});

test("saving a failing skill unchanged changes nothing, and offers no undo", async (t) => {
  const { box, page, url, query } = await open(t, "overview", { "skills/deploy": DEPLOY });
  await importItems(box, [{ type: "skill-record", name: "deploy", uses: 3, failures: 3, failReasons: ["no upstream"] }]);
  const state = () => Promise.all([query({ op: "skills.log" }), query({ op: "skills.show", name: "deploy" })]);
  const before = await state();
  await visit(page, url, "skills/enabled");
  await edit(page, "deploy", (text) => text);
  await confirm(page, "Save");
  assert.equal(await page.getByRole("button", { name: "Undo" }).count(), 0);
  assert.deepEqual(await state(), before);
});

for (const [kind, clickCount] of Object.entries({ "counted by the browser": 2, "of two separate clicks": 1 })) {
  test(`a double click ${kind} undoes one change, though the list is redrawn between its clicks`, async (t) => {
    const names = ["one", "two", "three"];
    const files = Object.fromEntries(names.map((name) => [`candidates/${name}`, skillText(name, `Use for ${name}.`, "Run `make`.")]));
    const { page, url, query, command } = await open(t, "overview", files);
    for (const name of names) await command({ op: "skills.enable", name });
    await visit(page, url, "skills/history");
    const { x, y, width, height } = await page.getByRole("button", { name: "Undo" }).first().boundingBox();
    const point = { x: x + width / 2, y: y + height / 2 };
    // The clicks carry their own times, so that a slow machine does not pull them apart.
    const session = await page.context().newCDPSession(page);
    const began = Date.now() / 1000;
    async function clickAt(timestamp, clickCount) {
      for (const type of ["mousePressed", "mouseReleased"]) {
        await session.send("Input.dispatchMouseEvent", { type, ...point, button: "left", clickCount, timestamp });
      }
      await settled(page);
    }
    await clickAt(began, 1);
    await see(page.locator(".rows"), "Undid a change to three");
    assert.equal(await page.evaluate(({ x, y }) => document.elementFromPoint(x, y).textContent, point), "Undo");
    await clickAt(began + 0.2, clickCount);
    assert.equal((await query({ op: "skills.log" })).items.length, names.length + 1);
    await clickAt(began + 2, 1);
    assert.equal((await query({ op: "skills.log" })).items.length, names.length + 2);
  });
}

for (const [way, keepsOldStep] of Object.entries({ "Replace the skill's text": false, "Append the draft's new lines": true })) {
  test(`a merge into a skill that is not alike does what its diff shows: ${way}`, async (t) => {
    const other = skillText("backup", "Use to copy the database.", "Run `pg_dump`.");
    const files = { "skills/backup": other, "skills/deploy": DEPLOY, "candidates/release-notes": DRAFT };
    const { page, read } = await open(t, "skills", files);
    await click(page, "Merge");
    const dialog = page.getByRole("dialog");
    await dialog.getByRole("combobox", { name: "Into the skill" }).selectOption("deploy");
    if (keepsOldStep) await dialog.getByRole("combobox", { name: "How" }).selectOption({ label: way });
    await settled(page);
    const lines = async (tag) => (await dialog.locator(tag).allTextContents()).map((line) => line.slice(1));
    const [added, removed] = [await lines("ins"), await lines("del")];
    await confirm(page, "Merge");

    const [before, merged] = [DEPLOY.split("\n"), read("skills/deploy").split("\n")];
    const onlyIn = (some, others) => some.filter((line) => !others.includes(line));
    assert.deepEqual(onlyIn(merged, before), onlyIn(added, before));
    assert.deepEqual(onlyIn(onlyIn(before, merged), removed), []);
    assert.equal(merged.includes("1. Run `./old-deploy`."), keepsOldStep);
    assert.deepEqual([read("candidates/release-notes"), read("skills/backup")], [undefined, other]);
  });
}

test("a merge stops, and shows the new diff, if either text has changed", async (t) => {
  const { page, read, write } = await open(t, "skills", { "skills/deploy": DEPLOY, "candidates/release-notes": DRAFT });
  await click(page, "Merge");
  const dialog = page.getByRole("dialog");
  for (const [folder, text, step] of [
    ["skills/deploy", DEPLOY, "Check the site."],
    ["candidates/release-notes", DRAFT, "Post the notes."],
  ]) {
    write(folder, `${text}2. ${step}\n`);
    await click(dialog, "Merge");
    await see(dialog, "Nothing was merged");
    await see(dialog.locator(".diff"), step);
    assert.equal(read(folder), `${text}2. ${step}\n`);
  }
  await confirm(page, "Merge");
  assert.match(read("skills/deploy"), /Post the notes/);
});

test("a reason for a rejection that the log would change is shown first", async (t) => {
  const { page, read } = await open(t, "skills", { "candidates/deploy": DEPLOY });
  await click(page, "Reject");
  await page.getByRole("textbox").fill("it needs DB_PASSWORD=z9Y8x7W6v5U4");
  await press(page.getByRole("dialog"), "Reject");
  assert.match(await answer(page, "Go back"), /it needs DB_PASSWORD=\[redacted\]/);
  assert.equal(read("candidates/deploy"), DEPLOY);
  await press(page.getByRole("dialog"), "Reject");
  await answer(page, "Reject anyway");
  assert.equal(read("candidates/deploy"), undefined);
});

test("a merge on a locked store says that it waits, and Cancel stops it", async (t) => {
  const { box, page, read } = await open(t, "skills", { "skills/deploy": DEPLOY, "candidates/release-notes": DRAFT });
  await click(page, "Merge");
  const release = lockStore(t, box);
  await press(page.getByRole("dialog"), "Merge");
  await see(page.getByRole("dialog"), "Waiting for it");
  await confirm(page, "Cancel");
  release();
  await page.waitForTimeout(1500);
  assert.deepEqual([read("skills/deploy"), read("candidates/release-notes")], [DEPLOY, DRAFT]);
});
