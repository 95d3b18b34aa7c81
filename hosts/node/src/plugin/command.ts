// The user's `/pawl` command.

import { messageOf } from "../binding/error.js";
import type { Rating } from "../binding/protocol.js";
import type { Session } from "./session.js";

function status(session: Session): string {
  const { on, project } = session.status();
  const { enabled, jobs, candidates } = session.query({ op: "status" });
  const experiences = session.query({ op: "memory.list", limit: 1 }).total;
  const loops = session.query({ op: "journal.list", session: session.caller.session, limit: 1 }).matched;
  const parts = Object.entries(enabled).map(([part, isOn]) => `${part} ${isOn ? "on" : "off"}`);
  return [
    `pawl is ${on ? "on" : "off"} for this session (${parts.join(", ")}).`,
    `Experiences in ${project.name}: ${experiences}. Loops in this session: ${loops}. Skills to review: ${candidates}.`,
    `Model calls today: ${jobs.today} of ${jobs.cap}. Jobs waiting: ${jobs.waiting}.`,
    ...(jobs.lastError ? [`The last job to fail: ${jobs.lastError.message}`] : []),
  ].join("\n");
}

function why(session: Session): string {
  const { given, withheld, guards = [] } = session.status();
  const parts = given.map(({ id, text, reason, hint }) => `${hint ? "Hint" : "Recalled"} ${id}: ${text}\n  Why: ${reason}`);
  if (withheld) parts.push("Experience was withheld from the last turn, as part of the holdout.");
  if (parts.length === 0) parts.push("No experience was injected in the last turn.");
  for (const { id, action, reason } of guards) parts.push(`Loop ${id}, ${action}: ${reason}`);
  if (session.profile) parts.push(`In the system prompt:\n${session.profile}`);
  return parts.join("\n");
}

const toggle = (on: boolean) => (session: Session) => {
  session.report({ type: "switch", on });
  return `pawl is ${on ? "on" : "off"} for this session.`;
};

const rate = (rating: Rating) => (session: Session) => {
  session.report({ type: "feedback", rating });
  return `The last turn is rated ${rating}.`;
};

function wrong(session: Session): string {
  session.command({ op: "journal.wrong", id: "last" });
  return "The last cut is marked as a false alarm, and its pattern is spared in this project.";
}

function allow(session: Session): string {
  session.command({ op: "allow" });
  return "The next cut or denial will be let through.";
}

function collect(session: Session): string {
  const { harness, session: id } = session.caller;
  session.command({ op: "skills.collect", harness, session: id });
  session.wakeJobs();
  return session.hasBackend
    ? "This session's work is being drafted as a skill. `pawl skills list` will show it."
    : "This session's work is queued. No model is set to draft it, so it waits for your next review of skills.";
}

const ACTIONS = new Map(
  Object.entries({
    status,
    why,
    off: toggle(false),
    on: toggle(true),
    good: rate("positive"),
    bad: rate("negative"),
    wrong,
    allow,
    collect,
  }),
);

export const COMMAND = {
  name: "pawl",
  description: "Show pawl's status, explain what it injected, rate a turn, draft a skill, or switch it off for this session",
  actions: [...ACTIONS.keys()],
};

export function runCommand(session: Session, input: string): { ok: boolean; text: string } {
  const action = ACTIONS.get(input.trim() || "status");
  if (!action) return { ok: false, text: `/pawl has no "${input.trim()}". Use one of: ${COMMAND.actions.join(", ")}.` };
  try {
    return { ok: true, text: action(session) };
  } catch (error) {
    return { ok: false, text: `pawl: ${messageOf(error)}` };
  }
}
