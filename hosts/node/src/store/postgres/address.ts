// Reads a `postgres://` URL as the `pawl` command does. pg's own reading gives `sslmode` other meanings, and fills gaps
// from variables such as `PGDATABASE`, with which one URL could lead two hosts to different stores.

import { readFileSync } from "node:fs";
import { userInfo } from "node:os";
import { messageOf, PawlError } from "../../binding/error.js";
import { variable } from "../../machine/environment.js";

export interface Host {
  /** A name, an IP address, or the folder of a socket. */
  name: string;
  port: number;
  /** The IP address to use in place of looking the name up. */
  ip?: string;
}

export interface Address {
  /** For messages, so it holds no password. */
  name: string;
  hosts: Host[];
  user: string;
  password?: string;
  database: string;
  options?: string;
  tls: "never" | "if-offered" | "always";
  checks: "nothing" | "signer" | "signer-and-name";
  /** The certificates to trust, if not the system's. */
  roots?: string;
  negotiation: "postgres" | "direct";
  channelBinding: "prefer" | "disable" | "require";
  session: "any" | "read-write" | "read-only";
}

const DEFAULT_PORT = "5432";
const READ = "user password dbname options sslmode sslrootcert gssencmode sslnegotiation channel_binding target_session_attrs".split(" ");

/** These change neither which store is reached nor how safely, and pawl sets its own time limits. */
const IGNORED = /^(application_name|connect_timeout|tcp_user_timeout|load_balance_hosts|keepalives(_idle|_interval|_retries)?)$/;

const invalid = (cause: string) => new PawlError("store", `the PostgreSQL URL cannot be used: ${cause}`);

const decode = (text: string) => text.replace(/(%[0-9a-f]{2})+/gi, (run) => Buffer.from(run.replaceAll("%", ""), "hex").toString());

const isLocal = ({ name }: Host) => /^(\/.*|localhost|127(\.\d+){3}|::1)$/.test(name);

function split(url: string) {
  const [, credentials = "", authority = "", path, query = ""] =
    /^\w+:\/\/(?:([^?]*)@)?([^/?]*)(?:\/([^?]*))?(?:\?(.*))?$/s.exec(url) ?? [];
  const [, user, password] = /^([^:]*)(?::(.*))?$/s.exec(credentials) ?? [];
  const options = new Map(Object.entries({ user, password, dbname: path }).map(([name, value]) => [name, value && decode(value)]));
  const lists = { host: [] as string[], port: [] as string[], hostaddr: [] as string[] };
  for (const host of authority ? authority.split(",") : []) {
    const [, bracketed, plain = "", port = ""] = /^(?:\[(.*)\]|([^:]*))(?::(.*))?$/s.exec(host) ?? [];
    lists.host.push(decode(bracketed ?? plain));
    lists.port.push(port);
  }
  for (const pair of query.split("&").filter(Boolean)) {
    const [, name, value = ""] = /^(\w+)=(.*)$/s.exec(pair) ?? [];
    if (name === "host" || name === "port" || name === "hostaddr") lists[name].push(...decode(value).split(","));
    else if (name && READ.includes(name)) options.set(name, decode(name === "sslrootcert" ? value.replaceAll("+", " ") : value));
    // A `?` in a password makes the rest of it look like an option.
    else if (!name || !IGNORED.test(name)) throw invalid(name && !query.includes("@") ? `unknown option \`${name}\`` : "unknown option");
  }
  return { options, lists };
}

function hostsOf({ host, port, hostaddr }: ReturnType<typeof split>["lists"]): Host[] {
  if (port.length > 1 && port.length !== host.length) throw invalid("its hosts and ports differ in number");
  if (hostaddr.length > 0 && hostaddr.length !== host.length) throw invalid("its `host` and `hostaddr` differ in number");
  return host.map((name, index) => {
    const number = (port[index] ?? port[0]) || DEFAULT_PORT;
    if (!/^\d+$/.test(number) || Number(number) > 0xffff) throw invalid("its port is not a number up to 65535");
    return { name, port: Number(number), ip: hostaddr[index] };
  });
}

/** The first of `values` is the default. */
function oneOf<const Value extends string>(name: string, given: string | undefined, values: readonly [Value, ...Value[]]): Value {
  const value = given ? values.find((value) => value === given) : values[0];
  if (!value) throw invalid(`${name} is \`${given}\`, not ${values.slice(0, -1).join(", ")} or ${values.at(-1)}`);
  return value;
}

function readRoots(file: string): string {
  try {
    return readFileSync(file, "utf8");
  } catch (error) {
    throw invalid(`sslrootcert ${file}: ${messageOf(error)}`);
  }
}

function security(given: string, roots: string | undefined): Pick<Address, "tls" | "checks" | "roots"> {
  const mode = oneOf("sslmode", given, ["disable", "allow", "prefer", "require", "verify-ca", "verify-full"]);
  if (mode === "disable") return { tls: "never", checks: "nothing" };
  const tls = mode === "allow" || mode === "prefer" ? "if-offered" : "always";
  if (!roots && !mode.startsWith("verify")) return { tls, checks: "nothing" };
  // A public authority signs anyone's certificate, so with the system's only the name proves anything.
  if (!roots || roots === "system") return { tls, checks: "signer-and-name" };
  return { tls, checks: mode === "verify-full" ? "signer-and-name" : "signer", roots: readRoots(roots) };
}

export function parseAddress(url: string): Address {
  const { options, lists } = split(url);
  const option = (name: string) => options.get(name) ?? variable(`PG${name.toUpperCase()}`);
  const hosts = hostsOf(lists);
  const [first] = hosts;
  if (!first || hosts.some(({ name }) => !name)) throw invalid("it names no host");
  if (option("gssencmode") === "require") throw invalid("gssencmode is `require`, and pawl encrypts only with TLS");
  const user = options.get("user") || userInfo().username;
  return {
    name: `PostgreSQL at ${first.name.startsWith("/") ? "a local socket" : first.name}:${first.port}`,
    hosts,
    user,
    password: option("password"),
    database: options.get("dbname") || user,
    options: options.get("options"),
    ...security(option("sslmode") || (hosts.every(isLocal) ? "prefer" : "verify-full"), option("sslrootcert")),
    negotiation: oneOf("sslnegotiation", options.get("sslnegotiation"), ["postgres", "direct"]),
    channelBinding: oneOf("channel_binding", options.get("channel_binding"), ["prefer", "disable", "require"]),
    session: oneOf("target_session_attrs", options.get("target_session_attrs"), ["any", "read-write", "read-only"]),
  };
}
