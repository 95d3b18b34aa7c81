// The page says what an import changes, how far a failed one got, and what an export leaves out.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { launchBrowser } from "./support/browser.mjs";
import { click, openPage, pick, press, reloadAfterAsking, see, visit } from "./support/page.mjs";

const browser = await launchBrowser({ after });
const open = (t) => openPage(t, browser, "memory/transfer", { mayAskToStay: true });

const WITH_SECRET = "Start with DB_PASSWORD=z9Y8x7W6v5U4 set";
const LESSONS = Array.from({ length: 60 }, (_, at) =>
  JSON.stringify({ type: "experience", id: String(at + 1).padStart(12, "0"), at: at + 1, origin: "user", note: `Lesson ${at}` }),
).join("\n");

/** Starts to import `LESSONS`, and returns the request of its second batch, which is held back. */
async function importUntilSecondBatch(page) {
  const held = Promise.withResolvers();
  let batches = 0;
  await page.route("**/api/command", (route) => (++batches === 2 ? held.resolve(route) : route.continue()));
  await pick(page, "lessons.jsonl", LESSONS);
  await press(page, "Import 60 items");
  return held.promise;
}

test("the preview lists the settings and preferences that a file would change", async (t) => {
  const { page, query } = await open(t);
  for (const [name, content] of Object.entries({ "other.json": '{"enabled": false}', "notes.md": "# Food preferences\n\n- Olives\n" })) {
    await pick(page, name, content);
    await page.locator(".refusals li").waitFor();
    assert.ok(await page.getByRole("button", { name: "Nothing to import" }).isDisabled());
  }
  await pick(page, "settings.json", '{"type": "settings", "user": {"enabled": false}}');
  await see(page.locator(".changes"), "enabled becomes false");
  await pick(page, "preferences.md", "# User Preferences\n\n- Use tabs\n- Answer briefly\n");
  for (const text of ["Use tabs", "Answer briefly"]) await see(page.locator(".changes"), text);
  await click(page, "Cancel");
  assert.deepEqual((await query({ op: "preferences.list" })).items, []);
  assert.ok((await query({ op: "settings.list" })).items.every(({ source }) => source === "default"));
});

test("an import that fails behind another view says how far it got, and the same file finishes it", async (t) => {
  const { page, url, query } = await open(t);
  const route = await importUntilSecondBatch(page);
  await reloadAfterAsking(page);
  await visit(page, url, "loops");
  await route.abort();
  const report = "lessons.jsonl stopped with at least 25 of 60 items imported. Importing the file again finishes it.";
  await see(page.locator(".toast"), report);
  assert.equal((await query({ op: "memory.list" })).total, 25);

  await page.getByRole("link", { name: "Show" }).click();
  await see(page.getByRole("alert"), report);
  await page.reload();
  await pick(page, "again.jsonl", LESSONS);
  await click(page, "Import 35 items");
  await see(page, "Imported again.jsonl");
  assert.equal((await query({ op: "memory.list" })).total, 60);
});

test("an import that a harness's closed panel cut short is reported when the panel opens again", async (t) => {
  const { page, url } = await open(t);
  await page.goto(`${url}&embedded#/memory/transfer`);
  await importUntilSecondBatch(page);
  await reloadAfterAsking(page, { leaves: true });
  await see(page.locator(".toast"), "at least 25 of 60 items imported");
});

test("an export says what is redacted and what is left out", async (t) => {
  const { page, command } = await open(t);
  await command({ op: "preferences.add", text: WITH_SECRET, asTyped: true });
  await command({ op: "memory.add", text: "Deploy needs API_TOKEN=a1B2c3D4e5F6g7H8" });
  await see(page, "a secret that you kept as typed is in the file. Skills and memory files are not");
  const [download] = await Promise.all([page.waitForEvent("download"), click(page, "Download export")]);
  await see(page.locator(".toast"), "In 1 item, [redacted] stands for");
  assert.ok(readFileSync(await download.path(), "utf8").includes(WITH_SECRET));
});

test("the preview tells of a secret in the user's own file, which can be kept", async (t) => {
  const { page, query } = await open(t);
  await pick(page, "preferences.md", `# User Preferences\n\n- ${WITH_SECRET}\n`);
  await see(page.locator(".changes"), "seems to hold a secret");
  await page.getByRole("checkbox").click();
  await see(page.locator(".changes"), WITH_SECRET);
  await click(page, "Import 1 item");
  await see(page, "Imported preferences.md");
  assert.equal((await query({ op: "preferences.list" })).items[0].text, WITH_SECRET);
});
