// `pawl ui` in a sandbox, and ways to drive its page.

import assert from "node:assert/strict";
import { once } from "node:events";
import { request } from "node:http";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { text } from "node:stream/consumers";
import { built, eventually, jsonLines, sandbox } from "./sandbox.mjs";

export const PLACES = [
  "report",
  "report/brief",
  "overview",
  "loops",
  ...["experiences", "preferences", "facts", "transfer"].map((part) => `memory/${part}`),
  ...["candidates", "enabled", "archived", "history"].map((part) => `skills/${part}`),
  "settings",
];

export const importItems = (box, items) =>
  box.pawl("import", box.write("items.jsonl", items.map((item) => JSON.stringify(item)).join("\n")));

/** Waits for a server's run to print its address. */
export async function printedAddress(run) {
  const address = () => run.stdout.match(/http:\/\/127\.0\.0\.1:\d+\S*(?=\s)/)?.[0];
  await eventually("the server's address", () => address() || run.child.exitCode !== null);
  if (!address()) throw new Error(`the server ended:\n${run.stdout}${run.stderr}`);
  return new URL(address());
}

/** Starts `pawl ui`. Returns `{ url, run }`; the address holds the token. */
export async function startUi(box, options) {
  const run = box.start(built("pawl"), ["ui", "--port", "0", "--no-open"], options);
  return { url: await printedAddress(run), run };
}

/** Waits until no part of the page loads and no button works, for two frames: an opened row starts to load only in the next. */
export async function settled(page) {
  await page.locator("main").evaluate(async () => {
    for (let calm = 0; calm < 2; calm = document.querySelector("[aria-busy], [aria-disabled]") ? 0 : calm + 1) {
      await new Promise(requestAnimationFrame);
    }
  });
}

/** Loads a place in the page, such as `memory/facts`. */
export async function visit(page, url, place) {
  const isLoaded = page.url().startsWith(url.origin);
  await page.goto(`${isLoaded ? `${url.origin}/` : url}#/${place}`);
  await settled(page);
}

/** A sandbox that `options.seed` fills, its `pawl ui`, and a page of `browser` at a place. Other options are the page's. */
export async function openPage(t, browser, place, { seed, ...options } = {}) {
  const box = sandbox(t);
  await seed?.(box);
  const { url, run } = await startUi(box);
  const page = await browser.newPage(t, options);
  await visit(page, url, place);
  const listed = async (...args) => jsonLines(await box.pawl(...args, "--json"));
  const exported = async (type) => jsonLines(await box.pawl("export")).filter((item) => item.type === type);
  /** Asks the server as another tab would. */
  async function send(route, body) {
    const response = await exchange(url, `/api/${route}`, { body, headers: { authorization: `Bearer ${url.searchParams.get("token")}` } });
    assert.equal(response.status, 200, response.body);
    return JSON.parse(response.body);
  }
  return { box, page, url, run, listed, exported, query: (body) => send("query", body), command: (body) => send("command", body) };
}

/** Takes the store's write lock, and returns what releases it. */
export function lockStore(t, box) {
  const database = new DatabaseSync(join(box.pawlHome, "store.sqlite"));
  database.exec("PRAGMA busy_timeout = 10000; BEGIN IMMEDIATE");
  const release = () => database.isOpen && database.close();
  t.after(release);
  return release;
}

/** Fails unless the text comes to be visible within a page or a locator. */
export const see = (within, text) => within.getByText(text).filter({ visible: true }).first().waitFor();

/** Presses a button whose action may stay unfinished, behind a question or a lock. */
export const press = (within, name) => within.getByRole("button", { name, exact: true }).click();

/** Presses a button within a page or a locator, and waits for what it starts. */
export async function click(within, name) {
  await press(within, name);
  await settled(within.page?.() ?? within);
}

/** Presses a button of the open dialog, which must then close. */
export async function confirm(page, name) {
  await page.getByRole("dialog").getByRole("button", { name, exact: true }).click();
  await page.locator("dialog").waitFor({ state: "detached" });
  await settled(page);
}

/** Answers the question that interrupts an action, and returns the text that it quoted. */
export async function answer(page, name) {
  const question = page.getByRole("alertdialog");
  await question.waitFor();
  const quoted = await question.locator("pre").allTextContents();
  await press(question, name);
  await page.locator("[role=alertdialog]").waitFor({ state: "detached" });
  await settled(page);
  return quoted.join("");
}

/** Reloads a page that has `mayAskToStay`. Fails unless the browser asks first; `leaves` is the user's answer. */
export async function reloadAfterAsking(page, { leaves = false } = {}) {
  const asked = page.waitForEvent("dialog");
  await page.evaluate(() => void setTimeout(() => location.reload()));
  const dialog = await asked;
  await (leaves ? Promise.all([page.waitForEvent("load"), dialog.accept()]) : dialog.dismiss());
}

/** Gives the import a file, and waits for its preview or refusal. */
export async function pick(page, name, content) {
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), click(page, "Choose a file")]);
  await chooser.setFiles({ name, mimeType: "application/octet-stream", buffer: Buffer.from(content) });
  await see(page.locator("main"), name);
}

export const card = (page, name) => page.getByRole("region", { name, exact: true });

export async function choose(page, label, option) {
  await page.getByRole("combobox", { name: label, exact: true }).selectOption({ label: option });
  await settled(page);
}

export const titles = (page) => page.locator(".row-title").allTextContents();

/** Unfolds the first row whose title holds `title`, and returns it. */
export async function openRow(page, title) {
  const row = page.locator("details", { has: page.locator(".row-title", { hasText: title }) }).first();
  if ((await row.getAttribute("open")) === null) await row.locator("summary").click();
  await settled(page);
  return row;
}

/** One HTTP exchange. Unlike `fetch`, it can send any `Host`. Returns `{ status, headers, body }`. */
export async function exchange(url, path, { body, headers, method = body === undefined ? "GET" : "POST" } = {}) {
  const outgoing = request(url, { path, method, headers: { "content-type": "application/json", ...headers }, agent: false });
  // A server may answer and hang up before it has read everything.
  outgoing.on("error", () => {});
  const [response] = await once(outgoing.end(typeof body === "object" ? JSON.stringify(body) : body), "response");
  return { status: response.statusCode, headers: response.headers, body: await text(response) };
}
