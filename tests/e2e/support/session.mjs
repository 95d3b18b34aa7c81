// What the pi and DSH plugins share, in this process and without a harness.

import { importPacked } from "./package.mjs";

const { Session } = await importPacked("lib/plugin/session.js");

/** Starts a session in a sandbox that was entered, and runs `action` with it. `harness` replaces parts of a silent one. */
export async function inSession(box, action, harness = {}, id = "one") {
  const silent = { tools: {}, inject() {}, notify() {}, model() {} };
  const session = new Session({ harness: "test", session: id }, box.work, { ...silent, ...harness });
  try {
    session.start();
    return await action(session);
  } finally {
    await session.close(0);
  }
}
