// The lines that the Windows installer writes, in real PowerShell. Wine has none, so this is the one for Linux: a folder
// stands in for the drive, and a script there for the installed copy, which it runs under Wine.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { ROOT, tool } from "../e2e/support/sandbox.mjs";
import { launcher } from "./support/programs.mjs";
import { DOWNLOADED, INSTALLED, PROFILE, PROJECT, startWine } from "./support/wine.mjs";

const logIn = startWine({ after });

const SETTINGS = {
  codex: ".codex\\hooks.json",
  "gemini-cli": ".gemini\\settings.json",
  "qwen-code": ".qwen\\settings.json",
  copilot: ".copilot\\hooks\\pawl.json",
  cursor: ".cursor\\hooks.json",
};
const NEVER_FAILING = ["gemini-cli", "qwen-code", "copilot", "cursor"];

/** The event that gets the brief, where it is not the usual one. */
const BRIEFED_ON = {
  cursor: { hook_event_name: "sessionStart", conversation_id: "cursor", workspace_roots: [PROJECT] },
  "gemini-cli": { hook_event_name: "BeforeAgent", prompt: "Add a wish list", cwd: PROJECT },
};

function lineOf(windows, harness) {
  const { hooks } = JSON.parse(windows.read(`${PROFILE}\\${SETTINGS[harness]}`));
  const [entry] = hooks.SessionStart ?? hooks.sessionStart;
  return (entry.hooks?.[0] ?? entry).command;
}

const onDrive = (box, text) => text.replace("C:", join(box.root, "drive"));

function powershell({ box }, line, input) {
  const env = { POWERSHELL_TELEMETRY_OPTOUT: "1", PAWL_PROJECT: "shop" };
  return box.run(tool("powershell", "bin/pwsh"), ["-NoProfile", "-NonInteractive", "-Command", onDrive(box, line)], { env, input });
}

/** Installs into a home that knows a pitfall. Without `home`, that is the default one. */
async function install(windows, harnesses, home) {
  const env = { PAWL_HOME: home };
  await windows.succeed(DOWNLOADED, ["install", ...harnesses, "--yes"], { env });
  await windows.succeed(DOWNLOADED, ["learn", "-"], { env, input: readFileSync(join(ROOT, "fixtures/demo/two-sessions.jsonl")) });
}

const standIn = ({ box }, program) => launcher(box, onDrive(box, program.replaceAll("\\", "/")), ["wine", program]);

async function assertBriefs(windows, harness) {
  const start = BRIEFED_ON[harness] ?? { hook_event_name: "SessionStart", source: "startup", cwd: PROJECT };
  const { code, stdout, stderr } = await powershell(windows, lineOf(windows, harness), JSON.stringify({ ...start, session_id: harness }));
  assert.deepEqual({ code, stderr }, { code: 0, stderr: "" });
  assert.match(stdout, /pnpm lint --recursive/);
  assert.equal(typeof JSON.parse(stdout), "object");
}

test("in the default home", async (t) => {
  const windows = logIn(t);
  await install(windows, Object.keys(SETTINGS));

  for (const harness of NEVER_FAILING) {
    await t.test(`${harness}'s line succeeds in silence while the program is gone`, async () => {
      assert.deepEqual(await powershell(windows, lineOf(windows, harness), "{}"), { code: 0, signal: null, stdout: "", stderr: "" });
    });
  }

  standIn(windows, INSTALLED);
  for (const harness of Object.keys(SETTINGS)) {
    await t.test(`${harness}'s line takes the payload in, and the reply out`, () => assertBriefs(windows, harness));
  }

  await t.test("the first release's line does not parse", async () => {
    const { code, stderr } = await powershell(windows, `"${INSTALLED.replaceAll("\\", "/")}" hook codex`, "{}");
    assert.equal(code, 1);
    assert.match(stderr, /ParserError[\s\S]*Unexpected token 'hook'/);
  });
});

for (const home of ["C:\\plain", "C:\\O'Neil $HOME `n (x86) & ; #1 “café” 用户", "C:\\a [b] {c} %PATH% @d"]) {
  test(`in the home ${home}`, async (t) => {
    const windows = logIn(t);
    const harnesses = ["codex", "gemini-cli"];
    await install(windows, harnesses, home);
    standIn(windows, `${home}\\bin\\pawl.exe`);
    for (const harness of harnesses) await assertBriefs(windows, harness);
    // The installer must read its own line back, or it would add a second.
    const again = await windows.succeed(DOWNLOADED, ["install", ...harnesses, "--yes"], { env: { PAWL_HOME: home } });
    for (const harness of harnesses) assert.ok(again.includes(`${harness}: nothing to change`), again);
  });
}
