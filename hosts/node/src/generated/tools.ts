// Generated from each harness's tools.json by `./x generate`. Do not edit.

import type { ToolKind } from "./protocol.js";

export const DSH_TOOLS: Record<string, ToolKind> = {
  bash: "shell",
  edit: "edit",
  job_output: "wait",
  pawl: "own",
  pawl_remember: "own",
  pawl_report: "own",
  pawl_search: "own",
  pawl_show: "own",
  pwsh: "shell",
  read: "read",
  read_image: "read",
  todo_write: "note",
  write: "edit",
};

export const OPENCODE_TOOLS: Record<string, ToolKind> = {
  bash: "shell",
  shell: "shell",
  edit: "edit",
  write: "edit",
  multiedit: "edit",
  patch: "edit",
  apply_patch: "edit",
  read: "read",
  todowrite: "note",
  execute: "other",
};

export const PI_TOOLS: Record<string, ToolKind> = {
  bash: "shell",
  edit: "edit",
  pawl: "own",
  pawl_remember: "own",
  pawl_report: "own",
  pawl_search: "own",
  pawl_show: "own",
  powershell: "shell",
  read: "read",
  write: "edit",
};
/** The agent's tools, as `tools.list` gives them. */
export const AGENT_TOOLS = [
  {
    description:
      "Search earlier sessions in this project: what was asked, decided and why, errors and their fixes. Gives passages with their date and an id.",
    inputSchema: {
      properties: {
        allProjects: { description: "Search the user's other projects too", type: "boolean" },
        query: { description: "Words, an error message or a file's name", type: "string" },
      },
      required: ["query"],
      type: "object",
    },
    name: "search",
    readOnly: true,
  },
  {
    description: "Read one result of a search in full: the prompt, the answer, files, errors and fixes.",
    inputSchema: { properties: { id: { description: "The result's id", type: "string" } }, required: ["id"], type: "object" },
    name: "show",
    readOnly: true,
  },
  {
    description: "This project's recurring errors, test and build commands, where the last session stopped, and totals of loops.",
    inputSchema: { properties: {}, required: [], type: "object" },
    name: "report",
    readOnly: true,
  },
  {
    description:
      "Save a decision or finding that later sessions could not see in the code. It is kept as your note, not as the user's instruction.",
    inputSchema: {
      properties: { text: { description: "A few sentences that stand on their own, with the reason", type: "string" } },
      required: ["text"],
      type: "object",
    },
    name: "remember",
    readOnly: false,
  },
];
