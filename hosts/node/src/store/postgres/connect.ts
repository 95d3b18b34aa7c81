// Makes a connection through pg, on the worker thread.

import tls from "node:tls";
import pg from "pg";
import type { Address, Host } from "./address.js";

/** What pg says when the server answers that it has no TLS. */
const NO_TLS = "The server does not support SSL connections";

/** A session may be idle for hours, and a router would then forget its connection. */
const KEEP_ALIVE_MS = 60_000;

/** Closes at once, where `end` would wait for the server. */
export const destroy = (client: pg.Client): void => void client.connection.stream.destroy();

function tlsOptions({ checks, roots }: Address, host: Host): tls.ConnectionOptions {
  if (checks === "nothing") return { rejectUnauthorized: false };
  // Node lists the system's certificates from 22.15. Without any, it uses its own list.
  const system = roots === undefined ? tls.getCACertificates?.("system") : undefined;
  return {
    rejectUnauthorized: true,
    // An empty file must mean no trust, and not the default.
    ca: roots === undefined ? (system?.length ? system : undefined) : [roots],
    checkServerIdentity: (_, certificate) => (checks === "signer" ? undefined : tls.checkServerIdentity(host.name, certificate)),
  };
}

/** pg binds the channel if the server offers to, and cannot insist. Returns whether the server has proved the binding. */
function watchBinding(client: pg.Client): { isOffered: boolean; isProved: boolean } {
  const binding = { isOffered: false, isProved: false };
  client.connection.on("authenticationSASL", ({ mechanisms }) => (binding.isOffered = mechanisms.includes("SCRAM-SHA-256-PLUS")));
  client.connection.on("authenticationSASLFinal", () => (binding.isProved = binding.isOffered));
  return binding;
}

async function connectTo(address: Address, host: Host, usesTls: boolean, signal: AbortSignal): Promise<pg.Client> {
  signal.throwIfAborted();
  const mustBind = address.channelBinding === "require";
  const unbound = new Error("channel_binding is `require`, and the server did not use it");
  const client = new pg.Client({
    host: host.ip ?? host.name,
    port: host.port,
    user: address.user,
    database: address.database,
    options: address.options,
    // As a function, it also keeps pg from reading `.pgpass`.
    password() {
      if (mustBind && !binding.isOffered) throw unbound;
      if (!address.password) throw new Error("the server asks for a password; put it in the URL or in PGPASSWORD");
      return address.password;
    },
    ssl: usesTls && tlsOptions(address, host),
    sslnegotiation: usesTls ? address.negotiation : "postgres",
    enableChannelBinding: usesTls && address.channelBinding !== "disable",
    application_name: "pawl",
    keepAlive: true,
    keepAliveInitialDelayMillis: KEEP_ALIVE_MS,
    pipeline: true,
  });
  const binding = watchBinding(client);
  // A broken connection also fails its next query, which is where it is reported.
  client.on("error", () => {});
  signal.addEventListener("abort", () => destroy(client));
  try {
    await client.connect();
    if (mustBind && !binding.isProved) throw unbound;
    if (address.session !== "any") {
      const isReadOnly = (await client.query("SHOW transaction_read_only")).rows[0].transaction_read_only === "on";
      if (isReadOnly !== (address.session === "read-only")) throw new Error(`the server is not ${address.session}`);
    }
    return client;
  } catch (error) {
    destroy(client);
    throw error;
  }
}

/** Tries the address's hosts in order. `signal` destroys the connection, made or not. */
export async function connect(address: Address, signal: AbortSignal): Promise<pg.Client> {
  let failure: unknown;
  for (const host of address.hosts) {
    try {
      return await connectTo(address, host, address.tls !== "never", signal).catch((error) => {
        if (address.tls !== "if-offered" || error.message !== NO_TLS) throw error;
        return connectTo(address, host, false, signal);
      });
    } catch (error) {
      failure = error;
    }
  }
  throw failure;
}
