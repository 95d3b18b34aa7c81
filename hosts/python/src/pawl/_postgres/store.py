"""Transactions as `hosts/postgres` makes them, so that all hosts can work on one database at once.

A writer locks a project when it first reads from it, so writers to one project take turns. It reads all else, such as
its member's settings, without a lock, and checks just before it writes that none of that has changed.
"""

import random
import re
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import TYPE_CHECKING

from .._errors import PawlError
from .._member import member_name
from .table import CREATE, MISS_TABLE, PERSONAL, Row, Statement, Table

if TYPE_CHECKING:
    from .connection import Connection

# How long the server may take to answer, whatever the wait: a handshake over a distance needs this much.
_ANSWER_SECONDS = (1.0, 15.0)

# To PostgreSQL, zero means for ever. A longer wait is made of several tries, as it counts against the call's deadline.
_LOCK_SECONDS = (0.001, 2.0)

_PROJECT = re.compile(r"p/[^/]*/")

# Its own, so that pawl neither follows nor disturbs a program's seed.
_random = random.SystemRandom()


class PostgresStore:
    """A store that a team shares. It connects on first use, and makes the table `pawl_kv` if need be."""

    def __init__(self, url: str, member: str | None = None) -> None:
        self._url = url
        self._member = member
        self._connection: Connection | None = None
        self._wait = 0.0
        self._writes = False
        self._locked: set[str] = set()
        # What a writer read without a lock, and what it found.
        self._unchecked: list[tuple[Statement, list[Row]]] = []
        # When the transaction began, and when the first try of its call did.
        self._began = self._trying_since = 0.0

    def get_many(self, keys: list[str]) -> list[bytes | None]:
        found = dict(self._read(keys, self._table.get(keys)))
        return [found.get(key) for key in keys]

    def scan(self, prefix: str, after: str | None, limit: int) -> list[tuple[str, bytes]]:
        return self._read([prefix], self._table.scan(prefix, after, limit))[:limit]

    def write(self, changes: list[tuple[str, bytes | None]]) -> None:
        self._check_reads(_scope(key) for key, _ in changes)
        self._ask([self._table.write(changes)])

    @contextmanager
    def transaction(self, writes: bool, wait: float) -> Iterator[None]:
        """Commits unless its body raises. `wait` is how many seconds to wait for other writers."""
        self._writes, self._wait, self._began = writes, wait, time.monotonic()
        self._locked, self._unchecked = set(), []
        self._begin()
        try:
            yield
            self._check_reads([])
            self._ask([Statement("COMMIT")])
        except BaseException:
            # It fails only when the connection is lost, and then the server rolls back.
            with suppress(PawlError):
                self._ask([Statement("ROLLBACK")])
            raise

    def retry_after(self, conflicts: int) -> float | None:
        """How many seconds to pause before running a busy call again, after so many earlier tries, if at all."""
        if conflicts == 0:
            self._trying_since = self._began
        # At random, so that the same writers do not meet again.
        pause = _random.uniform(0, 0.001 * (1 << min(conflicts, 6)))
        return pause if time.monotonic() - self._trying_since + pause < self._wait else None

    def purge(self) -> None:
        """Deleted values stay in the server's files until it vacuums them."""

    def close(self) -> None:
        connection, self._connection = self._connection, None
        if connection:
            connection.close()

    @cached_property
    def _table(self) -> Table:
        member = member_name() if self._member is None else self._member
        if not member:
            raise PawlError("store", "a member of a PostgreSQL store needs a name")
        return Table(member)

    def _begin(self) -> None:
        begin = [Statement("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")]
        if self._writes:
            begin = [
                Statement("BEGIN ISOLATION LEVEL READ COMMITTED"),
                Statement(f"SET LOCAL lock_timeout = {round(_clamp(self._wait, *_LOCK_SECONDS) * 1000)}"),
                # This frees the locks of a machine that has dropped off the network.
                Statement("SET LOCAL idle_in_transaction_session_timeout = '30s'"),
            ]
        if self._connection and self._connection.is_open:
            try:
                self._ask(begin)
                return
            except PawlError:
                # The server may have restarted since the last call. One that has just timed out gets no second wait.
                if self._connection.has_timed_out:
                    raise
        self._connect()
        self._ask(begin)

    def _connect(self) -> None:
        self.close()
        # Imported late, so that a program on SQLite neither needs them nor waits for them.
        from .address import parse

        try:
            from .connection import Connection
        except ImportError as error:
            missing = "a PostgreSQL store needs psycopg, which comes with pawl's extra `postgres`"
            raise PawlError("store", f"{missing}: run `pip install 'psycopg[binary]'`") from error
        self._connection = Connection(parse(self._url))
        self._connection.open(_clamp(self._wait, *_ANSWER_SECONDS))
        try:
            if self._ask([MISS_TABLE])[0]:
                self._ask(CREATE)
        except BaseException:
            self.close()
            raise

    def _ask(self, statements: Sequence[Statement], locks: int = 1) -> list[list[Row]]:
        if not self._connection:
            raise PawlError("store", "the PostgreSQL store was used outside a transaction")
        limit = _clamp(self._wait, *_ANSWER_SECONDS) + _clamp(self._wait, *_LOCK_SECONDS) * max(1, locks)
        return self._connection.ask(statements, limit) if statements else []

    def _ask_locked(self, scopes: Iterable[str], statements: list[Statement]) -> list[list[Row]]:
        """The locks share the statements' round trip. A statement sees all that was committed before its turn came."""
        missing = sorted(set(scopes) - self._locked)
        rows = self._ask([*map(self._table.lock, missing), *statements], len(missing))
        self._locked.update(missing)
        return rows[len(missing) :]

    def _read(self, keys: list[str], statements: list[Statement]) -> list[tuple[str, bytes]]:
        projects = [match[0] for match in map(_PROJECT.match, keys) if match]
        found = self._ask_locked(projects if self._writes else [], statements)
        if self._writes and len(projects) < len(keys):
            self._unchecked += zip(statements, found, strict=True)
        return [(key.decode(errors="replace"), value) for key, value in sorted(row for rows in found for row in rows)]

    def _check_reads(self, scopes_to_lock: Iterable[str]) -> None:
        reads, self._unchecked = self._unchecked, []
        now = self._ask_locked(scopes_to_lock, [statement for statement, _ in reads])
        if [sorted(rows) for rows in now] != [sorted(rows) for _, rows in reads]:
            raise PawlError("busy", "another process changed what this call had read from the PostgreSQL store")


def _scope(key: str) -> str:
    if project := _PROJECT.match(key):
        return project[0]
    return PERSONAL if key.startswith(PERSONAL) else ""


def _clamp(value: float, least: float, most: float) -> float:
    return min(max(value, least), most)
