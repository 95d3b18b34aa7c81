import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";

/**
 * The records of a folder's gzipped JSON Lines, with its files in name order.
 * @param {string} folder
 */
function records(folder) {
  return readdirSync(folder)
    .filter((name) => name.endsWith(".jsonl.gz"))
    .sort()
    .flatMap((name) =>
      gunzipSync(readFileSync(join(folder, name)))
        .toString()
        .trim()
        .split("\n"),
    )
    .map((line) => JSON.parse(line));
}

/** @param {string} corpus */
export const historyTurns = (corpus) => records(join(corpus, "histories"));

/** The text of every `everyNth` healthy stream of a corpus, from the first. */
export function healthyStreams(corpus, everyNth = 1) {
  return records(join(corpus, "streams"))
    .filter((stream) => stream.label === "healthy")
    .filter((_, index) => index % everyNth === 0)
    .map((stream) => stream.text);
}

/** Pieces of `size` code points. */
export const split = (text, size) => text.match(new RegExp(`[^]{1,${size}}`, "gu")) ?? [];

/**
 * Times `feed(deltas)` on each stream. It returns `{ fed, alarm }`, as a detector stops at its first alarm.
 * Only the deltas fed count. Streams are split outside the timing.
 */
export function measure(streams, size, feed) {
  const total = { bytes: 0, seconds: 0, alarms: 0 };
  for (const text of streams) {
    const deltas = split(text, size);
    const start = performance.now();
    const { fed, alarm } = feed(deltas);
    total.seconds += (performance.now() - start) / 1000;
    total.bytes += Buffer.byteLength(deltas.slice(0, fed).join(""));
    total.alarms += Number(alarm);
  }
  return total;
}
