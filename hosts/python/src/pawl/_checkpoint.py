"""Checkpoints that are safe from SQLite's WAL-reset bug (sqlite.org/wal.html#walresetbug).

One that begins while another connection rewinds the log may mark new pages as copied, and so lose them.
"""

import os
import sqlite3
from contextlib import closing, suppress

# About where SQLite would checkpoint by itself.
_LOG_BYTES = 4 << 20

# The first patch release with the fix, on the older branches that got it.
_FIXED_IN = {(3, 44): 6, (3, 50): 7}


def has_wal_reset_bug(version: tuple[int, int, int]) -> bool:
    fixed_in = _FIXED_IN.get(version[:2])
    return version < (3, 51, 3) if fixed_in is None else version[2] < fixed_in


def take_over(sql: sqlite3.Connection) -> str | None:
    """If this SQLite has the bug, stops the connection's own checkpoints and gives its file."""
    if not has_wal_reset_bug(sqlite3.sqlite_version_info):
        return None
    sql.execute("PRAGMA wal_autocheckpoint = 0")
    # As bytes, since a path need not be UTF-8. A store in memory has none.
    return os.fsdecode(sql.execute("SELECT CAST(file AS BLOB) FROM pragma_database_list").fetchone()[0]) or None


def keep_log_short(sql: sqlite3.Connection, file: str) -> None:
    """For after a commit, which stands whatever happens here. It goes by the file, as a process may make only one."""
    with suppress(OSError, sqlite3.Error):
        if os.path.getsize(f"{file}-wal") > _LOG_BYTES:
            empty_log(sql, file)


def empty_log(sql: sqlite3.Connection, file: str | None) -> bool:
    """Whether the log was emptied. `file` is what `take_over` gave."""
    if not file:
        return _truncate(sql)
    with closing(sqlite3.connect(file, timeout=0, isolation_level=None)) as other:
        # The first round copies the log. The second round's reader then has no need of it, and lets it be emptied.
        return _while_reading(sql, other) or _while_reading(sql, other)


def _while_reading(reader: sqlite3.Connection, other: sqlite3.Connection) -> bool:
    """A reader that uses the log keeps it from being rewound, and one that does not keeps pages from being copied.

    The bug needs both.
    """
    reader.execute("BEGIN")
    try:
        reader.execute("SELECT 1 FROM kv LIMIT 1").fetchall()
        return _truncate(other)
    finally:
        reader.rollback()


def _truncate(sql: sqlite3.Connection) -> bool:
    return not sql.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
