"""The calls that use the store: one at a time, each in one transaction."""

import itertools
import json
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from . import _environment
from ._component import Instance, load, unwrap
from ._errors import PawlError
from ._postgres.store import PostgresStore
from ._recording import Recorder, Tap
from ._signals import shielded
from ._store import SqliteStore

WRITING = ("evaluate-turn", "handle", "next-job", "complete-job", "command")
READING = ("select-experiences", "plan", "query")


def localised(request: Mapping[str, Any]) -> dict[str, Any]:
    """Adds what this machine knows: the locale, and the settings that variables give."""
    settings = request.get("settings") or {}
    if isinstance(settings, Mapping):
        settings = {**_environment.settings(), **settings}
    return {"locale": _environment.locale(), **request, "settings": settings}


class Calls:
    """An instance of the component over a store. Both are opened on first use, and again after a fault."""

    def __init__(self, address: str | None, recorder: Recorder | None, deadline: float) -> None:
        self.recorder = recorder
        self.deadline = deadline
        self._store = _store_at(address)
        self._instance: Instance | None = None
        self._lock = threading.Lock()

    def run(self, call: str, argument: Any, now: int | None, wait: float) -> Any:
        """`wait` is how many seconds to wait for other threads, and then for other processes."""
        # Before the lock, since compiling takes longer than another thread would wait.
        load()
        return shielded(lambda: self._run_alone(call, argument, now, wait))

    def close(self) -> None:
        with self._lock:
            self._instance = None
            self._store.close()

    def _run_alone(self, call: str, argument: Any, now: int | None, wait: float) -> Any:
        if not self._lock.acquire(timeout=wait):
            raise PawlError("busy", "another thread is using the store")
        try:
            instance = self._instance = self._instance or Instance(self.deadline)
            answer = self._retry(instance, call, argument, time.time_ns() // 1_000_000 if now is None else now, wait)
            if call == "command" and json.loads(answer).get("erased"):
                self._store.purge()
            return answer
        finally:
            self._lock.release()

    def _retry(self, instance: Instance, call: str, argument: Any, now: int, wait: float) -> Any:
        for conflicts in itertools.count():
            try:
                return self._transact(instance, call, argument, now, wait)
            except PawlError as error:
                pause = self._store.retry_after(conflicts) if error.kind == "busy" else None
                if pause is None:
                    raise
            time.sleep(pause)

    def _transact(self, instance: Instance, call: str, argument: Any, now: int, wait: float) -> Any:
        tap = Tap(self._store) if self.recorder else None
        outcome: dict[str, Any] = {}
        try:
            with suppress(_RefusedError), self._store.transaction(call in WRITING, wait):
                outcome = instance.call_over(tap or self._store, call, argument, now)
                if "err" in outcome:
                    raise _RefusedError
        except BaseException as error:
            if not isinstance(error, PawlError) or error.kind == "trap":
                self._instance = None
            raise
        if self.recorder and tap:
            self.recorder.append(call=call, input=argument, now=now, output=outcome, reads=tap.reads, writes=tap.writes)
        return unwrap(outcome)


def _store_at(address: str | None) -> PostgresStore | SqliteStore:
    if address and address.startswith(("postgres://", "postgresql://")):
        return PostgresStore(address)
    return SqliteStore(address)


class _RefusedError(Exception):
    """Rolls back a call that the component refused."""
