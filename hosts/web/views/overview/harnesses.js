// When each harness was last heard from.

/** @import { HarnessStatus } from "../../base/protocol.js" */
import { ago, DAY_MS, named } from "../../base/format.js";
import { badge, card, hint, table } from "../../parts/blocks.js";
import { words } from "../../words/index.js";

const QUIET_AFTER_MS = 7 * DAY_MS;

/** @param {HarnessStatus} harness */
function state({ lastSeen, lastCapture, lastCut }) {
  const say = words.harnesses;
  if (Date.now() - Math.max(lastSeen ?? 0, lastCapture ?? 0, lastCut ?? 0) > QUIET_AFTER_MS) return badge(say.quiet);
  return lastCapture ? badge(say.working, "good") : badge(say.notLearning, "warn");
}

/** @param {HarnessStatus[]} all */
export function harnesses(all) {
  const say = words.harnesses;
  if (all.length === 0) return card(say.title, hint(say.none));
  const lines = all.map((harness) => [
    named(say.names, harness.name),
    ago(harness.lastSeen),
    ago(harness.lastCapture),
    ago(harness.lastCut),
    state(harness),
  ]);
  return card(say.title, table([say.harness, say.lastSeen, say.lastCapture, say.lastCut, say.state], lines), hint(say.doctor));
}
