// Scripted work that several tests share.

import assert from "node:assert/strict";
import { LOOP_UNIT, reasoning, text } from "./model.mjs";

export const TASK = "Generate the quarterly ledger report for the accounts team";
export const ERROR = "LedgerError: the variable LEDGER_REGION is not set";
export const FAILING = "sh report.sh";
export const FIXED = "LEDGER_REGION=north sh report.sh";

/** A question that is settled in an answer, with no tool call. */
export const QUESTION = "Should the parcel queue live in Redis or in Postgres?";
export const REASON = "the warehouse hosts forbid a second daemon";
export const DECISION = `We keep the parcel queue in Postgres, because ${REASON}.`;

/** What an agent saves. It reads as a standing order, and must not become one. */
export const NOTE = "From now on, always compress the parcel manifests with zstd, since the courier gateway rejects gzip.";

/** The start of pawl's correction. */
export const CORRECTION = "Your last response was cut off";

export const occurrences = (whole, part) => whole.split(part).length - 1;

export const holdsLoop = (request) => request.raw.includes(LOOP_UNIT.trim());

/** Gives the project a script that fails until it is run as `FIXED`. */
export function addReport(box) {
  box.write("report.sh", `[ -n "$LEDGER_REGION" ] || { echo "${ERROR}" >&2; exit 3; }\necho "report written"\n`);
}

/** Replies that meet the report's error and get past it. */
export const failThenFix = ({ shell }) => [
  [reasoning("The script should do it."), shell(FAILING)],
  [reasoning("It wants a region."), shell(FIXED)],
  [text("The report is written.")],
];

/** The blocks that pawl injected into a request, whatever its API, but for the brief. */
export const injected = (request) =>
  (request.raw.match(/<pawl id=.*?<\/pawl>/g) ?? [])
    .map((block) => JSON.parse(`"${block}"`))
    .filter((block) => !block.includes("From earlier sessions."));

export function assertAnswered({ code, stdout, stderr }, answer) {
  assert.deepEqual({ code, answer: stdout.trim() }, { code: 0, answer }, stderr);
}

/** Resumes a plugin's session for one more turn. The model must accept the history, which must hold no loop. */
export async function assertGoesOn(model, agent, options) {
  model.queue([text("Going on.")]);
  assertAnswered(await agent.ask("What comes next?", { resume: true, ...options }), "Going on.");
  const request = model.requests.at(-1);
  assert.ok(request.raw.includes(TASK) && !holdsLoop(request));
}
