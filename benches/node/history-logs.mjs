// Writes the real histories as Claude Code's transcripts, for benchmarks that read logs.

import { appendFileSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";

const GAP = "[…]";

/** The turns of every project, in the corpus's order. */
function readTurns(corpus) {
  const folder = join(corpus, "histories");
  const files = readdirSync(folder).filter((name) => name.endsWith(".jsonl.gz"));
  const lines = files.flatMap((name) =>
    gunzipSync(readFileSync(join(folder, name)))
      .toString()
      .trim()
      .split("\n"),
  );
  return lines.map((line) => JSON.parse(line));
}

/** Gives runs of real output, one after another, to put where the corpus has cut a text. */
function filler(turns, length) {
  const outputs = turns.flatMap((turn) => turn.steps.filter((step) => step.ok && /read/i.test(step.tool)));
  const pool = outputs.map((step) => step.output.replaceAll(GAP, "")).join("\n");
  let at = 0;
  return () => {
    at = (at + length) % (pool.length - length);
    return pool.slice(at, at + length).toWellFormed();
  };
}

function argumentsOf({ input }) {
  try {
    const parsed = JSON.parse(input);
    return parsed instanceof Object ? parsed : { command: input };
  } catch {
    return { command: input };
  }
}

function* messagesOf(turn, fill) {
  const usage = { input_tokens: 3, cache_creation_input_tokens: 812, cache_read_input_tokens: 41_305, output_tokens: 96 };
  const reply = (id, block, stop) => ({
    type: "assistant",
    message: { model: "claude", id: `msg_${id}`, type: "message", role: "assistant", content: [block], stop_reason: stop, usage },
  });
  yield { type: "user", promptId: turn.id, message: { role: "user", content: turn.task } };
  for (const [number, step] of turn.steps.entries()) {
    const [id, output] = [`${turn.id}-${number}`, step.output.replace(GAP, fill)];
    yield reply(id, { type: "tool_use", id, name: step.tool, input: argumentsOf(step) }, "tool_use");
    const result = { type: "tool_result", tool_use_id: id, content: output, is_error: step.ok === false };
    // Claude Code writes each result twice.
    yield { type: "user", message: { role: "user", content: [result] }, toolUseResult: { stdout: output, stderr: "" } };
  }
  if (turn.final) yield reply(turn.id, { type: "text", text: turn.final }, "end_turn");
}

/** Writes a log for each session under `home`, with `gapLength` characters where the corpus has cut an output. */
export function writeLogs(corpus, home, gapLength) {
  const turns = readTurns(corpus);
  const fill = filler(turns, gapLength);
  const lastEntries = new Map();
  let bytes = 0;
  for (const turn of turns) {
    const lines = [];
    for (const message of messagesOf(turn, fill)) {
      const [uuid, parentUuid] = [`${turn.id}-entry-${lines.length}`, lastEntries.get(turn.session) ?? null];
      const place = { cwd: turn.cwd, sessionId: turn.session, version: "2.1.0", gitBranch: "main" };
      lines.push(`${JSON.stringify({ parentUuid, isSidechain: false, ...place, ...message, uuid, timestamp: new Date(turn.at) })}\n`);
      lastEntries.set(turn.session, uuid);
    }
    const folder = join(home, ".claude/projects", turn.workspace.replace(/\W/g, "-"));
    mkdirSync(folder, { recursive: true });
    appendFileSync(join(folder, `${turn.session.replace(/\W/g, "-")}.jsonl`), lines.join(""));
    bytes += Buffer.byteLength(lines.join(""));
  }
  return { bytes, turns: turns.length, logs: lastEntries.size };
}
