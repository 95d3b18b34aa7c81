// The command at work under Wine: hooks, logs, background jobs and servers.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { endless, startModel, text } from "../e2e/support/model.mjs";
import { startServer } from "../e2e/support/proxy.mjs";
import { eventually, jsonLines } from "../e2e/support/sandbox.mjs";
import { ask } from "../e2e/support/streams.mjs";
import { assertReplaysNative, assertRunsDemo } from "./support/checks.mjs";
import { assertWarnsThirdSession, POWERSHELL, play, session } from "./support/sessions.mjs";
import { DOWNLOADED, PROFILE, PROJECT, startWine } from "./support/wine.mjs";

const logIn = startWine({ after });

const LESSON = "Run the lint script with -Recurse, since it has no -AllPackages parameter.";
const REPLY = JSON.stringify({ whatWorked: "-Recurse", whatFailed: "-AllPackages", whatToTryDifferently: "", reusableLesson: LESSON });

const address = (run) => eventually("the address", () => run.stdout.match(/http:\/\/127\.0\.0\.1:\d+\S*(?=\s)/)?.[0]);

const completion = (content) => JSON.stringify({ choices: [{ message: { content }, finish_reason: "stop" }] });

async function assertLearnsLesson(windows) {
  await eventually("the lesson", async () => windows.faults().length || (await windows.pawl("export")).includes(LESSON));
  assert.deepEqual(windows.faults(), []);
  // This waits for the worker, which must not outlive its test.
  await windows.pawl("jobs", "run");
}

test("the demo runs", (t) => assertRunsDemo(logIn(t)));

test("it computes the same bytes as Linux", (t) => assertReplaysNative(logIn(t)));

for (const harness of ["claude-code", "codex"]) {
  test(`${harness}'s hooks learn a pitfall in a repository, however its folder is spelled`, async (t) => {
    const windows = logIn(t);
    await windows.box.succeed("git", ["init", windows.local(PROJECT)]);
    windows.write(`${PROJECT}\\src\\order.ts`, "");
    const folders = [PROJECT, `${PROJECT}\\src`, PROJECT.replace("C:", "c:").replaceAll("\\", "/")];
    // Windows PowerShell puts a byte-order mark before what it pipes.
    await assertWarnsThirdSession(windows, harness, POWERSHELL, { folders, mark: "\uFEFF" });
    assert.equal(jsonLines(await windows.pawl("project", "list", "--json")).length, 1);
  });
}

test("`learn --all` finds the user's logs, and reads them once", async (t) => {
  const windows = logIn(t);
  session(windows, "claude-code", 0, POWERSHELL);
  session(windows, "codex", 1, POWERSHELL);
  const learn = async () => jsonLines(await windows.pawl("learn", "--all", "--json")).map(({ calls, failed }) => [calls, failed]);
  assert.deepEqual(await learn(), [
    [2, 1],
    [2, 1],
  ]);
  assert.deepEqual(await learn(), []);
  const pitfall = jsonLines(await windows.pawl("report", "--json")).find(({ kind }) => kind === "pitfall");
  assert.equal(pitfall?.sessions, 2);
  assert.match(pitfall.fix, /-Recurse/);
});

test("a hook's output ends while the job that it started waits for the model", async (t) => {
  const windows = logIn(t);
  const asked = [];
  const model = await startServer(t, (_, response) => asked.push(response));
  await windows.pawl("backend", "openai", "--url", `${model.url}/v1`, "--model", "mock");
  const { payloads } = session(windows, "claude-code", 0, POWERSHELL);
  for (const payload of payloads) {
    const { child } = windows.start(DOWNLOADED, ["hook", "claude-code"]);
    child.stdin.end(JSON.stringify(payload));
    // Not standard error: Wine hands that to every process, for its own messages.
    await eventually(`the end of ${payload.hook_event_name}'s output`, () => child.stdout.readableEnded && child.exitCode === 0);
  }
  const response = await eventually("the job's request", () => asked[0]);
  assert.ok(!response.destroyed, "the job gave up before the hook's output ended");
  model.answer = (_, later) => later.end(completion("SKIP: nothing to keep"));
  response.end(completion(REPLY));
  await assertLearnsLesson(windows);
});

test("a backend's command keeps its quotes on the way through cmd", async (t) => {
  const windows = logIn(t);
  const [script, reply] = [`${PROFILE}\\my model.cmd`, `${PROFILE}\\the reply.txt`];
  windows.write(script, "@type %1\r\n");
  windows.write(reply, REPLY);
  await windows.pawl("backend", "command", `"${script}" "${reply}"`);
  await play(windows, "claude-code", session(windows, "claude-code", 0, POWERSHELL).payloads);
  await assertLearnsLesson(windows);
});

test("the proxy cuts a loop, and asks again", async (t) => {
  const model = await startModel(t, [[endless("reasoning")], [text("Trimmed.")]], { side: false });
  const windows = logIn(t);
  const url = await address(windows.start(DOWNLOADED, ["proxy", "--upstream", model.url, "--port", "0"]));
  assert.match(await ask({ url: new URL(url).origin }), /Trimmed\./);
  assert.deepEqual(
    model.requests.map(({ hungUp }) => hungUp),
    [true, false],
  );
});

test("`pawl ui` serves its page, and answers only with the token", async (t) => {
  const url = new URL(await address(logIn(t).start(DOWNLOADED, ["ui", "--port", "0", "--no-open"])));
  assert.match(await (await fetch(url)).text(), /<script/);
  async function status(token) {
    const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
    return (await fetch(new URL("/api/query", url), { method: "POST", headers, body: '{"op":"status"}' })).status;
  }
  assert.deepEqual([await status(url.searchParams.get("token")), await status("wrong")], [200, 401]);
});
