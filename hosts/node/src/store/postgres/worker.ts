// The worker thread's entry. Only this thread loads pg.

import { workerData } from "node:worker_threads";
import { messageOf } from "../../binding/error.js";
import type { Reply, Request, Setup } from "./messages.js";

const { address, port, signal }: Setup = workerData;

function reply(message: Reply): void {
  port.postMessage(message);
  Atomics.store(signal, 0, 1);
  Atomics.notify(signal, 0);
}

try {
  // Imported here, since the sleeping thread would not hear of a worker that failed to load.
  const { Pool } = await import("./pool.js");
  const pool = new Pool(address);
  port.on("message", (request: Request) => pool.answer(request).then(reply));
  reply({ rows: [] });
} catch (error) {
  reply({ failure: `the package pg, which comes inside pawl's, cannot be loaded. Install pawl again. ${messageOf(error)}` });
}
