// The console, through the server that served this page.

/** @import { Commands, Queries } from "./protocol.js" */
import { words } from "../words/index.js";
import { project, token } from "./choices.js";

/** Emits `change` after each command, and `loop` when the journal has grown. */
export const events = new EventTarget();

/** @param {Response} response */
async function explain(response) {
  const { kind, message = `HTTP ${response.status}` } = await response.json().catch(() => ({}));
  if (response.status === 401) return words.errors.unauthorized;
  if (kind === "busy") return words.errors.busy;
  return response.status === 503 ? words.errors.store(message) : message;
}

/**
 * @param {"query" | "command"} route
 * @param {object} request
 */
async function post(route, request) {
  const scope = project.get() ? { name: project.get() } : null;
  const response = await fetch(`api/${route}`, {
    method: "POST",
    headers: { "content-type": "application/json", ...(token.get() && { authorization: `Bearer ${token.get()}` }) },
    body: JSON.stringify({ project: scope, utcOffset: -new Date().getTimezoneOffset(), ...request }),
  }).catch(() => Promise.reject(new Error(words.errors.unreachable)));
  if (!response.ok) throw new Error(await explain(response));
  return response.json();
}

/**
 * Reads. Like a command, it is about the chosen project unless `fields` has its own `project`.
 * @template {keyof Queries} Op
 * @param {Op} op
 * @returns {Promise<Queries[Op]["answer"]>}
 */
export const query = (op, fields = {}) => post("query", { op, ...fields });

/**
 * @template {keyof Commands} Op
 * @param {Op} op
 * @returns {Promise<Commands[Op]["answer"]>}
 */
export async function command(op, fields = {}) {
  const answer = await post("command", { op, ...fields });
  events.dispatchEvent(new Event("change"));
  return answer;
}

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));
