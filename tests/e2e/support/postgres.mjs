// Throw-away PostgreSQL servers, and members of their teams.

import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { connect, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { jsonLines, ROOT, sandbox, tool } from "./sandbox.mjs";

/**
 * Starts a server, which lasts until `t.after`. Its password is `sesame`. Returns `{ url, sql(query), control(action), certificate }`,
 * and `database()`, which gives the `url` and `sql` of an empty database: advisory locks reach across schemas.
 */
export function startServer(t) {
  const folder = mkdtempSync(join(tmpdir(), "pawl-e2e-postgres-"));
  // Copied, since a test may enter a sandbox.
  const options = { encoding: "utf8", env: { ...process.env }, maxBuffer: 1 << 28 };
  const control = (action) => execFileSync(join(ROOT, "scripts/postgres.sh"), [action, folder], options).trim();
  const at = (url) => ({ url, sql: (query) => execFileSync(tool("postgres", "bin/psql"), ["-XAtc", query, url], options).trim() });
  const server = at(control("start"));
  t.after(() => {
    control("crash");
    rmSync(folder, { recursive: true, force: true });
  });
  let databases = 0;
  function database() {
    const name = `test_${databases++}`;
    server.sql(`CREATE DATABASE ${name}`);
    return at(server.url.replace(/postgres$/, name));
  }
  return { ...server, control, database, certificate: join(folder, "data/server.crt") };
}

/** Listens in the place of the server at `url`. Returns `{ url, sockets }`: the URL that leads here, and all that have connected. */
async function standIn(t, url, onSocket) {
  const sockets = [];
  const listener = createServer((socket) => {
    sockets.push(socket.on("error", () => {}));
    onSocket(socket);
  });
  await once(listener.listen(0, "127.0.0.1"), "listening");
  t.after(() => {
    listener.close();
    for (const socket of sockets) socket.destroy();
  });
  return { url: url.replace(/:\d+\//, `:${listener.address().port}/`), sockets };
}

/** A server that accepts and then says nothing. */
export const startSilentServer = (t) => standIn(t, "postgres://pawl:sesame@127.0.0.1:0/pawl", (socket) => socket.resume());

const TLS_REQUEST = Buffer.from("0000000804d2162f", "hex");

/**
 * A way to the server at `url`. After `freeze()` the connections made so far stay open, and carry nothing.
 * With `refusesTls` it answers as a server without TLS does.
 */
export async function startRelay(t, url, { refusesTls = false } = {}) {
  const relay = await standIn(t, url, (socket) => {
    const server = connect(new URL(url).port, "127.0.0.1").on("error", () => socket.destroy());
    socket.on("close", () => server.destroy());
    socket.once("data", (first) => {
      if (refusesTls && first.equals(TLS_REQUEST)) socket.write("N");
      else server.write(first);
      socket.pipe(server).pipe(socket);
    });
  });
  return { ...relay, freeze: () => relay.sockets.map((socket) => socket.unpipe()) };
}

/** A sandbox whose store is at `url`. */
export function member(t, url) {
  const box = sandbox(t);
  box.env.PAWL_STORE = url;
  return Object.assign(box, { json: async (...args) => jsonLines(await box.pawl(...args, "--json")) });
}
