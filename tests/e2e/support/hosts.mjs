// The Node and Python packages behind one interface, each in a process of its own.
//
// A driver reads lines of `{action, input, now}` and answers each with `{ok}` or `{err: {kind, message}}`.
// After the action `open`, others reach the store itself, with values in hexadecimal.

import assert from "node:assert/strict";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { unpacked } from "./package.mjs";
import { installWheel } from "./python.mjs";

export const BINDINGS = ["node", "python"];

let python;

/** The command and arguments that start a binding's driver. */
export function driver(language) {
  if (language === "node") return [process.execPath, [join(import.meta.dirname, "drivers/node.mjs"), unpacked()]];
  python ??= installWheel({ tools: true });
  return [python, [join(import.meta.dirname, "drivers/python.py")]];
}

/** Starts a driver. `attempt` gives a whole answer, `ask` its `ok`, and `stop` the process's standard error. */
export function startHost(box, language, env) {
  const run = box.start(...driver(language), { env });
  const answers = createInterface({ input: run.child.stdout })[Symbol.asyncIterator]();
  async function attempt(action, input, now) {
    run.child.stdin.write(`${JSON.stringify({ action, input, now })}\n`);
    const { value, done } = await answers.next();
    if (done) assert.fail(`${language} ended during ${action}: ${(await run.done).stderr}`);
    return JSON.parse(value);
  }
  return {
    attempt,
    async ask(...request) {
      const { ok, err } = await attempt(...request);
      assert.equal(err, undefined);
      return ok;
    },
    async stop() {
      run.child.stdin.end();
      const { code, stderr } = await run.done;
      assert.equal(code, 0, stderr);
      return stderr;
    },
  };
}
