import json
import os
from base64 import b64decode
from contextlib import closing
from dataclasses import dataclass
from typing import Any, TypeAlias

from ._calls import READING, WRITING
from ._component import Instance
from ._errors import PawlError
from ._recording import base64
from ._signals import shielded
from ._store import MEMORY, SqliteStore

# The part that differs, what was recorded, and what happened now.
_Mismatch: TypeAlias = tuple[str, Any, Any] | None


@dataclass(frozen=True)
class Difference:
    """A call that did not go as it was recorded."""

    line: int
    """The line of the recording, from 1."""
    call: str
    part: str
    """`output`, or the key whose bytes differ."""
    recorded: Any
    replayed: Any


@dataclass(frozen=True)
class Replay:
    """What came of a replay."""

    calls: int
    """How many calls the recording holds."""
    difference: Difference | None
    """The first difference, if there was one."""


def replay(file: str | os.PathLike[str]) -> Replay:
    """Runs a recording made by any host, comparing each call's result and the bytes that it leaves in the store."""
    player = _Player()
    calls, difference, place = 0, None, os.fspath(file)
    try:
        with open(file, "rb") as lines:
            for number, text in enumerate(lines, 1):
                place = f"{os.fspath(file)}, line {number}"
                calls += bool(text.strip())
                if text.strip() and not difference:
                    line = json.loads(text)
                    if mismatch := player.play(line):
                        difference = Difference(number, line["call"], *mismatch)
    except KeyError as error:
        raise PawlError("invalid", f"{place}: `{error.args[0]}` is missing") from error
    except (OSError, ValueError, TypeError, AttributeError, RecursionError, PawlError) as error:
        raise PawlError("invalid", f"{place}: {error}") from error
    if not calls:
        raise PawlError("invalid", f"{os.fspath(file)}: it is empty")
    return Replay(calls, difference)


class _Player:
    def __init__(self) -> None:
        self._instance = Instance()
        self._watches: dict[str, tuple[Instance, Any]] = {}

    def play(self, line: dict[str, Any]) -> _Mismatch:
        if line["call"] in READING + WRITING:
            return shielded(lambda: self._play_over_store(line))
        if line["call"] in ("open", "feed-chunk", "drop"):
            return _compare(line, self._play_watch(line["call"], line["watch"], line.get("input")))
        raise ValueError(f"there is no call `{line['call']}`")

    def _play_watch(self, call: str, name: str, argument: Any) -> dict[str, Any]:
        if call == "open":
            instance = Instance()
            outcome: dict[str, Any] = instance.call(call, argument)
            if "err" in outcome:
                return outcome
            self._watches[name] = instance, outcome["ok"]
            return {"ok": None}
        if name not in self._watches:
            raise ValueError(f"the watch {name} is not open")
        if call == "drop":
            del self._watches[name]
            return {"ok": None}
        instance, resource = self._watches[name]
        return {"ok": instance.call(call, resource, argument["channel"], argument["text"])}

    def _play_over_store(self, line: dict[str, Any]) -> _Mismatch:
        reads, writes = line.get("reads", {}), line.get("writes", {})
        with closing(SqliteStore(MEMORY)) as store, store.transaction(writes=True, wait=0):
            store.write([(key, b64decode(value, validate=True)) for key, value in reads.items()])
            outcome = self._instance.call_over(store, line["call"], line["input"], line["now"])
            after = {key: base64(value) for key, value in store.scan("", None, -1)}
        expected = {**reads, **writes}
        parts = ((key, expected.get(key), after.get(key)) for key in sorted(expected.keys() | after.keys()))
        return _compare(line, outcome) or next((part for part in parts if part[1] != part[2]), None)


def _compare(line: dict[str, Any], outcome: dict[str, Any]) -> _Mismatch:
    return None if outcome == line["output"] else ("output", line["output"], outcome)
