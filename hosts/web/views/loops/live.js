// Notices of loops as they are cut. Hooks and plugins write the journal from other processes, so the page has to ask.

import { events, query } from "../../base/api.js";
import { isEmbedded } from "../../base/choices.js";
import { h } from "../../base/dom.js";
import { named } from "../../base/format.js";
import { toast } from "../../parts/toast.js";
import { words } from "../../words/index.js";

const POLL_MS = 3000;
const INTERVENTIONS = ["retried", "stopped", "denied"];

let since = Date.now();

async function announceNew() {
  const { items } = await query("journal.list", { since, limit: 3 });
  if (!items[0]) return;
  since = items[0].at + 1;
  events.dispatchEvent(new Event("loop"));
  // A harness that embeds the page shows its own toast.
  if (isEmbedded || !(await query("settings.list", { key: "notify" })).items[0]?.value) return;
  const say = words.loops;
  for (const { action, rule } of items.filter(({ action }) => INTERVENTIONS.includes(action)).reverse()) {
    const link = h("a", { href: "#/loops" }, say.show);
    toast(say.notice(named(say.actions, action), named(say.rules, rule)), { tone: "warn", action: link });
  }
}

export function watchJournal() {
  setTimeout(async () => {
    // A failure is tried again, and is reported as soon as the user asks for anything.
    if (!document.hidden) await announceNew().catch(() => {});
    watchJournal();
  }, POLL_MS);
}
