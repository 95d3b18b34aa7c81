// Real Claude Code and Codex under `pawl run`.

import { claudeCode, codex } from "./harnesses.mjs";
import { built } from "./sandbox.mjs";

export const CODEX_FLAGS = ["exec", "--skip-git-repo-check", "-s", "workspace-write", "--dangerously-bypass-hook-trust"];

/** `turn(prompt, isNext)` gives the arguments for a turn, which with `isNext` continues the last session. */
export const PROXIED = {
  "claude-code": {
    setUp: claudeCode,
    turn: (prompt, isNext) => [...(isNext ? ["-c"] : []), "-p", prompt, "--permission-mode", "dontAsk", "--allowedTools", "Bash"],
    sessionHeader: "x-claude-code-session-id",
    login: (headers) => headers["x-api-key"],
  },
  codex: {
    setUp: codex,
    turn: (prompt, isNext) => [...CODEX_FLAGS, ...(isNext ? ["resume", "--last"] : []), prompt],
    sessionHeader: "session-id",
    login: (headers) => headers.authorization.replace("Bearer ", ""),
  },
};

/** The arguments for the sandbox's `run`, `start` or `succeed`. `flags` are pawl's own. */
export const underPawl = ({ command, env }, args, flags = []) => [built("pawl"), ["run", ...flags, "--", command, ...args], { env }];
