// The pass for the next cut or denial.

import { query } from "../../base/api.js";
import { moment } from "../../base/format.js";
import { callout } from "../../parts/blocks.js";
import { command } from "../../parts/command.js";
import { button } from "../../parts/controls.js";
import { region } from "../../parts/region.js";
import { words } from "../../words/index.js";

export const allowButton = () => button(words.loops.allow, () => command("allow"), { title: words.loops.allowAdvice });

/** Shown for as long as the pass is unused. */
export function pendingAllowance() {
  const say = words.loops;
  const cancel = () => command("allow", { cancel: true });
  const notice = region(async () => {
    // The journal's list reports a failure, and once is enough.
    const until = (await query("status").catch(() => undefined))?.allowedUntil;
    return until ? callout(say.allowed(moment(until)), "warn", button(say.cancelAllowance, cancel)) : false;
  }, ["change", "loop"]);
  notice.element.classList.add("occasional");
  return notice.element;
}
