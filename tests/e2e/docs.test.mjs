// Every relative link in the READMEs and the manual leads to a file, and every anchor to a heading.

import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";

const ROOT = join(import.meta.dirname, "../..");

const withoutCodeBlocks = (markdown) => markdown.replace(/^ *(`{3,}).*\n[\s\S]*?^ *\1 *$/gm, "");

function linksIn(markdown) {
  const prose = withoutCodeBlocks(markdown).replace(/(`+).+?\1/g, "code");
  return [...prose.matchAll(/\]\(([^)\s]+)[^)]*\)/g)].map(([, target]) => target).filter((target) => !/^[a-z]+:/.test(target));
}

/** The anchors that GitHub gives to the headings. */
function anchorsIn(markdown) {
  const anchors = new Set();
  for (const [, heading] of withoutCodeBlocks(markdown).matchAll(/^#+ (.+)$/gm)) {
    const text = heading.replace(/\]\([^)]*\)/g, "").toLowerCase();
    const slug = text.replace(/[^\p{L}\p{N}_ -]/gu, "").replaceAll(" ", "-");
    let anchor = slug;
    for (let copy = 1; anchors.has(anchor); copy++) anchor = `${slug}-${copy}`;
    anchors.add(anchor);
  }
  return anchors;
}

function resolves(page, link) {
  const [path, anchor] = link.split("#").map(decodeURIComponent);
  const target = path ? join(ROOT, dirname(page), path) : join(ROOT, page);
  if (!existsSync(target)) return false;
  return !anchor || !target.endsWith(".md") || anchorsIn(readFileSync(target, "utf8")).has(anchor);
}

const manual = readdirSync(join(ROOT, "docs"), { recursive: true }).filter((name) => name.endsWith(".md"));

test("links and anchors are read as GitHub reads them", () => {
  const markdown = "# `pawl run`\n## pawl's home\n## pawl's home\n```sh\n# [no](a.md)\n```\n[`b`](b.md#c) `[no](d.md)` [e](https://e.test)";
  assert.deepEqual(linksIn(markdown), ["b.md#c"]);
  assert.deepEqual([...anchorsIn(markdown)], ["pawl-run", "pawls-home", "pawls-home-1"]);
  assert.ok(!resolves("README.md", "docs/no-such-page.md"));
  assert.ok(!resolves("README.md", "docs/README.md#no-such-heading"));
});

test("every relative link and anchor resolves", () => {
  const readmes = [...readdirSync(ROOT).filter((name) => /^README.*\.md$/.test(name)), "fixtures/README.md", "fixtures/hosts/README.md"];
  const broken = [...readmes, ...manual.map((name) => join("docs", name))].flatMap((page) =>
    linksIn(readFileSync(join(ROOT, page), "utf8"))
      .filter((link) => !resolves(page, link))
      .map((link) => `${page}: ${link}`),
  );
  assert.deepEqual(broken, []);
});

test("the manual's index lists every page", () => {
  const listed = linksIn(readFileSync(join(ROOT, "docs/README.md"), "utf8")).map((link) => join(link));
  const missing = manual.filter((name) => name !== "README.md" && !listed.includes(name));
  assert.deepEqual(missing, []);
});
