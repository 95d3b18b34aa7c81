// Writes the other languages' types and the reference pages from the protocol crate's document.
//
//   main.ts DOCUMENT [--check]
//
// With --check it writes nothing, and fails naming each file that is stale.

import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, extname, join } from "node:path";
import { parseArgs } from "node:util";
import type { Document } from "./document.ts";
import * as markdown from "./markdown.ts";
import * as python from "./python.ts";
import { readProtocol } from "./read.ts";
import * as typescript from "./typescript.ts";

const ROOT = join(import.meta.dirname, "../..");

/** The harnesses whose plugins are in the npm package. */
const PLUGINS = ["dsh", "opencode", "pi"];

const readJson = (path: string) => JSON.parse(readFileSync(path, "utf8"));

/** The text of each file, by its path in the repository. */
function generate(document: Document): Record<string, string> {
  const protocol = readProtocol(document);
  const tools = PLUGINS.map((harness) => [harness, readJson(join(ROOT, "hosts/harness/src", harness, "tools.json"))]);
  return {
    "hosts/node/src/generated/protocol.ts": typescript.types(protocol),
    "hosts/node/src/generated/constants.ts": typescript.constants(protocol),
    "hosts/node/src/generated/tools.ts": typescript.toolKinds(Object.fromEntries(tools)) + typescript.agentTools(document.agentTools),
    "hosts/python/src/pawl/protocol.py": python.types(protocol),
    "hosts/python/src/pawl/_console.py": python.consoleCalls(protocol),
    "hosts/python/src/pawl/_constants.py": python.constants(protocol),
    "docs/reference/protocol.md": markdown.protocolPage(protocol),
    "docs/reference/settings.md": markdown.settingsPage(document.settings),
  };
}

function formatted(path: string, text: string): string {
  const pipe = (input: string, program: string, ...args: string[]) => execFileSync(program, args, { cwd: ROOT, input, encoding: "utf8" });
  const ruff = (input: string, ...args: string[]) =>
    pipe(input, join(ROOT, ".tools/python-lint/bin/ruff"), ...args, "--quiet", "--no-cache", "--stdin-filename", path);
  switch (extname(path)) {
    case ".ts":
      return pipe(text, process.execPath, "node_modules/.bin/biome", "format", "--stdin-file-path", path);
    case ".py":
      return ruff(ruff(text, "check", "--select", "F401,I", "--fix-only"), "format");
    default:
      return text;
  }
}

const { values, positionals } = parseArgs({ options: { check: { type: "boolean" } }, allowPositionals: true });
const [documentPath] = positionals;
if (!documentPath) throw new Error("usage: main.ts DOCUMENT [--check]");

for (const [path, draft] of Object.entries(generate(readJson(documentPath)))) {
  const file = join(ROOT, path);
  const text = formatted(path, draft);
  if (existsSync(file) && readFileSync(file, "utf8") === text) continue;
  if (values.check) {
    console.error(`${path} is stale: run \`./x generate\``);
    process.exitCode = 1;
  } else {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text);
    console.log(`wrote ${path}`);
  }
}
