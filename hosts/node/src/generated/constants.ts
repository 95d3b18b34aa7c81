// Generated from the protocol crate by `./x generate`. Do not edit.

export const LIBRARY_FILE_BYTES = 1048576;

export const LIBRARY_NOTES = ["memory/USER.md", "memory/LESSONS.md", "logs/experience-log.md"];

export const LIBRARY_SHELVES = ["candidates", "skills", "archived"];

export const SETTING_VARIABLES = [
  "SE_MIN_TOOL_CALLS",
  "SE_MAX_CANDIDATES",
  "SE_MAX_TRACE_CHARS",
  "SE_MAX_OUTPUT_TOKENS",
  "SE_THROTTLE_MS",
  "SE_MAX_SKILL_CHARS",
];

export const SKILL_FILE = "SKILL.md";

export const SUMMED = ["forgotten", "moved"];

export const TEXT_BYTES = 262144;

export const TURN_BYTES = 33554432;

export const NEEDS_SYNC = [
  "status",
  "brief",
  "share",
  "export",
  "skills.list",
  "skills.show",
  "skills.health",
  "skills.log",
  "skills.pending",
  "skills.today",
  "memory.edit",
  "memory.forget",
  "import",
  "skills.enable",
  "skills.merge",
  "skills.reject",
  "skills.archive",
  "skills.restore",
  "skills.edit",
  "skills.collect",
  "skills.draft",
  "skills.note",
  "skills.summary",
  "skills.undo",
  "skills.finish",
];
