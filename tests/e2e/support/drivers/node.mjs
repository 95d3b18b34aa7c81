// The Node package behind the line protocol of `../hosts.mjs`. Its argument is the package's folder.

import { join } from "node:path";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";

const { Pawl, PawlError, projectAt, projectOf, replay } = await import(pathToFileURL(join(process.argv[2], "lib/index.js")));
const pawl = new Pawl();

const ACTIONS = {
  learn({ workspace, final, ...turn }, now) {
    const evaluation = pawl.evaluateTurn({ ...turn, project: projectOf(workspace), answer: final }, now);
    return { ...evaluation, stored: evaluation.experience !== undefined };
  },
  scan({ channel, deltas, settings }) {
    const watch = pawl.watch(settings);
    let verdict;
    for (const delta of deltas) verdict ??= watch.feed(channel, delta);
    verdict ??= watch.flush();
    watch.close();
    return verdict;
  },
  recall: (query, now) => pawl.selectExperiences(query, now),
  handle: (event, now) => pawl.handle(event, now),
  plan: (request, now) => pawl.plan(request, now),
  "next-job": (worker, now) => pawl.nextJob(worker, now),
  "complete-job": (result, now) => pawl.completeJob(result, now),
  query: (request, now) => pawl.query(request, now),
  command: (request, now) => pawl.command(request, now),
  project: projectAt,
  replay,
};

for await (const line of createInterface({ input: process.stdin })) {
  const { action, input, now } = JSON.parse(line);
  let answer;
  try {
    answer = { ok: await ACTIONS[action](input, now) };
  } catch (error) {
    if (!(error instanceof PawlError)) throw error;
    answer = { err: { kind: error.kind, message: error.message } };
  }
  process.stdout.write(`${JSON.stringify(answer, (_, field) => field ?? null)}\n`);
}
pawl.close();
