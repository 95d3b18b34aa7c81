// A binding's store, reached through its driver.

import { startHost } from "./hosts.mjs";

export const put = (key, text = "") => [key, Buffer.from(text).toString("hex")];
export const remove = (key) => [key, null];

/** A host as `startHost` gives it, over the store at `address`, with `commit(changes)` and `contents()`. */
export async function openStore(box, language, address, { member = "ada", waitMs = 60_000 } = {}) {
  const host = startHost(box, language, { PAWL_MEMBER: member });
  await host.ask("open", { address, waitMs });
  return {
    ...host,
    async commit(changes) {
      await host.ask("begin", "write");
      await host.ask("write", changes);
      await host.ask("commit");
    },
    async contents() {
      await host.ask("begin", "read");
      const entries = await host.ask("list", ["", null, 2 ** 32 - 1]);
      await host.ask("rollback");
      return entries;
    },
  };
}
