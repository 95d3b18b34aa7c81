// The toast and the settings panel, inside the real DSH.

import assert from "node:assert/strict";
import { test } from "node:test";
import { launchBrowser } from "./support/browser.mjs";
import { startDshWeb } from "./support/dsh-web.mjs";
import { endless, LOOP_UNIT, startModel, text } from "./support/model.mjs";
import { click, confirm, see } from "./support/page.mjs";
import { jsonLines, sandbox } from "./support/sandbox.mjs";
import { TASK } from "./support/scenes.mjs";

test("a cut raises a toast, and the panel shows it in DSH's language and theme", async (t) => {
  const box = sandbox(t);
  const model = await startModel(t, [[endless("reasoning")], [text("All done.")]]);
  const url = await startDshWeb(box, model.url, "dsh-web");
  // This DSH's own chat throws for a moment when a retry replaces a step's text, and then goes on.
  const page = await (await launchBrowser(t)).newPage(t, { tolerated: /^conversation Definition "assistant-step" withdrew/ });
  const press = (name) => page.getByRole("button", { name, exact: true }).click();

  const subscribed = page.waitForResponse("**/pawl/api/notices");
  await page.goto(url.href);
  await subscribed;
  for (const name of ["Continue", "Choose workspace", "Open"]) await press(name);
  await page.getByRole("dialog").waitFor({ state: "detached" });
  await page.locator("textarea:enabled:not([readonly])").fill(TASK);
  const [toast] = await Promise.all([page.getByRole("alert").filter({ hasText: "pawl" }).textContent(), press("Send message")]);
  await see(page, "All done.");
  const [entry] = jsonLines(await box.pawl("journal", "--json"));
  assert.ok(toast.startsWith(`pawl cut a loop in the model's reasoning and asked again (cycle, id ${entry.id})`), toast);

  await press("Settings");
  await press("pawl");
  const panel = page.frameLocator('iframe[title="pawl"]');
  await see(panel, "1 loop, of which pawl stopped 1");
  await panel.getByRole("link", { name: "Overview" }).click();
  await see(panel.getByRole("row", { name: "DeepSeek Harness" }), "just now");
  await panel.getByRole("link", { name: "Loops" }).click();
  await see(panel.locator("mark"), LOOP_UNIT.slice(10, 40));
  await click(panel, "This was wrong");
  await confirm(panel, "Mark as wrong");
  assert.equal(JSON.parse(await box.pawl("journal", "--json")).wrong, true);

  await press("General");
  await press("Dark");
  await press("English");
  await page.getByRole("menuitem", { name: "中文" }).click();
  await press("pawl");
  await see(panel, "反复出现的问题");
  assert.equal(await panel.locator("html").evaluate((root) => getComputedStyle(root).colorScheme), "dark");
  assert.deepEqual(box.faults(), []);
});
