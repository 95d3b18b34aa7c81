// The Node package beside oh-my-pi's detector, its time to load, and whether it leaks.
//
//   node benches/node/bench.mjs [CORPUS] [EVERY_NTH]

import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setImmediate as nextTick } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { unpack } from "../../tests/e2e/support/package.mjs";
import { healthyStreams, measure, split } from "./corpus.mjs";
import { loadPeer } from "./oh-my-pi.mjs";
import { printTable } from "./table.mjs";

const ROUNDS = 3;
const LOADS = 11;
const STREAMS = 10_000;
const WARM_UP_STREAMS = 1000;

const [corpus = join(import.meta.dirname, "../../../shared/corpus"), everyNth = "5"] = process.argv.slice(2);
if (!/^[1-9]\d*$/.test(everyNth)) {
  console.error("usage: bench.mjs [CORPUS] [EVERY_NTH], with a count from 1");
  process.exit(2);
}

const scratch = mkdtempSync(join(tmpdir(), "pawl-bench-"));
process.on("exit", () => rmSync(scratch, { recursive: true }));
const folder = unpack(join(scratch, "package"));
const moduleUrl = (path) => pathToFileURL(join(folder, "lib", path)).href;
const { MemoryStore, Pawl } = await import(moduleUrl("index.js"));

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

function feedOf(pawl) {
  return (deltas) => {
    const watch = pawl.watch();
    let verdict;
    let fed = 0;
    while (fed < deltas.length && !verdict) verdict = watch.feed("reasoning", deltas[fed++]);
    verdict ??= watch.flush();
    watch.close();
    return { fed, alarm: verdict !== undefined };
  };
}

async function throughput() {
  if (!existsSync(join(corpus, "streams"))) return console.log(`No corpus at ${corpus}: throughput is skipped.\n`);
  const streams = healthyStreams(corpus, Number(everyNth));
  const detectors = [feedOf(new Pawl({ store: new MemoryStore() })), await loadPeer()];
  const rows = [4, 200].map((size) => {
    // The two take turns, so that a busy machine slows both.
    const rounds = Array.from({ length: ROUNDS }, () => detectors.map((feed) => measure(streams, size, feed)));
    const [ours, theirs] = [0, 1].map((side) => median(rounds.map((round) => round[side].bytes / round[side].seconds / 1e6)));
    return [
      `${size} characters`,
      ours.toFixed(1),
      theirs.toFixed(2),
      `${(ours / theirs).toFixed(1)}×`,
      rounds[0].map((side) => side.alarms).join(" / "),
    ];
  });
  console.log(`${streams.length} healthy streams, the median of ${ROUNDS} rounds, on Node ${process.versions.node}.\n`);
  printTable(["Delta", "pawl, MB/s", "oh-my-pi, MB/s", "Ratio", "Alarms, pawl / oh-my-pi"], rows);
}

function loadTime() {
  const script = `
    const start = performance.now();
    await import(${JSON.stringify(moduleUrl("dsh/index.js"))});
    const loaded = performance.now();
    const { Session } = await import(${JSON.stringify(moduleUrl("plugin/session.js"))});
    new Session({ harness: "bench", session: String(process.pid) }, process.cwd(), { inject() {}, notify() {}, model() {} }).start();
    console.log(JSON.stringify([loaded - start, performance.now() - loaded]));`;
  const options = { cwd: scratch, env: { HOME: scratch, PAWL_HOME: join(scratch, "home") } };
  const runs = Array.from({ length: LOADS }, () =>
    JSON.parse(execFileSync(process.execPath, ["--input-type=module", "-e", script], options)),
  );
  const faults = join(options.env.PAWL_HOME, "errors.jsonl");
  if (existsSync(faults)) throw new Error(`the session did not start: ${readFileSync(faults)}`);
  const stages = ["Import the plugin", "Start the first session: compile, instantiate, open the store"];
  printTable(
    [`In a new process, the median of ${LOADS}`, "ms"],
    stages.map((stage, index) => [stage, median(runs.map((run) => run[index])).toFixed(0)]),
  );
}

async function leaks() {
  setFlagsFromString("--expose-gc");
  const collectGarbage = runInNewContext("gc");
  const pawl = new Pawl({ store: new MemoryStore() });
  const healthy = split(Array.from({ length: 200 }, (_, word) => ((word + 2) ** 9).toString(36)).join(" "), 4);
  const looping = split("Let me check the total once more. ".repeat(400), 4);
  async function memoryAfter(count) {
    for (let stream = 0; stream < count; stream++) {
      if (stream % 3 === 0) {
        const cancelled = pawl.watch();
        for (const delta of healthy.slice(0, stream % healthy.length)) cancelled.feed("text", delta);
        cancelled.close();
      } else if (feedOf(pawl)(stream % 3 === 1 ? looping : healthy).alarm !== (stream % 3 === 1)) throw new Error("a verdict was wrong");
    }
    await nextTick();
    collectGarbage();
    return [pawl.memoryBytes, process.memoryUsage().heapUsed].map((bytes) => Math.round(bytes / 1024));
  }
  const rows = [
    [`After ${WARM_UP_STREAMS}`, ...(await memoryAfter(WARM_UP_STREAMS))],
    [`After ${STREAMS} more`, ...(await memoryAfter(STREAMS))],
  ];
  printTable(["Streams: a third each cancelled, cut and finished", "Component, KiB", "JavaScript heap, KiB"], rows);
}

loadTime();
await leaks();
await throughput();
