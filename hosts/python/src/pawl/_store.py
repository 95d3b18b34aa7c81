"""The default store: one SQLite file, laid out as `docs/internals/hosting.md` says."""

import os
import re
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from . import _checkpoint, _platform
from ._errors import PawlError

MEMORY = ":memory:"

_SETUP = """
    PRAGMA synchronous = NORMAL;
    PRAGMA secure_delete = ON;
    PRAGMA journal_size_limit = 16777216;
    PRAGMA journal_mode = WAL;
    CREATE TABLE IF NOT EXISTS kv (key TEXT PRIMARY KEY NOT NULL, value BLOB NOT NULL)"""

_GET = "SELECT CAST(value AS BLOB) FROM kv WHERE key = ?"
# No UTF-8 holds the byte 0xff, so every key with the prefix sorts below the prefix with that byte added.
_SCAN = """SELECT key, CAST(value AS BLOB) FROM kv WHERE key >= max(:prefix, coalesce(:after, ''))
    AND key IS NOT :after AND key < :prefix || CAST(x'ff' AS TEXT) ORDER BY key LIMIT :limit"""
_PUT = "INSERT INTO kv VALUES (?, ?) ON CONFLICT (key) DO UPDATE SET value = excluded.value"
_DELETE = "DELETE FROM kv WHERE key = ?"

# SQLite's own back-off sleeps up to 100 ms, and so would miss the short gaps that bulk work leaves.
_POLL_SECONDS = 0.001

# Closing a file drops all the locks that the process has on it, so no thread may connect while another makes one.
_creating = threading.Lock()

T = TypeVar("T")


class _BusyError(Exception):
    """A lock that SQLite reports in an answer."""


class _Connection(sqlite3.Connection):
    """Closes without a warning, since a `Pawl` often lasts as long as its program."""

    def __del__(self) -> None:
        with suppress(sqlite3.Error):
            self.close()


class SqliteStore:
    """A store that several processes may share. It is made, with its folder, on first use."""

    def __init__(self, address: str | None) -> None:
        self._address = absolute(address)
        self._connection: sqlite3.Connection | None = None
        # The connection's file, if its checkpoints are made here and not by SQLite.
        self._checkpointed: str | None = None
        self._wait = 0.0
        self._only_reads = False

    def get_many(self, keys: list[str]) -> list[bytes | None]:
        return self._ask(lambda sql: [(sql.execute(_GET, [key]).fetchone() or [None])[0] for key in keys])

    def scan(self, prefix: str, after: str | None, limit: int) -> list[tuple[str, bytes]]:
        return self._ask(lambda sql: sql.execute(_SCAN, {"prefix": prefix, "after": after, "limit": limit}).fetchall())

    def write(self, changes: list[tuple[str, bytes | None]]) -> None:
        if self._only_reads:
            raise PawlError("store", "a call that only reads tried to write")
        self._ask(
            lambda sql: [
                sql.execute(_DELETE, [key]) if value is None else sql.execute(_PUT, [key, value])
                for key, value in changes
            ]
        )

    @contextmanager
    def transaction(self, writes: bool, wait: float) -> Iterator[None]:
        """Commits unless its body raises. `wait` is how many seconds to wait for another process's lock."""
        self._wait, self._only_reads = wait, not writes
        try:
            self._ask(lambda sql: sql.execute("BEGIN IMMEDIATE" if writes else "BEGIN"))
            yield
            self._ask(lambda sql: sql.execute("COMMIT"))
            if writes and self._connection and self._checkpointed:
                _checkpoint.keep_log_short(self._connection, self._checkpointed)
        finally:
            self._only_reads = False
            # It does nothing after a commit, or if SQLite has rolled back already.
            with suppress(sqlite3.Error):
                if self._connection:
                    self._connection.rollback()

    def retry_after(self, conflicts: int) -> float | None:
        """A busy call is not run again, since it has waited already."""
        return None

    def purge(self) -> None:
        """Destroys what is left of deleted values."""

        def checkpoint(sql: sqlite3.Connection) -> None:
            if not _checkpoint.empty_log(sql, self._checkpointed):
                raise _BusyError

        self._ask(checkpoint)

    def close(self) -> None:
        connection, self._connection = self._connection, None
        if connection:
            connection.close()

    def _ask(self, question: Callable[[sqlite3.Connection], T]) -> T:
        deadline = time.monotonic() + self._wait
        while True:
            try:
                self._connection = self._connection or self._connect()
                return question(self._connection)
            except (OSError, sqlite3.Error, _BusyError) as error:
                code = getattr(error, "sqlite_errorcode", 0) & 0xFF
                if code not in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED) and not isinstance(error, _BusyError):
                    # The next call connects again, by when `pawl doctor` may have replaced the file.
                    self.close()
                    raise PawlError("store", f"{self._address}: {error}") from error
            if time.monotonic() >= deadline:
                raise PawlError("busy", f"{self._address} is locked by another process")
            time.sleep(_POLL_SECONDS)

    def _connect(self) -> sqlite3.Connection:
        if not self._address:
            raise PawlError("store", "the user's folders are unknown; set PAWL_HOME")
        if _is_url(self._address):
            # The address is left out, as it may hold a password.
            raise PawlError("store", "a store must be a SQLite file's path or a postgres:// URL")
        with _creating:
            if self._address != MEMORY and not (path := Path(self._address)).exists():
                _platform.make_private_folder(path.parent)
                # SQLite gives its log files the mode of the main one.
                _platform.append_privately(path, b"")
        connection = sqlite3.connect(
            self._address, timeout=0, isolation_level=None, check_same_thread=False, factory=_Connection
        )
        try:
            connection.executescript(_SETUP)
            self._checkpointed = _checkpoint.take_over(connection)
        except BaseException:
            connection.close()
            raise
        return connection


def absolute(address: str | None) -> str | None:
    """Fixes a path now, as the program may change its folder before the first call."""
    return address if not address or address == MEMORY or _is_url(address) else os.path.abspath(address)


def _is_url(address: str) -> bool:
    return bool(re.match(r"[a-z][a-z0-9+.-]+://", address, re.IGNORECASE))
