// pawl's model calls while DSH exits. Real DSH unloads its provider too briefly before that for a test to meet it at will.

import assert from "node:assert/strict";
import { test } from "node:test";
import { importPacked } from "./support/package.mjs";

const { askThrough } = await importPacked("lib/dsh/model.js");

const ask = (llm) => askThrough(llm, { id: "s" }, { provider: "p", model: "m" })({ prompt: "", system: "" }, AbortSignal.timeout(1000));
const throwing = (code) => ({ resolveModelInfo: () => Promise.reject(Object.assign(new Error("refused"), { code })) });
const finishing = (code) => ({
  resolveModelInfo: async () => ({}),
  stream: () => [{ type: "finish", reason: { kind: "error", failure: { code, message: "refused" } } }],
});

test("a provider that DSH has unloaded is no failure of the model, and other errors are", async () => {
  assert.equal(await ask(throwing("NO_ADAPTER")), undefined);
  assert.equal(await ask(finishing("NO_ADAPTER")), undefined);
  await assert.rejects(ask(throwing("AUTH")), /refused/);
  assert.equal((await ask(finishing("AUTH"))).error, "refused");
});
