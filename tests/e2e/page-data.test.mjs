// The page with awkward data: files as people save them, markup in stored text, and a very large store.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { gzipSync } from "node:zlib";
import { launchBrowser } from "./support/browser.mjs";
import { seedMonth, skillText } from "./support/month.mjs";
import { importPacked } from "./support/package.mjs";
import { click, importItems, openRow, pick, see, settled, startUi, titles, visit } from "./support/page.mjs";
import { jsonLines, sandbox } from "./support/sandbox.mjs";

const { newPage } = await launchBrowser({ after });

async function open(t, box, place) {
  const { url } = await startUi(box);
  const page = await newPage(t);
  await visit(page, url, place);
  return { page, url };
}

const hexId = (number) => number.toString(16).padStart(12, "0");
const lesson = (number, fields) => ({
  type: "experience",
  id: hexId(number),
  at: number,
  origin: "user",
  note: `Lesson ${number}`,
  ...fields,
});
const experiences = async (box) => jsonLines(await box.pawl("export")).filter(({ type }) => type === "experience");

const counts = async (page) => (await page.locator(".facts dd").allTextContents()).map(Number);

test("an export from the page is previewed and imported in another home", async (t) => {
  const [source, target] = [sandbox(t), sandbox(t)];
  await seedMonth(source);
  const { page } = await open(t, source, "memory/transfer");
  const [download] = await Promise.all([page.waitForEvent("download"), click(page, "Download export")]);

  await visit(page, (await startUi(target)).url, "memory/transfer");
  await pick(page, "saved.jsonl", readFileSync(await download.path()));
  const previewed = await counts(page);
  assert.deepEqual(await experiences(target), []);
  await click(page, `Import ${previewed[0]} items`);
  await see(page, "Imported saved.jsonl");
  assert.deepEqual(await counts(page), previewed);
  const ids = async (box) => (await experiences(box)).map(({ id }) => id).sort();
  assert.deepEqual(await ids(target), await ids(source));
  assert.equal(await target.pawl("journal", "--json"), await source.pawl("journal", "--json"));
});

test("an import reads files as they are saved, and names each bad line", async (t) => {
  const box = sandbox(t);
  const { page } = await open(t, box, "memory/transfer");
  const lines = [
    "",
    JSON.stringify(lesson(1, { note: "先运行迁移" })),
    "  ",
    '{"type": "exper',
    '{"type":"recipe"}',
    JSON.stringify(lesson(2)),
    "",
  ];
  const text = `\ufeff${lines.join("\r\n")}`;
  for (const [name, content] of Object.entries({
    "wide.jsonl": Buffer.from(text, "utf16le"),
    "packed.gz": gzipSync(text),
    "notepad.txt": text,
  })) {
    await pick(page, name, content);
    assert.deepEqual(await counts(page), [2, 0, 2], name);
    assert.match(
      (await page.locator(".refusals li").allTextContents()).join("\n"),
      /^Line 4 it is not valid JSON.*\nLine 5 recipe is no type/,
    );
    assert.doesNotMatch(await page.locator(".refusals").textContent(), /line 1/);
  }
  await click(page, "Import 2 items");
  await see(page, "Imported notepad.txt");
  assert.deepEqual(
    (await experiences(box)).map(({ note }) => note),
    ["先运行迁移", "Lesson 2"],
  );

  await pick(page, "pretty.json", JSON.stringify([lesson(2), lesson(3)], null, 2));
  assert.deepEqual(await counts(page), [1, 1, 0]);
  await pick(page, "preferences.md", "\ufeff# User Preferences\r\n\r\n- Use tabs\r\n");
  assert.deepEqual(await counts(page), [1, 0, 0]);

  for (const [name, content, reason] of [
    ["blank.jsonl", "\ufeff\r\n", /it is empty/],
    ["broken.json", '[\n  {"type": "fact"}\n  {"type": "fact"}\n]', /not valid JSON.*line 3/],
    ["latin.jsonl", Buffer.from('{}\n{"note": "café"}\n', "latin1"), /^latin.jsonl: line 2 is not UTF-8/],
    ["unmarked.md", Buffer.from("# Preferences\n- Use tabs", "utf16le"), /^unmarked.md: line 1 is not UTF-8/],
    ["experiences.db", "SQLite format 3\0", /only pawl import reads/],
    ["cut.gz", gzipSync(text).subarray(0, 30), /damaged/],
  ]) {
    await pick(page, name, content);
    assert.match(await page.getByRole("alert").textContent(), reason);
  }
});

test("stored HTML and script stay text in every view", async (t) => {
  const box = sandbox(t);
  // Short, as names are clipped. If it ran, `x` would throw and so fail the test.
  const markup = "<img src onerror=x><script>x</script>";
  const project = hexId(7);
  const fields = (names) => Object.fromEntries(names.split(" ").map((name) => [name, markup]));
  await importItems(box, [
    { type: "project", id: project, name: markup },
    { type: "journal", id: "bcdfgh", at: 1, project, ...fields("rule channel reason evidence lead model session harness projectName") },
    lesson(1, { project, ...fields("note task lastReason harness"), checks: [markup], obstacles: [fields("error call withheld")] }),
    { type: "preference", id: hexId(2), text: markup, active: true },
    { type: "fact", id: hexId(3), project, subject: "project", predicate: markup, claim: { ...fields("object source"), confidence: 1 } },
    { type: "skill-record", name: "markup", turns: [markup], warnings: [markup], failReasons: [markup] },
  ]);
  box.write(join(box.pawlHome, "library/candidates/markup/SKILL.md"), skillText("markup", `Use ${markup}`, markup));
  const { Pawl } = await importPacked();
  const pawl = new Pawl({ store: join(box.pawlHome, "store.sqlite"), record: "" });
  pawl.handle({ type: "start", harness: markup, session: "1", project: { name: project } });
  pawl.command({ op: "settings.set", values: { "guard.retry.message": markup } });
  pawl.close();

  const { page, url } = await open(t, box, "overview");
  async function assertText(where, within = page.locator("main")) {
    assert.ok((await within.textContent()).includes(markup), `${where}: ${await within.textContent()}`);
    assert.equal(await page.locator("body :is(script, img:not(.brand *), [onerror])").count(), 0, where);
  }
  for (const place of ["report/brief", "overview", "loops", "skills", "memory/preferences", "memory/facts", "memory"]) {
    await visit(page, url, place);
    await assertText(place);
  }
  const row = await openRow(page, "");
  await assertText("an experience", row.locator("blockquote"));
  await click(row, "Delete");
  await assertText("a dialog", page.getByRole("dialog"));
  await page.keyboard.press("Escape");
  await visit(page, url, "memory/transfer");
  await pick(page, "markup.jsonl", JSON.stringify({ type: markup }));
  assert.match(await page.locator(".refusals").textContent(), /<img src/);
  await visit(page, url, "settings");
  assert.equal(await page.getByLabel("guard.retry.message").inputValue(), markup);
  assert.ok((await page.getByRole("combobox", { name: "Project" }).textContent()).includes(markup));
});

test("with 100,000 experiences, each step costs one small request and the page holds 25 rows", async (t) => {
  const box = sandbox(t);
  const TOTAL = 100_000;
  const projects = Array.from({ length: 10 }, (_, number) => ({ type: "project", id: hexId(number + 1), name: `project-${number}` }));
  const lessons = Array.from({ length: TOTAL }, (_, index) => lesson(index + 1, { project: projects[index % 10].id, confidence: 1 }));
  lessons[41] = { ...lessons[41], note: "Warm the zeppelin cache", terms: "zeppelin:99" };
  const { Pawl } = await importPacked();
  const pawl = new Pawl({ store: join(box.pawlHome, "store.sqlite"), record: "" });
  // Straight to the component: `pawl import` pauses between small batches, for the sake of other writers.
  pawl.command({ op: "import", items: projects });
  for (let at = 0; at < TOTAL; at += 1000) pawl.command({ op: "import", items: lessons.slice(at, at + 1000) });
  pawl.close();

  const { page, url } = await open(t, box, "overview");
  await see(page, "100,000 experiences stored");
  const asked = [];
  page.on("response", (response) => {
    const request = response.request().postDataJSON();
    if (request?.op.startsWith("memory.")) asked.push(response.body().then(({ length }) => ({ ...request, length })));
  });
  const newest = (skipped) => Array.from({ length: 25 }, (_, index) => `Lesson ${TOTAL - skipped - index}`);
  await visit(page, url, "memory");
  assert.deepEqual(await titles(page), newest(0));
  for (const [button, skipped] of [
    ["Next", 25],
    ["Next", 50],
    ["Previous", 25],
  ]) {
    await click(page, button);
    assert.deepEqual(await titles(page), newest(skipped));
    assert.ok((await page.locator("*").count()) < 500);
  }
  await see(page, "26–50 of 100,000");
  await page.getByRole("searchbox").fill("zeppelin");
  await see(page, "Warm the zeppelin cache");
  await settled(page);

  const requests = await Promise.all(asked);
  assert.deepEqual(
    requests.map(({ op, cursor }) => (cursor ? `${op} from a cursor` : op)),
    ["memory.list", ...Array(3).fill("memory.list from a cursor"), "memory.search"],
  );
  assert.ok(requests.every(({ length }) => length < 20_000));
});
