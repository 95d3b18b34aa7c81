// The ways in which an action ends without its result.

import { words } from "../words/index.js";

/** The server refused a request or could not be reached. */
export class RequestError extends Error {
  /**
   * @param {string} kind Such as `busy` or `changed`.
   * @param {string} message
   */
  constructor(kind, message) {
    super(message);
    this.kind = kind;
  }
}

/** The user stopped an action before it changed anything. */
export class Cancelled extends Error {
  constructor() {
    super(words.saving.cancelled);
  }
}

/** @param {unknown} error */
export const kindOf = (error) => (error instanceof RequestError ? error.kind : undefined);

/**
 * Whether the server has stopped, or has been started again with a new address.
 * @param {unknown} error
 */
export const isServerLost = (error) => kindOf(error) === "unreachable" || kindOf(error) === "unauthorized";

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));
