// The command and both bindings on one PostgreSQL.

import assert from "node:assert/strict";
import { existsSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { assertDurable, LANGUAGES, makeTurns, write } from "./support/durability.mjs";
import { BINDINGS, driver, startHost } from "./support/hosts.mjs";
import { unpack, unpacked } from "./support/package.mjs";
import { member, startRelay, startServer, startSilentServer } from "./support/postgres.mjs";
import { installWheel } from "./support/python.mjs";
import { fixtures, readLines, recordInRust } from "./support/recordings.mjs";
import { built, eventually, sandbox, tool } from "./support/sandbox.mjs";
import { openStore, put } from "./support/stores.mjs";

const server = startServer({ after });
const STATS = ["query", { op: "stats" }];
const WAITING = "SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND NOT granted";

test("the same turns leave the same table and the same rows", async (t) => {
  const turns = fixtures("turns/*.jsonl").flatMap(readLines);
  const contents = ({ sql }) => [
    sql("\\d+ pawl_kv"),
    sql("SELECT reloptions FROM pg_class WHERE relname = 'pawl_kv'"),
    sql("SELECT * FROM pawl_kv ORDER BY 1, 2"),
  ];
  const first = server.database();
  const box = member(t, first.url);
  const { file } = await recordInRust(box, ["learn", "-"], turns.map((turn) => JSON.stringify(turn)).join("\n"));
  const calls = readLines(file).filter(({ call }) => call === "evaluate-turn");
  assert.equal(first.sql("SELECT count(DISTINCT member) FROM pawl_kv"), "2");

  for (const language of BINDINGS) {
    const database = server.database();
    const host = startHost(box, language, { PAWL_STORE: database.url });
    for (const [index, { input, now }] of calls.entries())
      await host.ask("learn", { ...turns[index], details: JSON.parse(input.details) }, now);
    await host.stop();
    assert.deepEqual(contents(database), contents(first), language);
  }
});

test("writers in three languages meet each other's conflicts, try again and lose nothing", async (t) => {
  const { url } = server.database();
  const box = member(t, url);
  // All are the same member, and wait as long as the command does.
  const open = (language) => openStore(box, language, url, { member: "" });
  async function learn(language, turns) {
    if (language === "rust") return (await write(box, language, turns)).stored;
    const [host, stored] = [await open(language), []];
    for (const turn of turns) stored.push(await host.ask("learn", turn));
    return stored;
  }
  const learners = LANGUAGES.flatMap((language) => [0, 1].map((shop) => learn(language, makeTurns(language + shop, 15, `shop${shop}`))));
  // Each of these reads and rewrites the one record of settings.
  const setters = [...BINDINGS, ...BINDINGS].map(async (language, writer) => {
    const host = await open(language);
    for (let number = 0; number < 20; number++) {
      await host.ask("command", { op: "settings.set", model: `${writer}-${number}`, values: { "guard.mode": "watch" } });
    }
    return host;
  });
  const [stored, [host]] = await Promise.all([Promise.all(learners), Promise.all(setters)]);
  assert.equal(await assertDurable(box, stored.flat()), 6 * 15);
  assert.equal(Object.keys((await host.ask("query", { op: "settings.list" })).models).length, 80);
});

for (const language of BINDINGS) {
  test(`the command waits for ${language}'s locks, whatever the length of their names`, async (t) => {
    const { url, sql } = server.database();
    const box = member(t, url);
    // The hash of a lock's name is made in another way for each of these.
    for (const [length, key] of [[1, "format"], ...[3, 32, 100, 200, 300, 1100].map((length) => [length, "u/any"])]) {
      const name = "abcdefghijklmnopqrstuvw".repeat(50).slice(0, length);
      const holder = await openStore(box, language, url, { member: name });
      await holder.ask("begin", "write");
      await holder.ask("write", [put(key)]);
      const command = box.succeed(built("pawl"), ["config", "set", "guard.mode", "watch"], { env: { PAWL_MEMBER: name } });
      await eventually(`a wait for ${key} of a member of ${length} letters`, () => sql(WAITING) === "1");
      await holder.ask("rollback");
      await Promise.all([command, holder.stop()]);
    }
  });

  test(`${language} names a new home as the command does, and makes no file for a store`, async (t) => {
    const box = member(t, server.database().url);
    const host = startHost(box, language);
    await host.ask("command", { op: "settings.set", values: { "guard.mode": "watch" } });
    const file = join(box.pawlHome, "member");
    assert.match(readFileSync(file, "utf8"), /^[0-9a-f]{32}\n$/);
    assert.deepEqual([statSync(file).mode & 0o777, existsSync(join(box.pawlHome, "store.sqlite"))], [0o600, false]);
    assert.equal((await box.json("config", "get", "guard.mode"))[0].value, "watch");
  });

  test(`${language} finds the server again after a restart, and reports it while it is down`, async (t) => {
    const host = startHost(member(t, server.database().url), language);
    const [first, second, third] = makeTurns("turn", 3);
    await host.ask("learn", first);
    server.control("crash");
    server.control("start");
    await host.ask("learn", second);
    server.control("crash");
    const { err } = await host.attempt("learn", third);
    server.control("start");
    assert.match(`${err.kind} ${err.message}`, /^store PostgreSQL at 127\.0\.0\.1:\d+: .*refused/i);
    await host.ask("learn", third);
    assert.equal((await host.ask(...STATS)).turns, 3);
    assert.equal(await host.stop(), "");
  });

  test(`${language} gives up on a server that never answers`, async (t) => {
    const { url, sockets } = await startSilentServer(t);
    const host = await openStore(sandbox(t), language, url, { waitMs: 250 });
    assert.match((await host.attempt(...STATS)).err.message, /^PostgreSQL at 127\.0\.0\.1:\d+: no answer within 1s$/);
    assert.deepEqual([sockets.length, await host.stop()], [1, ""]);
  });

  test(`${language} gives up on a connection that falls silent, and makes another for the next call`, async (t) => {
    const relay = await startRelay(t, server.database().url);
    const host = await openStore(sandbox(t), language, relay.url, { waitMs: 250 });
    await eventually("a first answer", async () => (await host.attempt(...STATS)).ok);
    const connections = relay.freeze().length;
    assert.match((await host.attempt(...STATS)).err.message, /no answer within 1\.25s$/);
    assert.equal(relay.sockets.length, connections);
    await eventually("another answer", async () => (await host.attempt(...STATS)).ok);
  });
}

test("every host reads a URL alike, verifies TLS as it asks, and shows no password", async (t) => {
  const { url, certificate } = server;
  const { port } = new URL(url);
  const box = sandbox(t);
  const named = url.replace("127.0.0.1", "localhost");
  const stranger = join(box.root, "stranger.crt");
  const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost -config /dev/null -keyout key";
  await box.succeed(tool("postgres", "bin/openssl"), [...request.split(" "), "-out", stranger]);
  const untrusted = /invalid peer certificate|self.signed certificate|certificate verify failed/;

  /** The failure's message, or an empty one. */
  async function failureOf(language, env) {
    if (language === "rust") {
      const { code, stderr } = await box.run(built("pawl"), ["stats"], { env });
      assert.equal(code, stderr ? 2 : 0, stderr);
      return stderr;
    }
    const host = startHost(box, language, env);
    const { err } = await host.attempt(...STATS);
    assert.deepEqual([err?.kind ?? "store", await host.stop()], ["store", ""]);
    return err?.message ?? "";
  }

  for (const [store, refusal, env] of [
    [`${named}?sslmode=verify-full&sslrootcert=${certificate}`],
    [`${url}?sslmode=require&channel_binding=require`],
    [url.replace(":sesame", ""), undefined, { PGPASSWORD: "sesame" }],
    [url.replace(":sesame", ""), /password/],
    [`${named}?sslmode=verify-full`, untrusted],
    [`${named}?sslmode=verify-full`, undefined, { SSL_CERT_FILE: certificate }],
    [`${url}?sslmode=verify-full&sslrootcert=${certificate}`, /not valid for name|does not match/],
    // As in libpq, the modes below `verify-full` check who signed the certificate, and not whose it is.
    [`${url}?sslmode=require&sslrootcert=${certificate}`],
    [`${url}?sslmode=verify-ca&sslrootcert=${certificate}`],
    [`${url}?sslmode=require&sslrootcert=${stranger}`, untrusted],
    [`${url}?sslmode=prefer&sslrootcert=${stranger}`, untrusted],
    [`${url}?sslmode=verify-ca&sslrootcert=${stranger}`, untrusted],
    [`${url}?sslmode=verify-ca&sslrootcert=${box.write("empty.crt", "")}`, /certificate/],
    [`${url}?sslrootcert=${join(box.root, "missing.crt")}`, /sslrootcert .*missing\.crt/],
    [`${named}?sslmode=verify-ca`, untrusted],
    [named, untrusted, { PGSSLMODE: "verify-full" }],
    [named, undefined, { PGSSLMODE: "verify-full", PGSSLROOTCERT: certificate }],
    [`${named}?sslmode=require`, undefined, { PGSSLMODE: "verify-full" }],
    // A name that is not this machine's is verified by default. `hostaddr` keeps it from being looked up.
    [`${url.replace("127.0.0.1", "db.invalid")}?hostaddr=127.0.0.1`, untrusted],
    [`${url}?sslmode=allow&gssencmode=disable`],
    [`${url}?sslmode=disable&channel_binding=require`, /channel.binding/],
    [`${url}?sslmode=require&sslnegotiation=postgres&gssencmode=prefer&connect_timeout=3`],
    [`${url}?gssencmode=require`, /encrypts only with TLS/],
    [`${url}?sslmode=maybe`, /sslmode is `maybe`/],
    [`${url}?sslcert=mine.crt`, /unknown option `sslcert`/],
    [`${url}?target_session_attrs=read-only`, /read.only/],
    [`${url.replace("@", "@127.0.0.1:1,")}?target_session_attrs=read-write`],
    [`postgresql:///?host=127.0.0.1&port=${port}&user=pawl&password=s%65same&dbname=postgres`],
    // These would lead to another store in some hosts only.
    [url, undefined, { PGOPTIONS: "-c search_path=nowhere", PGDATABASE: "nowhere", PGUSER: "nobody" }],
    [url.replace(/postgres$/, ""), /database "pawl" does not exist/, { PGDATABASE: "postgres" }],
    [url.replace(port, "port"), /port/],
    [url.replace("sesame", "sesame-seed"), /password authentication failed/],
    [url.replace("postgres://", "mysql://"), /SQLite file's path.* a postgres:\/\/ URL/],
  ]) {
    for (const language of LANGUAGES) {
      const failure = await failureOf(language, { PAWL_STORE: store, ...env });
      assert.match(failure, refusal ?? /^$/, `${language}, ${store}: ${failure}`);
      assert.doesNotMatch(failure, /sesame/);
    }
  }
});

test("a server without TLS is used only where the URL allows that", async (t) => {
  const { url, sql } = server.database();
  const { certificate } = server;
  const plain = await startRelay(t, url, { refusesTls: true });
  const box = sandbox(t);
  for (const language of BINDINGS) {
    const attempt = (query) => startHost(box, language, { PAWL_STORE: plain.url + query }).attempt(...STATS);
    assert.match((await attempt("?sslmode=require")).err.message, /does not support SSL/);
    for (const query of ["", `?sslmode=prefer&sslrootcert=${certificate}`]) assert.equal((await attempt(query)).ok.turns, 0);
  }
  assert.equal(
    sql(
      "SELECT count(*), bool_or(ssl) FROM pg_stat_ssl JOIN pg_stat_activity USING (pid) WHERE application_name = 'pawl' AND datname = current_database()",
    ),
    "4|f",
  );
});

test("a Node program's stores share one connection, which does not keep it alive", async (t) => {
  const relay = await startRelay(t, server.database().url);
  const script = `
    import { Pawl } from ${JSON.stringify(join(unpacked(), "lib/index.js"))};
    const all = Array.from({ length: 5 }, () => new Pawl());
    all[0].query({ op: "stats" });
    all[0].close();
    console.log(all.map((pawl) => pawl.query({ op: "stats" }).turns).join());`;
  // A worker would refuse both flags.
  const env = { NODE_OPTIONS: "--use-openssl-ca" };
  const { code, stdout, stderr } = await member(t, relay.url).run("node", ["--input-type=module", "-e", script], { env });
  assert.deepEqual([code, stdout, stderr], [0, "0,0,0,0,0\n", ""]);
  assert.equal(relay.sockets.length, 2, "one before the close, and one for all after it");
});

test("without pg or psycopg, SQLite works and PostgreSQL says what is missing", async (t) => {
  const box = sandbox(t);
  const folder = unpack(join(box.root, "package"));
  rmSync(join(folder, "node_modules"), { recursive: true });
  const input = JSON.stringify({ action: STATS[0], input: STATS[1] });
  for (const [command, args, remedy] of [
    [process.execPath, [driver("node")[1][0], folder], /pg, which comes inside pawl's, cannot be loaded\. Install pawl again/],
    [installWheel(), driver("python")[1], /needs psycopg.*pip install 'psycopg\[binary\]'/],
  ]) {
    const answer = async (env) => JSON.parse(await box.succeed(command, args, { input, env }));
    assert.equal((await answer()).ok.turns, 0);
    assert.match((await answer({ PAWL_STORE: server.url })).err.message, remedy);
  }
});
