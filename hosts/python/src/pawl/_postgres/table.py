"""The one table and its statements. A row's `member` is empty if the whole team shares it."""

from collections.abc import Iterable
from typing import NamedTuple

from .xxh3 import xxh3

Row = tuple[bytes, ...]


class Statement(NamedTuple):
    text: str
    values: tuple[bytes, ...] = ()
    """In PostgreSQL's text format."""


# Keys with this prefix are each member's own.
PERSONAL = "u/"

# It gives a row if the table is missing.
MISS_TABLE = Statement("SELECT 1 WHERE to_regclass('pawl_kv') IS NULL")
CREATE = (
    Statement("BEGIN"),
    Statement("SELECT pg_advisory_xact_lock(hashtext('pawl_kv'))"),
    Statement("""CREATE TABLE IF NOT EXISTS pawl_kv (
        member text COLLATE "C" NOT NULL, key bytea NOT NULL, value bytea NOT NULL, PRIMARY KEY (member, key)
    ) WITH (fillfactor = 70, toast_tuple_target = 8160)"""),
    Statement("ALTER TABLE pawl_kv ALTER value SET STORAGE EXTERNAL"),
    Statement("COMMIT"),
)
_LOCK = "SELECT pg_advisory_xact_lock($1::int8)"
_GET = "SELECT key, value FROM pawl_kv WHERE member = $1 AND key = ANY($2)"
_SCAN = "SELECT key, value FROM pawl_kv WHERE member = $1 AND key >= $2 AND key < $3 ORDER BY key LIMIT $4"
_WRITE = """
    WITH changes AS (SELECT * FROM unnest($1::text[], $2::bytea[], $3::bytea[]) AS change (member, key, value)),
    deleted AS (
        DELETE FROM pawl_kv WHERE member IN (SELECT member FROM changes)
        AND key = ANY(ARRAY(SELECT key FROM changes WHERE value IS NULL))
    )
    INSERT INTO pawl_kv SELECT * FROM changes WHERE value IS NOT NULL
    ON CONFLICT (member, key) DO UPDATE SET value = excluded.value WHERE pawl_kv.value <> excluded.value"""


class Table:
    """The table as one member sees it."""

    def __init__(self, member: str) -> None:
        self._member = member.encode()

    def lock(self, scope: str) -> Statement:
        """Holds a scope, named by its prefix, until the transaction ends."""
        digest = xxh3(b"\0".join([b"pawl", self._owner(scope), scope.encode()])).to_bytes(8)
        return Statement(_LOCK, (b"%d" % int.from_bytes(digest, signed=True),))

    def get(self, keys: list[str]) -> list[Statement]:
        return [
            Statement(_GET, (owner, _array(_bytea(key.encode()) for key in keys if self._owner(key) == owner)))
            for owner in set(map(self._owner, keys))
        ]

    def scan(self, prefix: str, after: str | None, limit: int) -> list[Statement]:
        # No key holds a NUL, so this is the first that could follow. No UTF-8 holds the byte 0xff.
        start, end = max(prefix, "" if after is None else f"{after}\0").encode(), prefix.encode() + b"\xff"
        owners = {self._owner(prefix), *([self._member] if PERSONAL.startswith(prefix) else [])}
        return [Statement(_SCAN, (owner, _bytea(start), _bytea(end), b"%d" % limit)) for owner in owners]

    def write(self, changes: list[tuple[str, bytes | None]]) -> Statement:
        # One statement may touch a row only once, so the last change to each key stands.
        last = dict(changes)
        keys = (_bytea(key.encode()) for key in last)
        values = (None if value is None else _bytea(value) for value in last.values())
        return Statement(_WRITE, (_array(map(self._owner, last)), _array(keys), _array(values)))

    def _owner(self, key: str) -> bytes:
        return self._member if key.startswith(PERSONAL) else b""


def _bytea(value: bytes) -> bytes:
    return b"\\x" + value.hex().encode()


def _array(items: Iterable[bytes | None]) -> bytes:
    def quoted(item: bytes | None) -> bytes:
        return b"NULL" if item is None else b'"%b"' % item.replace(b"\\", b"\\\\").replace(b'"', b'\\"')

    return b"{%b}" % b",".join(map(quoted, items))
