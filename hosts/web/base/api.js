// The console, through the server that served this page.

/** @import { BriefText, Commands, Queries, Shared } from "./protocol.js" */
import { words } from "../words/index.js";
import { project, token } from "./choices.js";
import { RequestError } from "./errors.js";

/**
 * `change` follows each command of this page, and `poll` each look at the store. The others say what has changed elsewhere:
 * the journal or the allowance, the library, the preferences that wait, or the settings on show.
 * @typedef {"change" | "poll" | "loop" | "skill" | "preference" | "setting"} News
 */

/** Emits each kind of `News`. */
export const events = new EventTarget();

/** The chosen project, as a request names it. Work that takes time reads it once, since the user may choose another. */
export const chosenProject = () => (project.get() ? { name: project.get() } : null);

/** @param {Response} response */
async function errorOf(response) {
  const { kind = "unknown", message = `HTTP ${response.status}` } = await response.json().catch(() => ({}));
  if (response.status === 401) return new RequestError("unauthorized", words.errors.unauthorized);
  if (kind === "busy") return new RequestError(kind, words.errors.busy);
  if (kind === "no-folder") return new RequestError(kind, words.errors.noFolder);
  return new RequestError(kind, response.status === 503 ? words.errors.store(message) : message);
}

/**
 * @param {"query" | "command" | "brief" | "share"} route
 * @param {object} request
 */
async function post(route, request) {
  const response = await fetch(`api/${route}`, {
    method: "POST",
    headers: { "content-type": "application/json", ...(token.get() && { authorization: `Bearer ${token.get()}` }) },
    body: JSON.stringify({ project: chosenProject(), utcOffset: -new Date().getTimezoneOffset(), ...request }),
  }).catch(() => Promise.reject(new RequestError("unreachable", words.errors.unreachable)));
  if (!response.ok) throw await errorOf(response);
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
 * What a command would answer.
 * @template {keyof Commands} Op
 * @param {Op} op
 * @param {object} fields The command's own.
 * @param {object} [common] Those that any request may carry, such as `project`.
 * @returns {Promise<Commands[Op]["answer"]>}
 */
export const preview = (op, fields, common) => post("query", { op: "preview", command: { op, ...fields }, ...common });

/**
 * What a session is told at its start. The server reads the project's own instructions for it.
 * @param {{ project: { name: string }, harness: string }} request
 * @returns {Promise<BriefText>}
 */
export const brief = (request) => post("brief", request);

/** @typedef {{ project: { name: string }, ids?: string[], skill?: string, version?: string }} ShareRequest */

/**
 * Previews a change to a project's repository. With that preview's `version` it writes, or fails as `changed`.
 * @param {ShareRequest} request
 * @returns {Promise<Omit<Shared, "text"> & { path: string, written: boolean, warnings: string[] }>}
 */
export const share = (request) => post("share", request);

/**
 * One try, which fails as `busy` if the store is locked. Views use `command` of `parts/command.js`, which tries again.
 * @template {keyof Commands} Op
 * @param {Op} op
 * @param {object} fields
 * @returns {Promise<Commands[Op]["answer"]>}
 */
export async function tryCommand(op, fields) {
  const answer = await post("command", { op, ...fields, wait: false });
  events.dispatchEvent(new Event("change"));
  return answer;
}
