// The tables of `fixtures/hosts/`, each run through every host that has the logic.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { describe, test } from "node:test";
import { driver, startHost } from "./support/hosts.mjs";
import { LOOP_UNIT } from "./support/model.mjs";
import { enterSandbox, importPacked } from "./support/package.mjs";
import { chatFrame, EVENT_STREAM, startProxy, startServer } from "./support/proxy.mjs";
import { readLines, recordInRust } from "./support/recordings.mjs";
import { putRecord } from "./support/records.mjs";
import { built, ROOT } from "./support/sandbox.mjs";
import { inSession } from "./support/session.mjs";
import { assertTree, makeTree } from "./support/tree.mjs";

const { Pawl, projectAt } = await importPacked();
const { PageConsole } = await importPacked("lib/dsh/web/console.js");
const { chosenBackend } = await importPacked("lib/plugin/backend.js");

// Installed now, since a sandbox that is entered also takes the place of the temporary folder.
const [PYTHON] = driver("python");

const storeOf = (box) => join(box.pawlHome, "store.sqlite");

/** Makes the store, with these settings. */
function configure(values) {
  const pawl = new Pawl();
  pawl.command({ op: "settings.set", values });
  pawl.close();
}

/** Calls `check(row, host, box, t)` for each row of a table and each of `hosts`, in a sandbox with the row's files and variables. */
function runTable(table, hosts, check) {
  describe(table, () => {
    for (const row of JSON.parse(readFileSync(join(ROOT, "fixtures/hosts", table), "utf8"))) {
      for (const [name, host] of Object.entries(hosts)) {
        test(`${name}: ${row.name}`, (t) => {
          const box = enterSandbox(t);
          for (const variables of [box.env, process.env]) Object.assign(variables, row.env);
          makeTree(box.root, row.files ?? {});
          return check(row, host, box, t);
        });
      }
    }
  });
}

/** Each gives the project of a folder. */
const FINDERS = {
  async command(box, folder) {
    const { file } = await recordInRust(box, ["recall", "--project", folder, "anything"]);
    return readLines(file).findLast((line) => line.call === "select-experiences").input.project;
  },
  node: (_, folder) => projectAt(folder),
  python: (box, folder) => startHost(box, "python").ask("project", folder),
};

runTable("projects.json", FINDERS, async ({ folder, project }, find, box) => {
  const found = await find(box, join(box.root, folder));
  for (const field of ["name", "remote"]) assert.equal(found[field] ?? undefined, project[field], field);
  for (const field of ["folder", "repository"]) assert.equal(found[field] ?? undefined, project[field] && join(box.root, project[field]));
});

/** Each puts a store that exists into a state. */
const STORES = {
  sound() {},
  locked(store, t) {
    const database = new DatabaseSync(store);
    database.exec("BEGIN IMMEDIATE");
    t.after(() => database.close());
  },
  corrupt: (store) => writeFileSync(store, "not SQLite ".repeat(500)),
  newer: (store) => putRecord(store, "format", 1000),
};

/** Each guards a response that loops, and says whether it was cut. */
const GUARDS = {
  async proxy(box, t) {
    const loop = `${chatFrame({ reasoning_content: LOOP_UNIT }).repeat(400)}data: [DONE]\n\n`;
    const server = await startServer(t, (_, response) => response.writeHead(200, EVENT_STREAM).end(loop));
    const proxy = await startProxy(box, server.url);
    const body = JSON.stringify({ model: "mock", stream: true, messages: [{ role: "user", content: "Fix the lantern." }] });
    const answer = await (await fetch(`${proxy.url}/v1/chat/completions`, { method: "POST", body })).text();
    if (answer !== loop) assert.match(answer, /pawl cut a loop/);
    return answer !== loop;
  },
  node: (box) =>
    inSession(box, (session) => {
      const guard = session.guard(session.plan({}), { attempt: 0, details: {} });
      return guard.feed("reasoning", LOOP_UNIT.repeat(400)) !== undefined;
    }),
  async python(box) {
    return (await box.succeed(PYTHON, [join(import.meta.dirname, "support/drivers/guard.py"), LOOP_UNIT])).trim() === "cut";
  },
};

runTable("storeless.json", GUARDS, async ({ store, mode, isCut }, guard, box, t) => {
  configure({ "guard.mode": mode });
  STORES[store](storeOf(box), t);
  assert.equal(await guard(box, t), isCut);
});

/** Each does the waiting file jobs and syncs, and gives its error if that fails. */
const LIBRARIANS = {
  async command(box) {
    const { code, stderr } = await box.run(built("pawl"), ["jobs", "run"]);
    return code === 0 ? "" : stderr;
  },
  node() {
    const page = new PageConsole();
    try {
      page.query({ op: "skills.list" });
      return "";
    } catch (error) {
      return error.message;
    } finally {
      page.close();
    }
  },
};

runTable("library.json", LIBRARIANS, async ({ ops, after, error = "^$" }, work, box) => {
  configure({ language: "en" });
  const id = "files-0000000000-00000";
  putRecord(storeOf(box), `u/file-job/${id}`, { id, ops });
  assert.match(await work(box), new RegExp(error));
  assertTree(box.root, after);
});

/** Each checks its choice of a model backend against a row. */
const CHOOSERS = {
  async command({ backend, error }, box) {
    const { code, stdout, stderr } = await box.run(built("pawl"), ["backend", "--json"]);
    assert.equal(code !== 0, error !== undefined, stderr);
    if (error) return assert.match(stderr, new RegExp(error));
    const { kind, source } = JSON.parse(stdout);
    assert.equal(source === null ? null : kind, backend);
  },
  // A plugin calls only its harness's model, and leaves any other backend to the command.
  node({ backend, error, files }, box) {
    if (error) return assert.throws(chosenBackend, new RegExp(error));
    if (backend === null) return assert.equal(chosenBackend().kind, "harness");
    if (!files) assert.equal(chosenBackend().kind, "none", "the jobs wait until the command is installed");
    box.write(join(box.pawlHome, "bin/pawl"), "");
    assert.equal(chosenBackend().kind, backend === "none" ? "none" : "command");
  },
};

runTable("backends.json", CHOOSERS, (row, check, box) => check(row, box));
