"""The store on a SQLite with the WAL-reset bug, which these tests take this one to be."""

import sqlite3
from contextlib import closing

import pytest
from samples import database, fails_with

from pawl._checkpoint import has_wal_reset_bug
from pawl._store import SqliteStore


@pytest.fixture
def store(home, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 40, 1))
    with closing(SqliteStore(str(home / "store.sqlite"))) as store:
        put(store, "first", b"1")
        yield store


def put(store, key, value):
    with store.transaction(True, 0):
        store.write([(key, value)])


def log_bytes(home):
    return (home / "store.sqlite-wal").stat().st_size


def test_the_versions_with_the_bug_are_known():
    assert all(map(has_wal_reset_bug, [(3, 40, 1), (3, 44, 5), (3, 45, 9), (3, 50, 6), (3, 51, 2)]))
    assert not any(map(has_wal_reset_bug, [(3, 44, 6), (3, 50, 7), (3, 51, 3), (3, 53, 0), (4, 0, 0)]))


def test_the_log_stays_short_when_each_writer_makes_one_commit(store, home):
    sizes = []
    for index in range(60):
        with closing(SqliteStore(str(home / "store.sqlite"))) as brief:
            put(brief, f"key {index}", bytes([index]) * 200_000)
        sizes.append(log_bytes(home))
    assert max(sizes) <= 4 << 20 and 0 in sizes
    assert len(store.scan("key ", None, 100)) == 60


def test_a_reader_in_the_way_fails_no_commit(store, home):
    with database(home) as reader:
        reader.executescript("BEGIN; SELECT 1 FROM kv")
        put(store, "long", bytes(5 << 20))
        assert log_bytes(home) > 5 << 20
    put(store, "next", b"2")
    assert log_bytes(home) == 0


def test_a_purge_waits_for_another_writer_and_then_leaves_nothing(store, home):
    put(store, "secret", b"the lantern's password")
    put(store, "secret", None)
    with database(home) as writer:
        writer.execute("BEGIN IMMEDIATE")
        with fails_with("busy", "locked"):
            store.purge()
    store.purge()
    assert log_bytes(home) == 0 and b"password" not in (home / "store.sqlite").read_bytes()
