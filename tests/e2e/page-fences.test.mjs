// Who can reach the page's routes, in `pawl ui` and in DSH.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { startDshWeb } from "./support/dsh-web.mjs";
import { startModel } from "./support/model.mjs";
import { skillText } from "./support/month.mjs";
import { exchange, startUi } from "./support/page.mjs";
import { jsonLines, sandbox } from "./support/sandbox.mjs";

/** Each gives the server's address, the page's folder, and the headers of the user's own browser. */
const SERVERS = {
  async "pawl ui"(_, box) {
    const { url } = await startUi(box);
    const token = url.searchParams.get("token");
    return { url, base: "/", own: { authorization: `Bearer ${token}` }, strangers: [{}, { authorization: `Bearer ${token.slice(1)}` }] };
  },
  async "DSH with a login"(t, box) {
    const url = await startDshWeb(box, (await startModel(t)).url, "dsh");
    const { headers } = await exchange(url, `/${url.search}`);
    return {
      url,
      base: "/pawl/",
      own: { cookie: headers["set-cookie"].map((cookie) => cookie.split(";")[0]).join("; ") },
      strangers: [{}],
    };
  },
  async "DSH without a login"(t, box) {
    return { url: await startDshWeb(box, (await startModel(t)).url, "dsh-web"), base: "/pawl/", own: {}, strangers: [] };
  },
};

for (const [name, start] of Object.entries(SERVERS)) {
  test(`${name} answers its own page, and refuses the rest`, async (t) => {
    const box = sandbox(t);
    const { url, base, own, strangers } = await start(t, box);
    const send = (path, body, headers) => exchange(url, base + path, { body, headers: { ...own, ...headers } });
    const switchOff = { op: "settings.set", values: { enabled: false } };
    async function assertRefused(status, answering) {
      const answer = await answering;
      assert.deepEqual([answer.status, Object.keys(JSON.parse(answer.body))], [status, ["kind", "message"]], answer.body);
    }

    const page = await send("");
    assert.equal(page.status, 200);
    assert.match(page.headers["content-security-policy"], /^default-src 'self'/);
    assert.match((await send("main.js")).headers["content-type"], /^text\/javascript/);
    for (const path of ["tsconfig.json", "..%2flib/index.js", "nothing.js"]) await assertRefused(404, send(path));

    for (const [route, body] of Object.entries({ "api/query": { op: "export" }, "api/command": switchOff })) {
      for (const headers of strangers) await assertRefused(401, exchange(url, base + route, { body, headers }));
      for (const foreign of [
        { host: `rebound.example:${url.port}` },
        { origin: "https://other.example" },
        { origin: `http://127.0.0.1:${Number(url.port) + 1}` },
        { origin: "null" },
      ]) {
        await assertRefused(403, send(route, body, foreign));
      }
      await assertRefused(413, send(route, { ...body, padding: "x".repeat(8 << 20) }));
      for (const bad of ["{", "null", { op: "unheard-of" }]) await assertRefused(400, send(route, bad));
    }
    for (const route of ["api/brief", "api/share"]) {
      const body = { project: { name: "shop" }, harness: "codex" };
      for (const headers of strangers) await assertRefused(401, exchange(url, base + route, { body, headers }));
      await assertRefused(403, send(route, body, { origin: "https://other.example" }));
      for (const bad of ["{", "null", {}]) await assertRefused(400, send(route, bad));
    }
    await assertRefused(400, send("api/query", switchOff));
    assert.deepEqual(
      jsonLines(await box.pawl("export")).filter(({ type }) => type === "settings"),
      [],
    );

    // A folder made by hand is seen, and the command's file jobs are done before it answers.
    box.write(join(box.pawlHome, "library/candidates/tidy/SKILL.md"), skillText("tidy", "Use to tidy up.", "Run `make clean`."));
    assert.equal((await send("api/command", { op: "skills.enable", name: "tidy" }, { origin: url.origin })).status, 200);
    assert.ok(existsSync(join(box.home, ".agents/skills/tidy/SKILL.md")));

    // Forgetting everything takes several batches.
    const items = Array.from({ length: 90 }, (_, number) => ({ type: "experience", id: String(number).padStart(12, "0"), note: "A note" }));
    const total = async () => JSON.parse((await send("api/query", { op: "memory.list", project: { name: "shop" } })).body).total;
    await send("api/command", { op: "import", project: { name: "shop" }, items });
    assert.equal(await total(), 90);
    await send("api/command", { op: "memory.forget", all: true });
    assert.equal(await total(), 0);
  });
}

test("each start of `pawl ui` has a token of its own", async (t) => {
  const box = sandbox(t);
  const [first, second] = [await startUi(box), await startUi(box)];
  const headers = { authorization: `Bearer ${first.url.searchParams.get("token")}` };
  const statusAt = async ({ url }) => (await exchange(url, "/api/query", { body: { op: "status" }, headers })).status;
  assert.deepEqual([await statusAt(first), await statusAt(second)], [200, 401]);
});
