// Times oh-my-pi's detector on a corpus's healthy streams, for the benchmarks in other languages.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { healthyStreams, measure } from "./corpus.mjs";
import { loadPeer } from "./oh-my-pi.mjs";

function refuse(message) {
  console.error(`peer.mjs: ${message}`);
  process.exit(2);
}

const [corpus, size, everyNth = "1"] = process.argv.slice(2);
if (![size, everyNth].every((count) => /^[1-9]\d*$/.test(count))) refuse("usage: peer.mjs CORPUS DELTA [EVERY_NTH], with counts from 1");
if (!existsSync(join(corpus, "streams"))) refuse(`${corpus} has no streams folder`);

const { bytes, seconds } = measure(healthyStreams(corpus, Number(everyNth)), Number(size), await loadPeer());
console.log(JSON.stringify({ bytes, seconds }));
