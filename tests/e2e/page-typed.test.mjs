// What is typed into the page is stored as typed, or the user is asked: secrets, limits on length, and two tabs.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { launchBrowser } from "./support/browser.mjs";
import { answer, click, confirm, importItems, openPage, openRow, press, see, settled, titles, visit } from "./support/page.mjs";

const browser = await launchBrowser({ after });

const SECRET = "POSTGRES_PASSWORD=s3cr3t-Hunter42";
const MESSAGE = "guard.retry.message";
const shop = { name: "shop" };
const seed = (box) => box.pawl("memory", "add", "--project", "shop", "Warm the cache first");
const open = (t, place) => openPage(t, browser, place, { seed });

const lessons = async (query) => (await query({ op: "memory.list" })).items;
const notes = async (query) => Promise.all((await lessons(query)).map(async ({ id }) => (await query({ op: "memory.show", id })).note));
const facts = async (query) => (await query({ op: "facts.list" })).items.map(({ object }) => object);
const message = async (query) => (await query({ op: "settings.list", key: MESSAGE })).items[0].value;

/** Opens the form that adds a fact, and returns the field of its value. */
async function addFact(page, name) {
  await click(page, "Add a fact");
  await page.getByRole("textbox", { name: "Name" }).fill(name);
  return page.getByRole("textbox", { name: "Value" });
}

/** Each place that takes text: `begin` gives its field, and `stored` the texts that the store holds. */
const FORMS = {
  "a new lesson": {
    place: "memory",
    begin: (page) => click(page, "Add a lesson").then(() => page.getByRole("textbox")),
    stored: notes,
  },
  "an edit of a record": {
    place: "memory",
    begin: async (page) => click(await openRow(page, ""), "Edit").then(() => page.getByRole("textbox")),
    stored: notes,
  },
  "a preference": {
    place: "memory/preferences",
    begin: (page) => click(page, "Add a preference").then(() => page.getByRole("textbox")),
    stored: async (query) => (await query({ op: "preferences.list" })).items.map(({ text }) => text),
  },
  "a fact": { place: "memory/facts", begin: (page) => addFact(page, `fact-${Date.now() % 100_000}`), stored: facts },
  "a setting": {
    place: "settings",
    begin: (page) => page.getByLabel(MESSAGE, { exact: true }),
    save: (page) => page.getByLabel(MESSAGE, { exact: true }).press("Enter"),
    stored: async (query) => [await message(query)],
  },
};

for (const [name, { place, begin, stored, save = (page) => press(page, "Save") }] of Object.entries(FORMS)) {
  test(`${name} is neither redacted nor cut unasked`, async (t) => {
    const { page, query } = await open(t, place);
    async function assertStored(text) {
      if (place === "settings") await see(page, /^Saved$/);
      await page.locator("dialog").waitFor({ state: "detached" });
      await settled(page);
      assert.ok((await stored(query)).includes(text), JSON.stringify(await stored(query)));
    }
    const before = await stored(query);
    const field = await begin(page);

    const long = "Run the checks. ".repeat(600).trim();
    await field.selectText();
    await page.keyboard.insertText(long);
    await save(page);
    await see(page.locator(".bad"), /characters/);
    assert.equal(await field.inputValue(), long);

    await field.fill(`Start with ${SECRET} set`);
    await save(page);
    assert.deepEqual(await page.getByRole("alertdialog").locator("del").textContent(), SECRET.split("=")[1]);
    await answer(page, "Go back");
    assert.equal(await field.inputValue(), `Start with ${SECRET} set`);
    assert.deepEqual(await stored(query), before);

    await save(page);
    await answer(page, "Keep as typed");
    await assertStored(`Start with ${SECRET} set`);

    await (await begin(page)).fill(`Deploy needs ${SECRET} too`);
    await save(page);
    await answer(page, "Redact");
    await see(page.locator(".toast"), "seems to hold a secret");
    await assertStored("Deploy needs POSTGRES_PASSWORD=[redacted] too");

    const harmless = 'At a password: press Enter, then make ship MSG="$NOTE"';
    await (await begin(page)).fill(harmless);
    await save(page);
    await assertStored(harmless);
  });
}

test("a lesson's command reaches the agent with its own quotes", async (t) => {
  const { page } = await open(t, "memory");
  await click(page, "Add a lesson");
  await page.getByRole("textbox").fill('Ship with `make ship MSG="$NOTE"`');
  await confirm(page, "Save");
  await see((await openRow(page, "Ship with")).locator("blockquote"), 'make ship MSG="$NOTE"');
});

test("a setting keeps its line ends", async (t) => {
  const { page, url, query, command } = await open(t, "memory");
  await command({ op: "settings.set", values: { [MESSAGE]: "Stop.\nThink" } });
  await visit(page, url, "settings");
  await page.getByLabel(MESSAGE).press("Control+End");
  await page.keyboard.type(" again.\n");
  await see(page, /^Saved$/);
  assert.equal(await message(query), "Stop.\nThink again.");
});

test("a preference that does not fit is warned of until the warning is closed", async (t) => {
  const { page, command } = await open(t, "memory/preferences");
  const preference = (number) => `Rule ${number}: ${`keep part${number} of the work tidy, `.repeat(5)}always`;
  let count = 0;
  while (!(await command({ op: "preferences.add", text: preference(++count) })).warnings?.length) assert.ok(count < 100, "no warning");
  await page.clock.install();
  await click(page, "Add a preference");
  await page.getByRole("textbox").fill(preference(count + 1));
  await confirm(page, "Save");
  await page.clock.runFor(60_000);
  await press(page.locator(".toast.warn"), "Close");
  assert.equal(await page.locator(".toast").count(), 0);
});

test("an edit of a record overwrites another tab's only knowingly", async (t) => {
  const { page, query, command } = await open(t, "memory");
  await click(await openRow(page, ""), "Edit");
  await page.getByRole("textbox").fill("Mine");
  const [{ id }] = await lessons(query);
  await command({ op: "memory.edit", id, text: "Theirs" });
  await press(page, "Save");
  assert.equal(await answer(page, "Go back"), "Theirs");
  assert.deepEqual([await page.getByRole("textbox").inputValue(), await notes(query)], ["Mine", ["Theirs"]]);

  await press(page, "Save");
  await see(page.getByRole("alertdialog"), "Theirs");
  await command({ op: "memory.edit", id, text: "Theirs again" });
  // With the mouse, this and the next would be a double click.
  await page.getByRole("button", { name: "Overwrite" }).press("Enter");
  await see(page.getByRole("alertdialog"), "Theirs again");
  await answer(page, "Overwrite");
  assert.deepEqual(await notes(query), ["Mine"]);
});

test("a text setting overwrites another tab's only knowingly", async (t) => {
  const { page, query, command } = await open(t, "settings");
  const field = page.getByLabel(MESSAGE);
  await field.fill("Mine");
  await command({ op: "settings.set", values: { [MESSAGE]: "Theirs" } });
  await field.press("Enter");
  assert.equal(await answer(page, "Go back"), "Theirs");
  assert.deepEqual([await field.inputValue(), await message(query)], ["Mine", "Theirs"]);
  await field.press("Enter");
  await answer(page, "Overwrite");
  await see(page, /^Saved$/);
  assert.equal(await message(query), "Mine");
});

test("a fact replaces only a value that the user has seen", async (t) => {
  const { page, query, command } = await open(t, "memory/facts");
  for (const [name, value] of Object.entries({ "build-tool": "bazel", "build-command": "make all" })) {
    await (await addFact(page, name)).fill(value);
    await confirm(page, "Save");
  }
  assert.deepEqual((await titles(page)).sort(), ["build-command", "build-tool"]);

  await (await addFact(page, "build-tool")).fill("buck");
  await press(page, "Save");
  assert.equal(await answer(page, "Go back"), "bazel");
  await confirm(page, "Cancel");

  await click(page.locator(".row", { hasText: "build-tool" }), "Edit");
  await page.getByRole("textbox", { name: "Value" }).fill("ninja");
  await command({ op: "facts.set", project: shop, predicate: "build-tool", object: "meson" });
  await press(page, "Save");
  assert.equal(await answer(page, "Overwrite"), "meson");
  assert.deepEqual((await facts(query)).sort(), ["make all", "ninja"]);
});

test("deleting a record first lists the preference that came from it", async (t) => {
  const { box, page, url, query, command } = await open(t, "overview");
  const steps = ["cart", "tax", "total"].map((name) => ({ tool: "bash", input: `cat ${name}.py`, ok: true, output: "pass" }));
  const task = "Never push directly to main. Fix the rounding in checkout.";
  await box.pawl(
    "learn",
    box.write("turn.jsonl", JSON.stringify({ id: "1", workspace: "shop", task, steps, final: "Done.", end: "completed" })),
  );
  const [{ id, text }] = (await query({ op: "preferences.list" })).items;
  await command({ op: "preferences.approve", id });

  await visit(page, url, "memory");
  await click(await openRow(page, /Never push|Fix the rounding/), "Delete");
  assert.ok((await page.getByRole("dialog").getByRole("listitem").allTextContents()).includes(`Preference ${text}`));
  assert.equal((await query({ op: "preferences.list" })).items.length, 1);
  await confirm(page, "Delete");
  assert.deepEqual((await query({ op: "preferences.list" })).items, []);
});

test("two projects in folders of one name are told apart in choosers, rows and dialogs", async (t) => {
  const { box, page, url, query, command } = await open(t, "overview");
  for (const parent of ["billing", "search"]) {
    const project = { folder: `${box.work}/${parent}/api` };
    await command({ op: "memory.add", project, text: `A lesson of ${parent}` });
    await command({ op: "preferences.add", project, text: `A preference of ${parent}` });
    await command({ op: "facts.set", project, predicate: "team", object: parent });
  }
  const projects = (await query({ op: "projects.list" })).items.filter(({ name }) => name === "api");
  await importItems(
    box,
    projects.map(({ id }, at) => ({ type: "journal", id: `bcdfg${"hj"[at]}`, at: at + 1, rule: "cycle", project: id, projectName: "api" })),
  );
  async function assertLabels(within) {
    for (const label of ["billing/api", "search/api"])
      await within.getByText(label, { exact: true }).first().waitFor({ state: "attached" });
  }
  await page.reload();
  await assertLabels(page.locator("header"));
  for (const place of ["loops", "memory", "memory/preferences", "memory/facts"]) {
    await visit(page, url, place);
    await assertLabels(page.locator(".rows"));
  }
  await click(page, "Add a fact");
  await assertLabels(page.getByRole("dialog"));
  await confirm(page, "Cancel");
  await click(page.locator(".row", { hasText: "billing/api" }), "Delete");
  await see(page.getByRole("dialog"), "billing/api");
});
