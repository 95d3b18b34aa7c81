// The Python package beside oh-my-pi's detector.
//
//   node benches/node/python.mjs [CORPUS] [EVERY_NTH]

import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { installWheel } from "../../tests/e2e/support/python.mjs";
import { ROOT } from "../../tests/e2e/support/sandbox.mjs";
import { healthyStreams, measure } from "./corpus.mjs";
import { loadPeer } from "./oh-my-pi.mjs";

const ROUNDS = 3;

const [corpus = join(ROOT, "../shared/corpus"), everyNth = "5"] = process.argv.slice(2);
if (!/^[1-9]\d*$/.test(everyNth)) {
  console.error("usage: python.mjs [CORPUS] [EVERY_NTH], with a count from 1");
  process.exit(2);
}
if (!existsSync(join(corpus, "streams"))) {
  console.log(`No corpus at ${corpus}: the Python benchmark is skipped.\n`);
  process.exit(0);
}

execFileSync(join(ROOT, "scripts/tools.sh"), ["python", "python-wheels"], { stdio: ["ignore", 2, 2] });
const [python, peer, streams] = [installWheel(), await loadPeer(), healthyStreams(corpus, Number(everyNth))];
const scratch = mkdtempSync(join(tmpdir(), "pawl-bench-"));
process.on("exit", () => rmSync(scratch, { recursive: true }));
writeFileSync(join(scratch, "streams.json"), JSON.stringify(streams));

const inPython = (...args) => execFileSync(python, args, { cwd: scratch, env: { HOME: scratch, PAWL_HOME: join(scratch, "home") } });
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

console.log(`${streams.length} healthy streams, the median of ${ROUNDS} rounds, on ${String(inPython("--version")).trim()}.\n`);
console.log(
  "| Delta | Call | pawl, MB/s | oh-my-pi in Node, MB/s | Ratio | Alarms, pawl / oh-my-pi |\n| --- | --- | --: | --: | --: | --: |",
);
for (const size of [200, 4]) {
  // The two take turns, so that a busy machine slows both.
  const rounds = Array.from({ length: ROUNDS }, () => [
    measure(streams, size, peer),
    ...JSON.parse(inPython(join(ROOT, "benches/python/feed.py"), "streams.json", String(size))),
  ]);
  const [theirs, ...ours] = rounds[0].map(({ alarms }, side) => ({
    alarms,
    speed: median(rounds.map((round) => round[side].bytes / round[side].seconds / 1e6)),
  }));
  for (const [index, call] of ["`watch`", "`guard`"].entries()) {
    const { speed, alarms } = ours[index];
    const figures = [speed.toFixed(2), theirs.speed.toFixed(2), `${(speed / theirs.speed).toFixed(1)}×`, `${alarms} / ${theirs.alarms}`];
    console.log(`| ${size} characters | ${call} | ${figures.join(" | ")} |`);
  }
}
console.log();
