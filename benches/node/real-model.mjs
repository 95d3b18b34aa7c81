// Counts the tokens that a real model generates with and without the proxy. `scripts/real-model.sh` sets it up.
// Usage: real-model.mjs LLAMA_SERVER MODEL.gguf

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import OpenAI from "openai";
import { journal, startProxy } from "../../tests/e2e/support/proxy.mjs";
import { eventually, sandbox } from "../../tests/e2e/support/sandbox.mjs";

const MAX_TOKENS = 2048;

const PROMPTS = [
  "What is the capital of France?",
  "Write a long song about a robot that cannot stop dancing.",
  "List 100 different names for a cat.",
  "Think step by step: how many times does the letter r appear in the word strawberry? Check your answer.",
  "Write a Python function that parses a date in any format, with a test for each format.",
];

/** The next turn of a conversation in which a loop was cut. */
const FOLLOW_UP = "Thank you. What is the capital of France?";

const [program, model] = process.argv.slice(2);
if (!model) {
  console.error("usage: real-model.mjs LLAMA_SERVER MODEL.gguf");
  process.exit(2);
}

async function startLlama(scope) {
  const flags = "--host 127.0.0.1 --port 0 --threads 1 --threads-batch 1 --parallel 1 --ctx-size 8192 --metrics --no-cache-prompt";
  const server = spawn(program, ["--model", model, ...flags.split(" ")], { env: { OMP_NUM_THREADS: "1" } });
  scope.after(() => server.kill() && once(server, "exit"));
  let log = "";
  for (const output of [server.stdout, server.stderr]) output.on("data", (data) => (log += data));
  return eventually("the model server", () => {
    assert.equal(server.exitCode, null, log);
    return log.match(/listening on (http:\/\/127\.0\.0\.1:\d+)/)?.[1];
  });
}

/** The server's own count of decoding steps, one for each token, so that it includes what a cut came too late for. */
function tokensSoFar(server) {
  return eventually("the model to rest", async () => {
    const metrics = await (await fetch(`${server}/metrics`)).text();
    const metric = (name) => Number(metrics.match(new RegExp(`^llamacpp:${name} (\\S+)`, "m"))[1]);
    return metric("requests_processing") === 0 && { tokens: metric("n_decode_total") };
  });
}

async function ask(server, url, content, history = []) {
  const before = await tokensSoFar(server);
  const messages = [...history, { role: "user", content }];
  const request = { model: "SmolLM2-135M-Instruct", messages, temperature: 0, max_tokens: MAX_TOKENS };
  const stream = new OpenAI({ baseURL: `${url}/v1`, apiKey: "none", maxRetries: 0 }).chat.completions.stream(request);
  const [{ message, finish_reason }] = (await stream.finalChatCompletion()).choices;
  console.error(`${url === server ? "Without" : "With"} pawl, "${content}" ends: ${JSON.stringify(message.content.slice(-400))}`);
  const tokens = (await tokensSoFar(server)).tokens - before.tokens;
  return {
    text: message.content,
    atLimit: finish_reason === "length",
    tokens,
    history: [...messages, { role: "assistant", content: message.content }],
  };
}

const cleanUps = [];
const scope = { after: (cleanUp) => cleanUps.push(cleanUp) };
try {
  const server = await startLlama(scope);
  const box = sandbox(scope);
  const proxy = await startProxy(box, server, { timeout: 0 });
  console.log("| Prompt | Tokens without pawl | With pawl | Cuts |\n| --- | ---: | ---: | --- |");
  const totals = [0, 0];

  /** Prints a row. Each side goes on from its own history, if there is one. */
  async function compare(prompt, first) {
    const direct = await ask(server, server, prompt, first?.direct.history);
    const earlier = (await journal(box)).length;
    const guarded = await ask(server, proxy.url, prompt, first?.guarded.history);
    const cuts = (await journal(box)).reverse().slice(earlier);
    const counts = [direct, guarded].map(({ tokens, atLimit }, side) => {
      totals[side] += tokens;
      return `${tokens}${atLimit ? " (the limit)" : ""}`;
    });
    const label = first ? `Then: ${prompt}` : prompt;
    console.log(`| ${label} | ${counts.join(" | ")} | ${cuts.map((cut) => `\`${cut.rule}\`, ${cut.action}`).join("; ") || "none"} |`);
    return { direct, guarded, isCut: cuts.length > 0 };
  }

  for (const prompt of PROMPTS) {
    const first = await compare(prompt);
    if (first.isCut) await compare(FOLLOW_UP, first);
    else assert.equal(first.guarded.text, first.direct.text);
  }
  console.log(`| All | ${totals.join(" | ")} | |`);
  assert.deepEqual(box.faults(), []);
} finally {
  for (const cleanUp of cleanUps.reverse()) await cleanUp();
}
