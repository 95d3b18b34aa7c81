"""Guards one model response under the user's settings, and goes on whatever fails."""

import json
import time
from collections.abc import Callable, Mapping
from contextlib import closing
from typing import Any

from . import _faults
from ._calls import Calls
from ._environment import is_off, locale
from ._errors import LoopError, PawlError
from ._held_back import HeldBack
from ._limits import to_json
from ._project import Project
from ._records import Channel, Settings, Verdict
from ._store import MEMORY
from ._watch import Watch
from .protocol import Effect, ModelRequest, Plan

# An agent is waiting.
_LOCK_WAIT_SECONDS = 0.25


class Guard:
    """The order is `open`, `feed` for each item, `flush` and `close`. Each verdict goes to `judge`."""

    def __init__(
        self,
        calls: Calls,
        held_back: HeldBack,
        read: Callable[[Any], Mapping[Channel, str | None]],
        request: ModelRequest,
        settings: Settings,
    ) -> None:
        self._calls = calls
        self._held_back = held_back
        self._read = read
        self._request = request
        self._settings = settings
        self._watch: Watch | None = None
        self._began = time.monotonic()

    def open(self) -> None:
        """Raises only if the caller's own arguments are refused."""
        if is_off():
            return
        with _faults.tolerated():
            self._request["project"] = self._request["project"] or Project.at()
        try:
            planned = self._plan()
            if planned is not None:
                self._settings = {**planned, **self._settings}
                self._watch = Watch(to_json(self._settings), self._calls.recorder, self._calls.deadline)
        except Exception as error:
            if isinstance(error, PawlError) and error.kind == "invalid":
                raise
            _faults.report(error)

    def feed(self, item: Any) -> list[Verdict]:
        verdicts: list[Verdict] = []
        if watch := self._watch:
            try:
                for channel, delta in self._read(item).items():
                    if delta and (verdict := watch.feed(channel, delta)):
                        verdicts.append(verdict)
            except Exception as error:
                self._fail(error)
        return verdicts

    def flush(self) -> list[Verdict]:
        verdicts: list[Verdict] = []
        try:
            while self._watch and (verdict := self._watch.flush()):
                verdicts.append(verdict)
        except Exception as error:
            self._fail(error)
        return verdicts

    def judge(self, verdict: Verdict) -> None:
        """Journals a verdict, and raises `LoopError` unless the user lets this loop through."""
        details = {"elapsedMs": round((time.monotonic() - self._began) * 1000)}
        event = {**self._request, "type": "cut", "verdict": verdict, "details": details, "settings": self._settings}
        effects: list[Effect] = []
        with _faults.tolerated():
            effects, _ = self._ask("handle", {**event, "locale": locale()})
        for effect in effects:
            if effect["type"] == "retry":
                raise LoopError(verdict, effect["text"])
            if effect["type"] == "stop":
                raise LoopError(verdict, None)

    def close(self) -> None:
        watch, self._watch = self._watch, None
        if watch:
            watch.close()

    def _fail(self, error: Exception) -> None:
        _faults.report(error)
        # An item that cannot be read costs only itself.
        if isinstance(error, PawlError) and error.kind == "trap":
            self.close()

    def _plan(self) -> Mapping[str, Any] | None:
        """The settings to watch with, if the response is to be watched."""
        plan: Plan
        plan, is_stored = self._ask("plan", self._request)
        if is_stored:
            self._held_back.note(plan)
        return plan["watch"] if is_stored or not self._held_back.is_noted() else None

    def _ask(self, call: str, request: Mapping[str, Any]) -> tuple[Any, bool]:
        """Asks over the store or, if that fails, over an empty one in memory. Also says whether it was the store."""
        argument = to_json(request)
        try:
            return json.loads(self._calls.run(call, argument, None, _LOCK_WAIT_SECONDS)), True
        except PawlError as error:
            with closing(Calls(MEMORY, self._calls.recorder, self._calls.deadline)) as storeless:
                answer = json.loads(storeless.run(call, argument, None, 0))
            # Only now is it known that the fault was the store's, and not the request's.
            _faults.report(error)
            return answer, False
