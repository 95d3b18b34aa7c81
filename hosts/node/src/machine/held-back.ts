// Keeps one fact outside the store: whether the user holds the guard back anywhere. A store that cannot be read would
// otherwise mean the default settings, and so cuts in watch mode.

import { existsSync, rmSync, writeFileSync } from "node:fs";
import type { Plan } from "../binding/protocol.js";
import { inHome } from "./environment.js";
import { makePrivateFolder } from "./files.js";

const mark = () => inHome("guard-held-back");

export const isHeldBack = (): boolean => existsSync(mark());

/** Takes a plan that came from the user's store. */
export function noteHeldBack(plan: Plan): void {
  try {
    if (Boolean(plan.isHeldBack) === isHeldBack()) return;
    makePrivateFolder(inHome());
    if (plan.isHeldBack) writeFileSync(mark(), "", { mode: 0o600 });
    else rmSync(mark(), { force: true });
  } catch {
    // A home that cannot be written to must not cost a request.
  }
}
