// Who makes pawl's model calls: the harness, unless the user chose otherwise in `backend.json`.

import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { messageOf } from "../binding/error.js";
import { inHome } from "../machine/environment.js";
import { readText } from "../machine/files.js";

export type Backend = { kind: "harness" | "none" } | { kind: "command"; program: string };

/** The `SE_*` variables choose a backend that only the command can call. Without the command, the jobs wait. */
function fromVariables(): Backend {
  const { SE_LLM_CMD, SE_API_KEY, SE_API_BASE, SE_API_MODEL } = process.env;
  if (!SE_LLM_CMD && !(SE_API_KEY && SE_API_BASE && SE_API_MODEL)) return { kind: "harness" };
  const program = ["bin/pawl", "bin/pawl.exe"].map((name) => inHome(name)).find(existsSync);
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

/** Has the command do the waiting jobs. It outlives the harness. */
export function startWorker(program: string, onError: (error: Error) => void): void {
  spawn(program, ["jobs", "run"], { detached: true, stdio: "ignore", windowsHide: true }).on("error", onError).unref();
}
