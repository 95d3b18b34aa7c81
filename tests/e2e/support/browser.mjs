// Real Chromium, as `scripts/tools.sh chromium` found it.

import assert from "node:assert/strict";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { tool } from "./sandbox.mjs";

const WAIT_MS = 45_000;
const LOCAL = /^(http:\/\/127\.0\.0\.1:|file:|data:|blob:|about:)/;

/** No name resolves, so nothing can leave the machine. Drawing without a pretended GPU is quicker. */
const FLAGS = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--disable-gpu"];

/**
 * Starts a browser with a home of its own. It closes with `scope`: a test, or `{ after }` for a whole file.
 *
 * `newPage(t, options)` gives a Playwright page in a fresh context, with that context's `options`. The test `t` fails
 * if the page throws, breaks its content security policy, opens an alert or asks for anything beyond this machine.
 * `options.tolerated` matches the errors that it may throw. With `options.mayAskToStay`, the test answers `beforeunload`.
 */
export async function launchBrowser(scope) {
  const home = mkdtempSync(join(tmpdir(), "pawl-e2e-browser-"));
  const env = { PATH: "/usr/bin:/bin", HOME: home, LANG: "C.UTF-8" };
  const browser = await chromium.launch({ executablePath: tool("chromium", "chromium"), args: FLAGS, env });
  scope.after(async () => {
    await browser.close();
    rmSync(home, { recursive: true, force: true, maxRetries: 5 });
  });

  async function newPage(t, { tolerated, mayAskToStay, ...options } = {}) {
    const context = await browser.newContext({ locale: "en-US", viewport: { width: 1200, height: 900 }, ...options });
    context.setDefaultTimeout(WAIT_MS);
    const faults = [];
    context.on("weberror", (fault) => tolerated?.test(fault.error().message) || faults.push(fault.error().stack));
    context.on("console", (message) => message.text().includes("Content Security Policy") && faults.push(message.text()));
    context.on("dialog", (dialog) => {
      if (mayAskToStay && dialog.type() === "beforeunload") return;
      faults.push(`a dialog: ${dialog.message()}`);
      return dialog.dismiss();
    });
    context.on("request", (request) => LOCAL.test(request.url()) || faults.push(`a request for ${request.url()}`));
    t.after(async () => {
      await context.close();
      assert.deepEqual(faults, []);
    });
    return context.newPage();
  }
  return { newPage };
}
