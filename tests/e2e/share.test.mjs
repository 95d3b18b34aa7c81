// The page's routes for the brief and for sharing, which `pawl ui` and DSH each implement.

import assert from "node:assert/strict";
import { existsSync, lstatSync, mkdirSync, readFileSync, rmSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { startDshWeb } from "./support/dsh-web.mjs";
import { changes, makeRepository } from "./support/git.mjs";
import { startModel } from "./support/model.mjs";
import { exchange, startUi } from "./support/page.mjs";
import { jsonLines, sandbox } from "./support/sandbox.mjs";

const SKILL = '---\nname: tidy\ndescription: "Use to tidy up."\n---\n\nRun `sh scripts/tidy.sh`.\n';
const FILES = ["src/totals.js", "src/coupons.js"];

const read = (path) => readFileSync(path, "utf8");

/** Each starts a server, and gives its address, the page's folder and the headers that it needs. */
const SERVERS = {
  async "pawl ui"(_, box) {
    const { url } = await startUi(box);
    return { url, base: "/", headers: { authorization: `Bearer ${url.searchParams.get("token")}` } };
  },
  DSH: async (t, box) => ({ url: await startDshWeb(box, (await startModel(t)).url, "dsh-web"), base: "/pawl/" }),
};

/** Makes a repository in which three sessions edited `FILES` and ran `npm test`. Returns it as the page names it. */
async function workIn(box, folder) {
  const paths = FILES.map((file) => box.write(join(folder, file), ""));
  await makeRepository(box, folder);
  const step = (tool, input, output) => ({ tool, input: JSON.stringify(input), ok: true, output });
  const steps = [...paths.map((path) => step("edit", { path }, "Updated.")), step("bash", { command: "npm test" }, "12 passing")];
  const turn = { workspace: folder, task: "Fix the rounding of discount codes", steps, final: "Rounded once.", end: "completed" };
  const turns = [1, 2, 3].map((number) => JSON.stringify({ ...turn, id: `${folder}:${number}`, session: `${folder}:${number}` }));
  await box.pawl("learn", box.write(join(box.root, "turns.jsonl"), turns.join("\n")));
  return { name: jsonLines(await box.pawl("project", "list", "--json")).find((project) => project.folder === folder).id };
}

for (const [name, start] of Object.entries(SERVERS)) {
  test(name, async (t) => {
    const box = sandbox(t);
    const { url, base, headers } = await start(t, box);
    async function post(route, body, status = 200) {
      const answer = await exchange(url, `${base}api/${route}`, { body, headers });
      assert.equal(answer.status, status, answer.body);
      return JSON.parse(answer.body);
    }
    const refusal = async (route, body) => (await post(route, body, 400)).kind;
    let count = 0;
    /** Runs a test in a new repository. `at(path)` is a path in it. */
    const inProject = (title, run) =>
      t.test(title, async () => {
        const folder = join(box.root, `shop${++count}`);
        await run(await workIn(box, folder), (path = "") => join(folder, path));
      });

    await inProject("the brief leaves out a deleted file, and what that harness's instructions say", async (project, at) => {
      async function mentions(harness) {
        const { text } = await post("brief", { project, harness });
        return [...FILES, "npm test"].filter((part) => text.includes(part));
      }
      assert.deepEqual(await mentions("codex"), [...FILES, "npm test"]);
      rmSync(at(FILES[1]));
      box.write(at("AGENTS.md"), "Run `npm test` before you finish.\n");
      box.write(at("CLAUDE.md"), "Be brief.\n");
      for (const harness of ["codex", "pi", "dsh"]) assert.deepEqual(await mentions(harness), [FILES[0]], harness);
      assert.deepEqual(await mentions("claude-code"), [FILES[0], "npm test"]);
      box.write(at("CLAUDE.md"), "See @./AGENTS.md\n");
      assert.deepEqual(await mentions("claude-code"), [FILES[0]]);
      for (const body of [{ project, harness: "lantern" }, { harness: "pi" }]) assert.equal(await refusal("brief", body), "invalid");
    });

    await inProject("only the change that was previewed is written, and only inside the block", async (project, at) => {
      const own = "\ufeff# Shop\r\n\r\nBe brief.\r\n";
      const file = box.write(at("CLAUDE.md"), "# Shop\n");
      const stale = await post("share", { project });
      assert.deepEqual([stale.path, stale.written, stale.warnings, read(file)], [file, false, [], "# Shop\n"]);
      assert.match(stale.diff, /^\+.*npm test/m);
      box.write(file, own);
      assert.equal(await refusal("share", { project, version: stale.version }), "changed");
      assert.equal(read(file), own);

      const { version } = await post("share", { project });
      assert.equal((await post("share", { project, version })).written, true);
      assert.ok(read(file).startsWith(own) && read(file).includes("npm test"), read(file));
      assert.equal(await changes(box, at()), "?? CLAUDE.md\n");

      box.write(at("AGENTS.md"), "For the other harnesses.\n");
      const again = await post("share", { project });
      assert.deepEqual([again.path, again.diff, again.items.every(({ shared }) => shared)], [file, "", true]);
      assert.deepEqual(
        again.warnings,
        ["Codex", "pi", "opencode", "Qwen Code", "Cursor"].map((title) => `${title} reads another file of this project, and not ${file}`),
      );
    });

    await inProject("a new AGENTS.md is as readable as the repository's other files", async (project, at) => {
      await post("share", { project, version: (await post("share", { project })).version });
      assert.equal(statSync(at("AGENTS.md")).mode, statSync(at(FILES[0])).mode);
    });

    await inProject("a file that is not text or leads out of the project is refused, as is a folder that is gone", async (project, at) => {
      box.write(at("AGENTS.md"), Buffer.from("Caf\xe9\n", "latin1"));
      assert.equal(await refusal("share", { project }), "invalid");
      for (const target of [box.write(join(box.home, "notes.md"), "Mine\n"), join(box.home, "missing/notes.md"), at(".git/config")]) {
        rmSync(at("AGENTS.md"));
        symlinkSync(target, at("AGENTS.md"));
        assert.match((await post("share", { project }, 400)).message, /leads out of the project/);
      }
      rmSync(at(), { recursive: true });
      assert.equal(await refusal("share", { project }), "no-folder");
      assert.ok(!existsSync(at()));
    });

    await inProject("a skill is written with its scripts in place of pawl's link, where Git sees it", async (project, at) => {
      const library = join(box.pawlHome, "library/skills/tidy");
      box.write(join(library, "SKILL.md"), SKILL);
      box.write(join(library, "scripts/tidy.sh"), "make clean\n");
      mkdirSync(at(".agents/skills"), { recursive: true });
      symlinkSync(library, at(".agents/skills/tidy"));
      box.write(at(".git/info/exclude"), "/.agents/skills/tidy\n");
      assert.match(await refusal("share", { project, skill: "../skills/tidy" }), /invalid|not-found/);

      const { version, diff, warnings } = await post("share", { project, skill: "tidy" });
      assert.match(diff, /^\+Run `sh scripts.*^copy to \.agents\/skills\/tidy\/scripts\/tidy\.sh$/ms);
      assert.equal(warnings.length, 1);
      await post("share", { project, skill: "tidy", version });
      const written = [".agents", ".claude"].flatMap((folder) =>
        ["SKILL.md", "scripts/tidy.sh"].map((file) => `?? ${folder}/skills/tidy/${file}\n`),
      );
      assert.equal(await changes(box, at()), written.join(""));
      assert.ok(lstatSync(at(".agents/skills/tidy")).isDirectory());
      assert.deepEqual([read(at(".agents/skills/tidy/SKILL.md")), read(join(library, "SKILL.md"))], [SKILL, SKILL]);
      assert.equal((await post("share", { project, skill: "tidy" })).diff, "");
    });
    assert.deepEqual(box.faults(), []);
  });
}
