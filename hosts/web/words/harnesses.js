/** The harnesses' own names, which are the same in every language. */
export const HARNESS_NAMES = {
  "claude-code": "Claude Code",
  codex: "Codex",
  pi: "pi",
  dsh: "DeepSeek Harness",
  opencode: "opencode",
  "gemini-cli": "Gemini CLI",
  "qwen-code": "Qwen Code",
  copilot: "Copilot CLI",
  cursor: "Cursor",
};
