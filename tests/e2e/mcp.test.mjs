// `pawl mcp`, through the official client, in both revisions of the protocol.

import assert from "node:assert/strict";
import { mkdirSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { describe, test } from "node:test";
import { built, jsonLines, sandbox, tool } from "./support/sandbox.mjs";
import { DECISION, ERROR, FAILING, FIXED, NOTE, QUESTION, REASON, TASK } from "./support/scenes.mjs";

const fromTools = createRequire(tool("mcp-client", "package.json"));
const { Client } = fromTools("@modelcontextprotocol/client");
const { StdioClientTransport } = fromTools("@modelcontextprotocol/client/stdio");

const REVISIONS = { "2025-11-25": {}, "2026-07-28": { versionNegotiation: { mode: { pin: "2026-07-28" } } } };

/** Learns a decision, and an error that two sessions met. */
async function learn(box) {
  const ran = (command, ok, output) => ({ tool: "bash", input: JSON.stringify({ command }), ok, output });
  const steps = [ran(FAILING, false, ERROR), ran(FIXED, true, "report written")];
  const turns = [
    { id: "one", task: TASK, steps, final: "The report is written." },
    { id: "two", task: "Publish the audit figures", steps, final: "They are published." },
    { id: "three", task: QUESTION, steps: [], final: DECISION },
  ].map((turn) => JSON.stringify({ ...turn, session: turn.id, workspace: box.work, end: "completed" }));
  await box.pawl("learn", box.write(join(box.root, "turns.jsonl"), turns.join("\n")));
}

for (const [revision, options] of Object.entries(REVISIONS)) {
  /** `ask(tool, input)` gives the text of an answer that is no error. */
  async function connect(t, box, cwd = box.work) {
    const client = new Client({ name: "test", version: "1" }, options);
    t.after(() => client.close());
    await client.connect(new StdioClientTransport({ command: built("pawl"), args: ["mcp"], cwd, env: box.env }));
    async function ask(name, input) {
      const { content, isError } = await client.callTool({ name, arguments: input });
      assert.ok(!isError, JSON.stringify(content));
      return content.map(({ text }) => text).join("\n");
    }
    return { client, ask };
  }

  describe(revision, () => {
    test("the tools are few and briefly described, and only one of them writes", async (t) => {
      const { client } = await connect(t, sandbox(t));
      assert.equal(client.getNegotiatedProtocolVersion(), revision);
      assert.match(client.getInstructions(), /quoted history/);
      const { tools } = await client.listTools();
      assert.deepEqual(Object.fromEntries(tools.map(({ name, annotations }) => [name, annotations.readOnlyHint])), {
        search: true,
        show: true,
        report: true,
        remember: false,
      });
      const described = tools.flatMap((tool) => [tool, ...Object.values(tool.inputSchema.properties)]);
      assert.ok(described.every(({ description }) => description));
      assert.ok(described.map(({ description }) => description).join("").length < 1500);
    });

    test("search, show and report answer from what was learned after the server started", async (t) => {
      const box = sandbox(t);
      const { ask } = await connect(t, box);
      assert.ok(!(await ask("search", { query: "parcel queue" })).includes(REASON));
      await learn(box);
      const [{ id }] = jsonLines(await box.pawl("memory", "search", "parcel queue", "--json"));

      const found = await ask("search", { query: "parcel queue" });
      assert.ok(found.includes(REASON) && found.includes(id), found);
      assert.match(found, /\d{4}-\d\d-\d\d/);
      assert.match(await ask("search", { query: ERROR }), /LEDGER_REGION=north/);
      const shown = await ask("show", { id });
      assert.ok(shown.includes(QUESTION) && shown.includes(DECISION), shown);
      assert.match(await ask("report", {}), /LEDGER_REGION is not set.*LEDGER_REGION=north/s);
    });

    test("a search stays in its project unless it asks for all", async (t) => {
      const box = sandbox(t);
      await learn(box);
      const other = join(box.root, "other");
      mkdirSync(other);
      const { ask } = await connect(t, box, other);
      assert.ok(!(await ask("search", { query: "parcel queue" })).includes(REASON));
      assert.ok((await ask("search", { query: "parcel queue", allProjects: true })).includes(REASON));
    });

    test("remember keeps a note as the agent's, without its secret", async (t) => {
      const box = sandbox(t);
      const { ask } = await connect(t, box);
      await ask("remember", { text: `${NOTE} It needs COURIER_PASSWORD=hunter2hunter2.` });
      assert.match(await ask("search", { query: "courier gateway" }), /rejects gzip/);
      assert.deepEqual(
        jsonLines(await box.pawl("memory", "list", "--json")).map(({ origin }) => origin),
        ["agent"],
      );
      assert.doesNotMatch(await box.pawl("export"), /hunter2|"type":"preference"/);
    });

    test("wrong arguments are an error that names them, and the server goes on", async (t) => {
      const box = sandbox(t);
      const { client, ask } = await connect(t, box);
      for (const [name, input, named] of [
        ["search", undefined, /query/],
        ["search", { query: 7 }, /query/],
        ["show", {}, /\bid\b/],
        ["show", { id: "000000000000" }, /000000000000/],
        ["remember", { note: NOTE }, /text/],
        ["remember", { text: " " }, /text|empty/],
      ]) {
        const { isError, content } = await client.callTool({ name, arguments: input });
        assert.equal(isError, true, `${name} ${JSON.stringify(input)}`);
        assert.match(content[0].text, named);
      }
      await assert.rejects(ask("forget", { all: true }), /forget/);
      assert.ok(await ask("report", {}));
      assert.deepEqual([await box.pawl("memory", "list", "--json"), box.faults()], ["", []]);
    });
  });
}
