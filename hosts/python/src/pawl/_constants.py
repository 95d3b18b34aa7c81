# Generated from the protocol crate by `./x generate`. Do not edit.
from typing import Final

LIBRARY_FILE_BYTES: Final = 1048576
LIBRARY_NOTES: Final = ("memory/USER.md", "memory/LESSONS.md", "logs/experience-log.md")
LIBRARY_SHELVES: Final = ("candidates", "skills", "archived")
SETTING_VARIABLES: Final = (
    "SE_MIN_TOOL_CALLS",
    "SE_MAX_CANDIDATES",
    "SE_MAX_TRACE_CHARS",
    "SE_MAX_OUTPUT_TOKENS",
    "SE_THROTTLE_MS",
    "SE_MAX_SKILL_CHARS",
)
SKILL_FILE: Final = "SKILL.md"
SUMMED: Final = ("forgotten", "moved")
TEXT_BYTES: Final = 262144
TURN_BYTES: Final = 33554432
NEEDS_SYNC: Final = (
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
)
