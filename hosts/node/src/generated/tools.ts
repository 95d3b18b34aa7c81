// Generated from each harness's tools.json by `./x generate`. Do not edit.

import type { ToolKind } from "./protocol.js";

export const DSH_TOOLS: Record<string, ToolKind> = {
  bash: "shell",
  edit: "edit",
  job_output: "wait",
  pawl: "own",
  pwsh: "shell",
  read: "read",
  read_image: "read",
  todo_write: "note",
  write: "edit",
};

export const PI_TOOLS: Record<string, ToolKind> = {
  bash: "shell",
  edit: "edit",
  pawl: "own",
  powershell: "shell",
  read: "read",
  write: "edit",
};
