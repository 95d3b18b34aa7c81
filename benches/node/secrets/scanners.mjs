// secretlint and detect-secrets, both offline, behind one signature.

import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { extname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { ROOT } from "../../../tests/e2e/support/sandbox.mjs";

/** @typedef {{ firstLine: number, lastLine: number, byEntropy: boolean }} Find Lines count from 1. */
/** @typedef {{ name: string, scan: (texts: string[]) => Promise<Find[][]> }} Scanner */

/** Rules that need neither a prefix nor a label. The last two take any 64 hex digits, and any public address. */
const ENTROPY_RULES = new Set([
  "Base64 High Entropy String",
  "Hex High Entropy String",
  "@secretlint/secretlint-rule-secp256k1-privatekey",
  "Public IP (ipv4)",
]);

/** Some of secretlint's rules for npm and Google Cloud read only files with such names. The others read any. */
const SECRETLINT_FILES = ["package.json", ".npmrc"];

/** One file type for each set of syntaxes in detect-secrets' keyword detector, and YAML, which it parses first. */
const DETECT_SECRETS_EXTENSIONS = ["go", "c", "cpp", "js", "ini", "yaml"];

/** @param {string} name */
const install = (name) => execFileSync(join(ROOT, "scripts/tools.sh"), [name], { stdio: ["ignore", 2, 2] });

/** @type {Scanner["scan"]} */
async function secretlint(texts) {
  install("secretlint");
  const { resolve } = createRequire(join(ROOT, ".tools/secretlint/package.json"));
  const load = (name) => import(pathToFileURL(resolve(`@secretlint/${name}`)).href);
  const { lintSource } = await load("core");
  (await load("profiler")).secretLintProfiler.setEnabled(false);
  const rules = [];
  for (const name of ["preset-recommend", "secp256k1-privatekey"]) {
    const { creator } = await load(`secretlint-rule-${name}`);
    rules.push({ id: creator.meta.id, rule: creator });
  }
  const finds = texts.map(() => []);
  for (const [index, content] of texts.entries()) {
    for (const filePath of SECRETLINT_FILES) {
      const source = { content, filePath, ext: extname(filePath), contentType: "text" };
      const { messages } = await lintSource({ source, options: { config: { rules } } });
      for (const { loc, ruleId } of messages) {
        finds[index].push({ firstLine: loc.start.line, lastLine: loc.end.line, byEntropy: ENTROPY_RULES.has(ruleId) });
      }
    }
  }
  return finds;
}

/** @type {Scanner["scan"]} */
async function detectSecrets(texts) {
  install("detect-secrets");
  const folder = mkdtempSync(join(tmpdir(), "pawl-bench-"));
  try {
    for (const [index, text] of texts.entries()) {
      for (const extension of DETECT_SECRETS_EXTENSIONS) writeFileSync(join(folder, `${index}.${extension}`), `${text}\n`);
    }
    // Without --no-verify, it sends what it finds to the vendors.
    const report = execFileSync(join(ROOT, ".tools/detect-secrets/bin/detect-secrets"), ["scan", "--no-verify", "--all-files", "."], {
      cwd: folder,
      env: { ...process.env, PYTHONUTF8: "1" },
      maxBuffer: Number.POSITIVE_INFINITY,
    });
    const finds = texts.map(() => []);
    for (const [file, secrets] of Object.entries(JSON.parse(report).results)) {
      for (const { line_number: line, type } of secrets) {
        finds[Number.parseInt(file, 10)].push({ firstLine: line, lastLine: line, byEntropy: ENTROPY_RULES.has(type) });
      }
    }
    return finds;
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** @type {Scanner[]} */
export const SCANNERS = [
  { name: "secretlint", scan: secretlint },
  { name: "detect-secrets", scan: detectSecrets },
];
