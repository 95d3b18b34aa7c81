# A TypedDict is a mapping too, so its overload overlaps the last one.
# mypy: disable-error-code="overload-overlap"
import json
import os
import threading
import time
import uuid
from collections.abc import AsyncGenerator, AsyncIterable, Callable, Generator, Iterable, Mapping
from typing import Any, Literal, Self, TypeVar, overload

from . import _deltas, _environment, _streams, protocol
from ._calls import Calls, localised
from ._component import DEADLINE_SECONDS
from ._console import Console
from ._constants import TEXT_BYTES
from ._errors import PawlError
from ._guard import Guard
from ._held_back import HeldBack
from ._limits import plain, text_limit, to_json
from ._project import Project
from ._recording import Recorder
from ._records import Channel, Evaluation, Item, Selection, Settings, Turn
from ._store import MEMORY
from ._watch import Watch

T = TypeVar("T")


class Pawl(Console):
    """The component over one store, both opened on first use. Threads may share it; forked processes may not.

    A call that uses the store is one transaction, and raises `PawlError` if it fails. `now` is in Unix milliseconds.
    """

    def __init__(
        self,
        store: str | os.PathLike[str] | None = None,
        *,
        record: str | os.PathLike[str] | None = None,
        lock_wait: float = 5.0,
        deadline: float = DEADLINE_SECONDS,
    ) -> None:
        """
        Args:
            store: A SQLite file, a `postgres://` URL, or `":memory:"`. The default is the store of the `pawl` command.
            record: A file to which every call is appended, for `replay`. The default is `PAWL_RECORD`.
            lock_wait: How many seconds a call waits for another writer.
            deadline: How many seconds a call may run. It can only abort a call, never change its result.
        """
        for name, seconds in {"lock_wait": lock_wait, "deadline": deadline}.items():
            if not isinstance(seconds, int | float) or not 0 <= seconds <= threading.TIMEOUT_MAX:
                raise PawlError("invalid", f"`{name}` must be a finite number of seconds from 0, not {seconds!r}")
        record = record or _environment.variable("PAWL_RECORD")
        address = os.fspath(store) if store else _environment.store()
        recorder = Recorder(record) if record else None
        self._calls = Calls(address, recorder, deadline)
        # A connection of their own, so that streams never queue behind a thread that waits to write.
        self._guard_calls = self._calls if address == MEMORY else Calls(address, recorder, deadline)
        self._held_back = HeldBack(address)
        self._lock_wait = lock_wait
        self._session = uuid.uuid4().hex

    @overload
    def guard(
        self,
        stream: AsyncIterable[T],
        *,
        read: Callable[[T], Mapping[Channel, str | None]] | None = None,
        attempt: int = 0,
        project: Project | None = None,
        model: str | None = None,
        settings: Settings | None = None,
    ) -> AsyncGenerator[T, None]: ...

    @overload
    def guard(
        self,
        stream: Iterable[T],
        *,
        read: Callable[[T], Mapping[Channel, str | None]] | None = None,
        attempt: int = 0,
        project: Project | None = None,
        model: str | None = None,
        settings: Settings | None = None,
    ) -> Generator[T, None, None]: ...

    def guard(
        self,
        stream: AsyncIterable[T] | Iterable[T],
        *,
        read: Callable[[T], Mapping[Channel, str | None]] | None = None,
        attempt: int = 0,
        project: Project | None = None,
        model: str | None = None,
        settings: Settings | None = None,
    ) -> AsyncIterable[T] | Iterable[T]:
        """Yields a stream's items as they come. If they loop, it closes the stream and raises `LoopError`.

        It follows the user's settings and writes to the journal. A fault in pawl is logged, and the stream goes on.

        Args:
            stream: One model response: strings, Chat Completions chunks or Responses events.
            read: For other items, a function that gives an item's text by channel.
            attempt: How many times this request has already been retried after a cut.
            project: Whose settings and journal to use. The default is the working folder's.
            model: The model's name, for the journal and for settings of that model.
            settings: Values for this response alone, such as `{"guard.preset": "patient"}`.
        """
        request = protocol.ModelRequest(
            harness="python", session=self._session, project=project, model=model, attempt=attempt
        )
        own_settings = _mapping("settings", settings or {})
        guard = Guard(self._guard_calls, self._held_back, read or _deltas.read, request, own_settings)
        if isinstance(stream, AsyncIterable) and isinstance(stream, Iterable):
            return _streams.Either(stream, guard)
        if isinstance(stream, AsyncIterable):
            return _streams.guarded_async(stream, guard)
        if isinstance(stream, Iterable):
            return _streams.guarded(stream, guard)
        raise PawlError("invalid", f"`stream` must be an iterable or an async iterable, not {type(stream).__name__}")

    def watch(self, settings: Settings | None = None) -> Watch:
        """A bare detector for one model response. It uses no store, and so none of the user's settings."""
        return Watch(to_json(settings or {}), self._calls.recorder, self._calls.deadline)

    def evaluate_turn(self, turn: Turn, *, now: int | None = None) -> Evaluation:
        """Scores a turn and stores what is worth keeping."""
        if not isinstance(turn, Turn):
            raise PawlError("invalid", f"`turn` must be a Turn, not {type(turn).__name__}")
        limit = text_limit(turn.steps)
        argument = {
            **plain({"task": turn.task, "steps": turn.steps, "answer": turn.answer}, limit),
            **plain({"id": turn.id, "project": turn.project or Project.at(), "end": turn.end}),
            "details": None if turn.details is None else to_json(turn.details, limit),
        }
        return Evaluation(**self._run("evaluate-turn", argument, now))

    def select_experiences(
        self,
        text: str,
        *,
        project: Project | None = None,
        cue: Literal["task", "error"] = "task",
        limit: int | None = None,
        budget: int | None = None,
        floor: bool = True,
        now: int | None = None,
    ) -> Selection:
        """Recalls experience for a task or, with `cue="error"`, fixes for a failed call's output. It changes nothing.

        Args:
            project: The default is the working folder's.
            limit: The most items. The default is the setting `memory.recall.limit`.
            budget: The most characters in `Selection.text`. The default is the setting `memory.recall.budget`.
            floor: Whether to leave out weak matches.
        """
        query = {"project": project or Project.at(), "cue": cue, "text": text, "limit": limit, "budget": budget}
        selection = self._run("select-experiences", plain({**query, "floor": floor}, TEXT_BYTES), now)
        return Selection(items=[Item(**item) for item in selection["items"]], text=selection["text"])

    @overload
    def handle(self, event: dict[str, Any], *, now: int | None = None) -> list[dict[str, Any]]: ...
    @overload
    def handle(self, event: protocol.Event, *, now: int | None = None) -> list[protocol.Effect]: ...
    @overload
    def handle(self, event: Mapping[str, Any], *, now: int | None = None) -> list[dict[str, Any]]: ...
    def handle(self, event: Mapping[str, Any], *, now: int | None = None) -> Any:
        """Reports an event of a session, and returns the effects to carry out."""
        return list(json.loads(self._run("handle", _event_json(_mapping("event", event)), now)))

    @overload
    def plan(self, request: dict[str, Any], *, now: int | None = None) -> dict[str, Any]: ...
    @overload
    def plan(self, request: protocol.ModelRequest, *, now: int | None = None) -> protocol.Plan: ...
    @overload
    def plan(self, request: Mapping[str, Any], *, now: int | None = None) -> dict[str, Any]: ...
    def plan(self, request: Mapping[str, Any], *, now: int | None = None) -> Any:
        """Says how to send and watch a model request."""
        return dict(json.loads(self._run("plan", to_json(request), now)))

    @overload
    def next_job(self, worker: dict[str, Any], *, now: int | None = None) -> dict[str, Any] | None: ...
    @overload
    def next_job(self, worker: protocol.Worker, *, now: int | None = None) -> protocol.Job | None: ...
    @overload
    def next_job(self, worker: Mapping[str, Any], *, now: int | None = None) -> dict[str, Any] | None: ...
    def next_job(self, worker: Mapping[str, Any], *, now: int | None = None) -> Any:
        """Leases a job that this worker can do, if one is due."""
        job = self._run("next-job", to_json(localised(_mapping("worker", worker))), now)
        return None if job is None else dict(json.loads(job))

    def complete_job(self, result: Mapping[str, Any], *, now: int | None = None) -> None:
        """Reports how a job went. Doing so twice changes nothing."""
        self._run("complete-job", to_json(localised(_mapping("result", result)), TEXT_BYTES), now)

    def close(self) -> None:
        """Closes the store and frees the instance. A later call opens both again."""
        self._calls.close()
        self._guard_calls.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _console(self, call: str, request: Mapping[str, Any], now: int | None) -> dict[str, Any]:
        request = {"utcOffset": time.localtime().tm_gmtoff // 60, **localised(_mapping("request", request))}
        if request.get("op") == "session.rehearse" and isinstance(request.get("event"), Mapping):
            request = {**request, "event": json.loads(_event_json(request["event"]))}
        answer = dict(json.loads(self._run(call, to_json(request), now)))
        if request.get("op") in ("settings.set", "import"):
            self._held_back.refresh(self._calls.deadline, self._lock_wait)
        return answer

    def _run(self, call: str, argument: Any, now: int | None) -> Any:
        return self._calls.run(call, argument, now, self._lock_wait)


def _event_json(event: Mapping[str, Any]) -> str:
    """An event that `session.rehearse` gave to keep is complete and cut already."""
    return to_json(event) if event.get("kept") else to_json(localised(event), text_limit(event.get("steps")))


def _mapping(name: str, value: Mapping[str, T]) -> Mapping[str, T]:
    if not isinstance(value, Mapping):
        raise PawlError("invalid", f"`{name}` must be a mapping, not {type(value).__name__}")
    return value
