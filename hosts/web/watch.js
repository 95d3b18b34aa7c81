// Keeps the page up to date. Hooks, plugins and other tabs change the store from other processes, so the page has to ask.

import { events, query } from "./base/api.js";
import { fill, h } from "./base/dom.js";
import { isServerLost, messageOf } from "./base/errors.js";
import { callout } from "./parts/blocks.js";
import { markWaiting } from "./parts/tabs.js";
import { announceLoops } from "./views/loops/live.js";
import { words } from "./words/index.js";

const POLL_MS = 3000;

/** Says that the server has stopped answering. */
export const connection = h("div", { class: "region" });

/** @type {Record<string, string> | undefined} What the last look saw, by the event that tells of its change. */
let seen;
let latest = 0;

/**
 * Updates the badges. Gives the events for what has changed since the last look.
 * A view that has just loaded needs none of them.
 */
export async function look() {
  const mine = ++latest;
  const [status, skills] = await Promise.all([query("status"), query("skills.list")]);
  if (mine !== latest) return [];
  markWaiting("skills", "candidates", skills.items.filter(({ state }) => state === "candidate").length);
  markWaiting("memory", "preferences", status.pendingPreferences);
  const before = seen;
  seen = { skill: JSON.stringify(skills.items), preference: String(status.pendingPreferences), loop: String(status.allowedUntil) };
  return Object.keys(seen).filter((type) => before && before[type] !== seen?.[type]);
}

async function poll() {
  try {
    await announceLoops();
    fill(connection);
    for (const type of [...(await look()), "poll"]) events.dispatchEvent(new Event(type));
  } catch (error) {
    // A view reports any other failure, and a server that never answered.
    const message = words.errors.stale(messageOf(error));
    if (seen && isServerLost(error) && !connection.hasChildNodes()) fill(connection, callout(message, "bad"));
  }
}

export function watchStore() {
  setTimeout(async () => {
    if (!document.hidden) await poll();
    watchStore();
  }, POLL_MS);
}
