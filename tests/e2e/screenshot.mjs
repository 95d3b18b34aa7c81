// Makes docs/guide/page.png from invented sessions, with what dist holds: .tools/node/bin/node tests/e2e/screenshot.mjs

import { join } from "node:path";
import { launchBrowser } from "./support/browser.mjs";
import { seedHistory } from "./support/month.mjs";
import { startUi, visit } from "./support/page.mjs";
import { ROOT, sandbox } from "./support/sandbox.mjs";

const cleanUps = [];
const scope = { after: (cleanUp) => cleanUps.unshift(cleanUp) };
try {
  const box = sandbox(scope);
  await seedHistory(box);
  const { url } = await startUi(box);
  const { newPage } = await launchBrowser(scope);
  const page = await newPage(scope, { viewport: { width: 1088, height: 600 }, deviceScaleFactor: 1.5 });
  await visit(page, url, "report");
  await page.screenshot({ path: join(ROOT, "docs/guide/page.png"), fullPage: true });
} finally {
  for (const cleanUp of cleanUps) await cleanUp();
}
