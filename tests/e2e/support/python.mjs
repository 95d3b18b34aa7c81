// The wheel, installed outside the checkout as a user would install it.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { globSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { ROOT, tool } from "./sandbox.mjs";

const sitePackages = (venv) => globSync(join(venv, "lib/python*/site-packages"))[0];

/**
 * Installs the wheel and its dependency in a new virtual environment, which lasts as long as this process.
 * With `tools`, it also sees pytest, psycopg and the OpenAI client. Returns the interpreter's path.
 */
export function installWheel({ tools = false } = {}) {
  const [wheel] = globSync(join(ROOT, "dist/pawl-*-py3-none-any.whl"));
  assert.ok(wheel, "dist/ has no wheel: run `./x dist`");
  const folder = mkdtempSync(join(tmpdir(), "pawl-e2e-python-"));
  process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
  const venv = join(folder, "venv");
  const python = join(venv, "bin/python");
  const run = (...args) => execFileSync(tool("python", "bin/python"), args, { env: { HOME: folder }, stdio: ["ignore", 2, 2] });
  run("-m", "venv", "--without-pip", venv);
  const offline = ["--no-index", "--disable-pip-version-check", "--find-links", tool("python-wheels", ".")];
  run("-m", "pip", "--python", python, "install", "--quiet", "--root-user-action=ignore", ...offline, wheel);
  if (tools) writeFileSync(join(sitePackages(venv), "tools.pth"), sitePackages(tool("python", ".")));
  return python;
}
