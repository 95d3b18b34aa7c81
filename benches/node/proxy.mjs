// Measures the proxy's memory and added delay, with many streams open at once on loopback. Usage: proxy.mjs [STREAMS [ROUNDS]]

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { chatFrame, EVENT_STREAM, journal, startProxy, startServer } from "../../tests/e2e/support/proxy.mjs";
import { jsonLines, ROOT, sandbox } from "../../tests/e2e/support/sandbox.mjs";
import { split } from "./corpus.mjs";

const FRAMES = 100;
const FRAME_CHARS = 24;
const FRAME_GAP_MS = 40;

/** The most that memory may grow from the second round to the last. The first also pays for what is set up once. */
const GROWTH_LIMIT = 1.15;

const [streams = 200, rounds = 6] = process.argv.slice(2).map(Number);
if (!Number.isInteger(streams) || !Number.isInteger(rounds) || streams < 1 || rounds < 3) {
  console.error("usage: proxy.mjs [STREAMS [ROUNDS]], with at least 1 stream and 3 rounds");
  process.exit(2);
}

const fixture = (path) => readFileSync(join(ROOT, "fixtures", path), "utf8");
const texts = jsonLines(fixture("streams/shapes.jsonl"))
  .filter(({ label, channel }) => label === "healthy" && channel === "reasoning")
  .map(({ text }) => split(text, FRAME_CHARS).slice(0, FRAMES))
  .filter((deltas) => deltas.length === FRAMES);
const body = JSON.stringify({ model: "bench", stream: true, messages: [{ role: "user", content: "word ".repeat(10_000) }] });

/** Reads one stream. Each frame holds the time at which it was written, by this process's clock. */
async function read(url, number, times) {
  const start = performance.now();
  const [response] = await once(request(`${url}/v1/chat/completions?${number}`, { method: "POST" }).end(body), "response");
  times.opening.push(performance.now() - start);
  let [pending, text] = ["", ""];
  for await (const chunk of response.setEncoding("utf8")) {
    const now = performance.now();
    const frames = (pending + chunk).split("\n\n");
    pending = frames.pop();
    for (const frame of frames.filter((frame) => !frame.endsWith("[DONE]"))) {
      const { at, choices } = JSON.parse(frame.slice("data:".length));
      times.frame.push(now - at);
      text += choices[0].delta.reasoning_content;
    }
  }
  return text;
}

/** No stream begins until all are open, and none ends before `whileOpen` has run. */
async function round(server, url, count, times, whileOpen = () => {}) {
  const barrier = () => {
    const { promise, resolve } = Promise.withResolvers();
    let waiting = 0;
    return Object.assign(promise, { arrive: () => ++waiting === count && resolve() });
  };
  const [opened, written] = [barrier(), barrier()];
  const measured = written.then(() => sleep(FRAME_GAP_MS)).then(whileOpen);
  server.answer = async (incoming, response) => {
    const number = Number(incoming.url.split("?")[1]);
    await once(incoming.resume(), "end");
    response.writeHead(200, EVENT_STREAM).flushHeaders();
    opened.arrive();
    await opened;
    await sleep(10 * FRAME_GAP_MS + (FRAME_GAP_MS * number) / count);
    for (const delta of texts[number % texts.length]) {
      response.write(chatFrame({ reasoning_content: delta }, { at: performance.now() }));
      await sleep(FRAME_GAP_MS);
    }
    written.arrive();
    await measured;
    response.end();
  };
  const answers = await Promise.all(Array.from({ length: count }, (_, number) => read(url, number, times)));
  for (const [number, text] of answers.entries()) assert.equal(text, texts[number % texts.length].join(""));
  return measured;
}

const noTimes = () => ({ opening: [], frame: [] });
const quantile = (values, share) => values.toSorted((a, b) => a - b)[Math.floor(share * (values.length - 1))];
const row = (...cells) => console.log(`| ${cells.join(" | ")} |`);

function compare(name, direct, proxied, share) {
  const [without, within] = [quantile(direct, share), quantile(proxied, share)];
  row(name, ...[without, within, within - without].map((ms) => `${ms.toFixed(2)} ms`));
}

const cleanUps = [];
const scope = { after: (cleanUp) => cleanUps.push(cleanUp) };
try {
  const box = sandbox(scope);
  const server = await startServer(scope);
  // The first start compiles the component, which takes memory that no later start needs.
  (await startProxy(box, server.url)).child.kill();
  const proxy = await startProxy(box, server.url, { timeout: 0 });
  const mebibytes = () => Number(execFileSync("ps", ["-o", "rss=", "-p", String(proxy.child.pid)])) / 1024;

  const idle = mebibytes();
  const [direct, proxied, directAlone, proxiedAlone] = [noTimes(), noTimes(), noTimes(), noTimes()];
  const memory = [];
  for (let number = 0; number < rounds; number++) {
    await round(server, server.url, streams, direct);
    memory.push(await round(server, proxy.url, streams, proxied, mebibytes));
  }
  await round(server, server.url, 1, directAlone);
  await round(server, proxy.url, 1, proxiedAlone);
  const [directOpening, proxiedOpening] = [noTimes(), noTimes()];
  server.answer = (incoming, response) => incoming.resume().on("end", () => response.writeHead(200, EVENT_STREAM).end());
  for (let number = 0; number < 200; number++) {
    await read(server.url, 0, directOpening);
    await read(proxy.url, 0, proxiedOpening);
  }

  // The figures count only if the streams were being watched.
  const loop = chatFrame({ reasoning_content: fixture("demo/looping-reasoning.txt") });
  server.answer = (_, response) => response.writeHead(200, EVENT_STREAM).end(loop);
  assert.deepEqual([await journal(box), box.faults()], [[], []]);
  await read(proxy.url, 0, noTimes());
  assert.equal((await journal(box))[0].action, "stopped");

  row("Delay", "Direct", "Through pawl", "Added");
  row("---", "---:", "---:", "---:");
  compare("A 50 KB request until its response begins, median", directOpening.opening, proxiedOpening.opening, 0.5);
  compare("A frame, 1 stream, median", directAlone.frame, proxiedAlone.frame, 0.5);
  compare(`A frame, ${streams} streams, median`, direct.frame, proxied.frame, 0.5);
  compare(`A frame, ${streams} streams, 99th percentile`, direct.frame, proxied.frame, 0.99);
  console.log();
  row(`Resident memory with ${streams} streams open`, "Idle", ...memory.map((_, number) => `Round ${number + 1}`));
  row("---", "---:", ...memory.map(() => "---:"));
  row("MiB", ...[idle, ...memory].map((size) => size.toFixed(0)));
  assert.ok(memory.at(-1) <= GROWTH_LIMIT * memory[1], "the proxy's memory grows from round to round");
} finally {
  for (const cleanUp of cleanUps) await cleanUp();
}
