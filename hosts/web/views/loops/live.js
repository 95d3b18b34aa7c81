// Notices of loops as they are cut, in any project.

/** @import { JournalEntry } from "../../base/protocol.js" */
import { events, query } from "../../base/api.js";
import { isEmbedded, project } from "../../base/choices.js";
import { h } from "../../base/dom.js";
import { named } from "../../base/format.js";
import { knownProjects, projectOf } from "../../base/projects.js";
import { toast } from "../../parts/toast.js";
import { words } from "../../words/index.js";

const INTERVENTIONS = ["retried", "stopped", "denied"];
const LARGEST_PAGE = 1000;

/** An entry whose hook met a locked store is written later, under its own time. */
const LATE_ENTRY_MS = 60_000;

let since = Date.now();
/** @type {Set<string>} The ids of the entries from `since` on. */
let known = new Set();

/** @param {JournalEntry} entry */
async function isWanted({ project, model }) {
  const { items } = await query("settings.list", { key: "notify", project: project && { name: project }, model });
  return items[0]?.value === true;
}

/**
 * Leads to the entry, whatever project and filters hide it.
 * @param {JournalEntry} entry
 */
function showLink(entry) {
  const href = `#/loops/${entry.id}`;
  function onclick() {
    if (project.get()) project.set(entry.project ?? "");
    if (location.hash === href) dispatchEvent(new Event("hashchange"));
  }
  return h("a", { href, onclick }, words.loops.show);
}

export async function announceLoops() {
  const { items } = await query("journal.list", { project: null, since, limit: LARGEST_PAGE });
  const fresh = items.filter(({ id }) => !known.has(id)).reverse();
  if (fresh.length === 0) return;
  known = new Set(items.map(({ id }) => id));
  since = Math.max(since, Date.now() - LATE_ENTRY_MS);
  events.dispatchEvent(new Event("loop"));
  // A harness that embeds the page shows its own toast.
  if (isEmbedded) return;
  await knownProjects();
  const say = words.loops;
  for (const entry of fresh) {
    if (!INTERVENTIONS.includes(entry.action) || !(await isWanted(entry))) continue;
    const notice = say.notice(named(say.actions, entry.action), named(say.rules, entry.rule));
    toast([notice, entry.projectName && ` · ${projectOf(entry)}`], { tone: "warn", action: showLink(entry) });
  }
}
