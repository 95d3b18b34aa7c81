// The plugins tell the component what kind of tool was called.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { call, text } from "./support/model.mjs";
import { setUp } from "./support/package.mjs";
import { readLines } from "./support/recordings.mjs";
import { assertAnswered, TASK } from "./support/scenes.mjs";

for (const name of ["dsh", "pi"]) {
  test(`${name} declares the kinds of the tools that it knows`, async (t) => {
    const { box, model, agent } = await setUp(t, name);
    const recording = join(box.root, "recording.jsonl");
    model.queue(
      [agent.shell("true")],
      [call("pawl", { action: "journal" })],
      [call("pawl_report", {})],
      [call("lantern", {})],
      [text("Done.")],
    );
    assertAnswered(await agent.ask(TASK, { env: { PAWL_RECORD: recording } }), "Done.");

    const events = readLines(recording).flatMap((line) => (line.call === "handle" ? [JSON.parse(line.input)] : []));
    const kindsIn = (type) => events.filter((event) => event.type === type).map(({ tool, kind }) => `${tool}: ${kind}`);
    assert.deepEqual(kindsIn("tool-call").slice(0, 2), ["bash: shell", "pawl: own"]);
    assert.deepEqual(kindsIn("tool-result"), ["bash: shell", "pawl: own", "pawl_report: own", "lantern: undefined"]);
  });
}
