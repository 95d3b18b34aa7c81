// Who makes pawl's model calls: the harness, unless the user chose otherwise in `backend.json`.

import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { messageOf } from "../binding/error.js";
import { inHome } from "../machine/environment.js";
import { readText } from "../machine/files.js";

export type Backend = { kind: "harness" | "none" } | { kind: "command"; program: string };

const commandInHome = () => ["bin/pawl", "bin/pawl.exe"].map((name) => inHome(name)).find(existsSync);

/** The `SE_*` variables choose a backend that only the command can call. Without the command, the jobs wait. */
function fromVariables(): Backend {
  const { SE_LLM_CMD, SE_API_KEY, SE_API_BASE, SE_API_MODEL } = process.env;
  if (!SE_LLM_CMD && !(SE_API_KEY && SE_API_BASE && SE_API_MODEL)) return { kind: "harness" };
  const program = commandInHome();
  return program ? { kind: "command", program } : { kind: "none" };
}

export function chosenBackend(): Backend {
  const path = inHome("backend.json");
  const text = readText(path);
  if (text === undefined) return fromVariables();
  try {
    const { kind, pawl } = JSON.parse(text);
    if (kind === "none") return { kind };
    if (typeof pawl !== "string") throw new Error("it does not name the pawl command");
    return { kind: "command", program: pawl };
  } catch (error) {
    throw new Error(`${path}: ${messageOf(error)}`);
  }
}

/** The `pawl` command, if this machine is known to have it. */
export function installedCommand(): string | undefined {
  const inBin = commandInHome();
  if (inBin) return inBin;
  try {
    const { pawl } = JSON.parse(readText(inHome("backend.json")) ?? "{}");
    return typeof pawl === "string" && existsSync(pawl) ? pawl : undefined;
  } catch {
    // `chosenBackend` reports a file that cannot be read.
    return undefined;
  }
}

/** Has the command do the waiting jobs. It outlives the harness. */
export function startWorker(program: string, onError: (error: Error) => void, flags: string[] = []): void {
  spawn(program, ["jobs", "run", ...flags], { detached: true, stdio: "ignore", windowsHide: true })
    .on("error", onError)
    .unref();
}
