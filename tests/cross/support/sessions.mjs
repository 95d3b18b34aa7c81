// The recorded sessions of Claude Code and Codex, as they would have gone on a given machine.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { jsonLines, ROOT } from "../../e2e/support/sandbox.mjs";

const SCENE = "tool-failure-then-fix.jsonl";
const UUID = /[0-9a-f]{8}(?=(-[0-9a-f]{4}){3}-[0-9a-f]{12})/g;

/** What fails and what works, in each shell. */
export const POSIX = {
  failing: "pnpm lint --all-packages",
  error: "error: unknown option '--all-packages'",
  fixed: "pnpm lint --recursive",
};
export const POWERSHELL = {
  tool: "PowerShell",
  failing: ".\\tools\\lint.ps1 -AllPackages",
  error: "lint.ps1: A parameter cannot be found that matches parameter name 'AllPackages'.\r",
  fixed: ".\\tools\\lint.ps1 -Recurse",
};

const TASKS = ["Add a gift note to the order page", "Show the stock level in search results", "Round the prices in the café's basket"];

/** Session `number`, from 0 to 2: its hooks' `payloads`, and its `log`, which is written into the user's folder. */
export function session(machine, harness, number, shell, folder = machine.project) {
  const moved = (text) =>
    text
      .replace(/^\/srv\/demo\/home(.*)/, (_, rest) => machine.profile + rest.replaceAll("/", machine.separator))
      .replace("file:///srv/demo/work", () => encodeURI(`file:///${folder.replaceAll("\\", "/").replace(/^\//, "")}`))
      .replaceAll("/srv/demo/work", () => folder)
      .replace(UUID, (start) => `${start.slice(0, -1)}${number}`)
      .replaceAll("Which port does the app use?", TASKS[number])
      .replaceAll("cat: app.ini: No such file or directory", shell.error)
      .replaceAll("cat app.ini", shell.failing)
      .replaceAll("cat conf/app.ini", shell.fixed)
      .replaceAll("port=8080", "No problems found.")
      .replaceAll("The port is 8080.", "That is done, and the linter passes.")
      .replace(/^Bash$/, (harness === "claude-code" && shell.tool) || "Bash");
  // Codex keeps a call's arguments as JSON in a text.
  const revive = (key, value) => {
    if (typeof value !== "string") return value;
    return key === "arguments" ? JSON.stringify(JSON.parse(value, revive)) : moved(value);
  };
  const read = (...path) => {
    const lines = jsonLines(readFileSync(join(ROOT, "fixtures/transcripts", harness, ...path), "utf8"));
    return JSON.parse(JSON.stringify(lines), revive);
  };
  const payloads = read("hooks", SCENE);
  const lines = read(SCENE).map((line) => `${JSON.stringify(line)}\n`);
  return { payloads, log: machine.write(payloads[0].transcript_path, lines.join("")) };
}

/** Sends each payload to the hook, after `mark`. Returns all that the agent was told. */
export async function play(machine, harness, payloads, mark = "") {
  const told = [];
  for (const payload of payloads) {
    const reply = await machine.box.succeed(machine.program, ["hook", harness], { input: mark + JSON.stringify(payload) });
    told.push(...jsonLines(reply).flatMap(({ hookSpecificOutput }) => hookSpecificOutput?.additionalContext ?? []));
  }
  assert.deepEqual(machine.faults(), []);
  return told.join("\n");
}

/** Two sessions make the same mistake, and a third is told the fix as it starts. `folders` are theirs, if not the project's. */
export async function assertWarnsThirdSession(machine, harness, shell, { folders = [], mark } = {}) {
  const payloads = (number) => session(machine, harness, number, shell, folders[number]).payloads;
  assert.equal(await play(machine, harness, payloads(0), mark), "");
  await play(machine, harness, payloads(1), mark);
  const brief = await play(machine, harness, payloads(2).slice(0, 2), mark);
  assert.ok(brief.includes(shell.fixed.split(" ").at(-1)), `the third session was told: ${brief}`);
}
