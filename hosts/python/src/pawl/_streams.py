"""Passes a stream through a guard, and closes both however it ends."""

import asyncio
import inspect
from collections.abc import AsyncGenerator, AsyncIterable, AsyncIterator, Callable, Generator, Iterable, Iterator
from typing import Any, Generic, TypeVar

from . import _faults
from ._guard import Guard

T = TypeVar("T")


def guarded(source: Iterable[T], guard: Guard) -> Generator[T, None, None]:
    items = iter(source)
    try:
        guard.open()
        for item in items:
            for verdict in guard.feed(item):
                guard.judge(verdict)
            yield item
        for verdict in guard.flush():
            guard.judge(verdict)
    finally:
        guard.close()
        for close in _closers(items, source, "close"):
            with _faults.tolerated():
                close()


async def guarded_async(source: AsyncIterable[T], guard: Guard) -> AsyncGenerator[T, None]:
    items = aiter(source)
    try:
        await _aside(guard.open)
        async for item in items:
            for verdict in guard.feed(item):
                await _aside(guard.judge, verdict)
            yield item
        for verdict in guard.flush():
            await _aside(guard.judge, verdict)
    finally:
        guard.close()
        for close in _closers(items, source, "aclose", "close"):
            with _faults.tolerated():
                if inspect.isawaitable(closing := close()):
                    await closing


class Either(Generic[T]):
    """For a stream that can be read in both ways, where only the caller's loop tells which is meant."""

    def __init__(self, source: Any, guard: Guard) -> None:
        self._sync: Generator[T, None, None] = guarded(source, guard)
        self._async: AsyncGenerator[T, None] = guarded_async(source, guard)

    def __iter__(self) -> Iterator[T]:
        return self._sync

    def __aiter__(self) -> AsyncIterator[T]:
        return self._async

    def close(self) -> None:
        self._sync.close()

    async def aclose(self) -> None:
        await self._async.aclose()


def _closers(items: object, source: object, *names: str) -> list[Callable[[], object]]:
    """A client's stream is often not its own iterator, and either may hold the connection."""
    owners = [items] if items is source else [items, source]
    methods = [[getattr(owner, name) for name in names if hasattr(owner, name)] for owner in owners]
    return [found[0] for found in methods if found]


async def _aside(action: Callable[..., None], *arguments: object) -> None:
    """Keeps compiling, and waiting for the store, out of asyncio's loop. Under any other loop it just calls."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        return await asyncio.to_thread(action, *arguments)
    action(*arguments)
