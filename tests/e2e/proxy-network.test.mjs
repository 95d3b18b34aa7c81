// `pawl run` changes nothing about where a request goes, or whom it trusts on the way.

import assert from "node:assert/strict";
import { chmodSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { endless, startModel, text } from "./support/model.mjs";
import { inside, makeCertificates, startCompanyProxy, startSocksProxy } from "./support/network.mjs";
import { PROXIED, underPawl } from "./support/run.mjs";
import { sandbox } from "./support/sandbox.mjs";

const hostOf = (url) => new URL(url).host;

/** A real agent goes through a cut, a retry and a further turn. */
async function recovers(box, model, name, url, env) {
  const { setUp, turn } = PROXIED[name];
  const harness = setUp(box, url);
  Object.assign(harness.env, env);
  model.queue([endless("reasoning")], [text("Trimmed.")], [text("Lit.")]);
  assert.match(await box.succeed(...underPawl(harness, turn("Fix it."))), /Trimmed\./);
  assert.match(await box.succeed(...underPawl(harness, turn("And the wick?", true))), /Lit\./);
  assert.deepEqual(box.faults(), []);
}

async function setUp(t, tlsOptions = {}) {
  const box = sandbox(t);
  const { authority, client, tls } = await makeCertificates(box);
  const model = await startModel(t, [], { tls: { ...tls, ...tlsOptions } });
  return { box, model, client, trust: authority.cert };
}

/** Whatever else the agent asks for is refused, so only the requests for this machine and the model count. */
function assertCarriedOnlyToModel({ asked }, model) {
  const relevant = asked.filter((host) => /^(127\.|localhost)/.test(host) || host === hostOf(inside(model.url)));
  assert.deepEqual([...new Set(relevant)], [hostOf(inside(model.url))]);
}

const AUTHORITY_VARIABLES = { "claude-code": "NODE_EXTRA_CA_CERTS", codex: "CODEX_CA_CERTIFICATE" };

for (const [name, variable] of Object.entries(AUTHORITY_VARIABLES)) {
  test(`${name} reaches its model through a company's proxy, and trusts ${variable}`, async (t) => {
    const { box, model, trust } = await setUp(t);
    const company = await startCompanyProxy(t, model);
    await recovers(box, model, name, inside(model.url), { HTTP_PROXY: company.url, HTTPS_PROXY: company.url, [variable]: trust });
    assertCarriedOnlyToModel(company, model);
  });
}

test("Claude Code's settings name the proxy, the authority and a client certificate", async (t) => {
  const { box, model, client, trust } = await setUp(t, { requestCert: true });
  const company = await startCompanyProxy(t, model);
  const identity = { CLAUDE_CODE_CLIENT_CERT: client.cert, CLAUDE_CODE_CLIENT_KEY: client.key };
  const env = { HTTPS_PROXY: company.url, NO_PROXY: "wiki.invalid", NODE_EXTRA_CA_CERTS: trust, ...identity };
  box.write(join(box.home, ".claude/settings.json"), JSON.stringify({ env }));
  await recovers(box, model, "claude-code", inside(model.url));
  assertCarriedOnlyToModel(company, model);
});

test("a proxy in a project's settings for Claude Code must be confirmed", async (t) => {
  const { box, model, trust } = await setUp(t);
  const company = await startCompanyProxy(t, model);
  box.write(".claude/settings.json", JSON.stringify({ env: { HTTPS_PROXY: company.url } }));
  const { code, stderr } = await box.run(...underPawl(PROXIED["claude-code"].setUp(box, model.url), ["-p", "Fix it."]));
  assert.deepEqual([code, company.asked], [2, []]);
  assert.match(stderr, /settings\.json sets HTTPS_PROXY; if you trust that proxy/);
  await recovers(box, model, "claude-code", inside(model.url), { HTTPS_PROXY: company.url, NODE_EXTRA_CA_CERTS: trust });
  assertCarriedOnlyToModel(company, model);
});

test("Codex's .env names the proxy", async (t) => {
  const box = sandbox(t);
  const model = await startModel(t);
  const company = await startCompanyProxy(t, model);
  const write = (more) => box.write(join(box.home, ".codex/.env"), `HTTP_PROXY=${company.url}\n${more}`);
  write("");
  await recovers(box, model, "codex", inside(model.url));
  assertCarriedOnlyToModel(company, model);

  write("NO_PROXY=wiki.invalid\n");
  const { code, stderr } = await box.run(...underPawl(PROXIED.codex.setUp(box, model.url), PROXIED.codex.turn("Fix it.")));
  assert.equal(code, 2);
  assert.match(stderr, /add 127\.0\.0\.1 to NO_PROXY in .*\.env/);
});

test("Codex reaches its model through SOCKS", async (t) => {
  const { box, model, trust } = await setUp(t);
  const socks = await startSocksProxy(t, model);
  await recovers(box, model, "codex", inside(model.url), { ALL_PROXY: `socks5h://${socks.address}`, CODEX_CA_CERTIFICATE: trust });
  assertCarriedOnlyToModel(socks, model);
});

test("any other program", async (t) => {
  const { box, model, trust } = await setUp(t);
  const source = `
    const body = JSON.stringify({ stream: true, tools: [{}], messages: [{ role: "user", content: "Fix it." }] });
    const response = await fetch(process.env.OPENAI_BASE_URL + "/chat/completions", { method: "POST", body });
    console.log(response.status, await response.text());`;
  const ask = (env) => box.succeed(...underPawl({ command: "node", env: { NODE_USE_ENV_PROXY: "1", ...env } }, ["-e", source]));
  model.answerWith(() => [text("Lit.")]);

  await t.test("trusts a private authority only if a variable names it", async () => {
    assert.match(await ask({ OPENAI_BASE_URL: model.url }), /^502 .*UnknownIssuer/);
    for (const name of ["NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"]) {
      assert.match(await ask({ OPENAI_BASE_URL: model.url, [name]: trust }), /^200 /);
    }
  });

  await t.test("sends a company's proxy nothing that is meant for pawl, nor what NO_PROXY exempts", async (t) => {
    const company = await startCompanyProxy(t, model);
    const env = { http_proxy: company.url, https_proxy: company.url, SSL_CERT_FILE: trust };
    assert.match(await ask({ ...env, OPENAI_BASE_URL: model.url, NO_PROXY: "127.0.0.1" }), /^200 /);
    assert.deepEqual(company.asked, []);
    assert.match(await ask({ ...env, OPENAI_BASE_URL: inside(model.url) }), /^200 /);
    assert.deepEqual(company.asked, [hostOf(inside(model.url))]);
  });

  await t.test("goes through SOCKS by address too", async (t) => {
    const socks = await startSocksProxy(t, model);
    assert.match(await ask({ OPENAI_BASE_URL: model.url, ALL_PROXY: `socks5://${socks.address}`, SSL_CERT_FILE: trust }), /^200 /);
    assert.deepEqual(socks.asked, [hostOf(model.url)]);
  });
});

// These stand-ins send no request, since their upstream is the vendor's own.
test("the variables that an agent gets", async (t) => {
  const box = sandbox(t);
  async function variablesOf(name, env) {
    const command = box.write(name, "#!/usr/bin/env node\nconsole.log(JSON.stringify(process.env));");
    chmodSync(command, 0o755);
    return JSON.parse(await box.succeed(...underPawl({ command, env }, [])));
  }

  await t.test("OPENAI_BASE_URL is no upstream for Codex, which ignores it", async () => {
    const env = { OPENAI_BASE_URL: "not a URL" };
    assert.equal((await variablesOf("codex", env)).OPENAI_BASE_URL, env.OPENAI_BASE_URL);
    await assert.rejects(variablesOf("agent", env), /the upstream for OPENAI_BASE_URL/);
  });

  await t.test("OPENAI_API_BASE alone does not bring OPENAI_BASE_URL with it", async () => {
    const { url } = await startModel(t);
    const { OPENAI_API_BASE, OPENAI_BASE_URL } = await variablesOf("agent", { OPENAI_API_BASE: url });
    assert.deepEqual([OPENAI_API_BASE === url, OPENAI_BASE_URL], [false, undefined]);
  });

  await t.test("NO_PROXY keeps its hosts, and stays unset where there is no proxy", async () => {
    const { url } = await startCompanyProxy(t, await startModel(t));
    const { NO_PROXY, no_proxy } = await variablesOf("agent", { HTTP_PROXY: url, NO_PROXY: "wiki.invalid" });
    assert.deepEqual([NO_PROXY, no_proxy], Array(2).fill("wiki.invalid,127.0.0.1,localhost"));
    assert.equal((await variablesOf("agent")).NO_PROXY, undefined);
  });

  await t.test("Claude Code keeps the features that it has with Anthropic's address, and gains none with another", async () => {
    const features = async (env) => {
      const variables = await variablesOf("claude", env);
      return [variables.ENABLE_TOOL_SEARCH, variables.CLAUDE_CODE_ENABLE_FINE_GRAINED_TOOL_STREAMING];
    };
    assert.deepEqual(await features(), ["true", "1"]);
    assert.deepEqual(await features({ CLAUDE_CODE_ENABLE_FINE_GRAINED_TOOL_STREAMING: "0" }), ["true", "0"]);
    assert.deepEqual(await features({ ANTHROPIC_BASE_URL: (await startModel(t)).url }), [undefined, undefined]);
  });
});
