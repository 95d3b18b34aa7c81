"""Faults that must not stop the agent. Each goes to the `pawl` logger, and to `errors.jsonl` for `pawl doctor`."""

import json
import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from . import _environment, _platform
from ._errors import PawlError
from ._limits import utf8

# Not `warnings`, which a program may have turned into exceptions.
logger = logging.getLogger("pawl")

_LOG_BYTES = 64 << 10
_MESSAGE_CHARS = 1000

# A broken store fails every call in the same way, and would flood the log.
_QUIET_MS = 60 * 60 * 1000
_REMEMBERED = 100
_last_reported: dict[str, int] = {}


def report(error: Exception) -> None:
    """Tells of a fault, once an hour at most."""
    message = str(error) if isinstance(error, PawlError) else f"{type(error).__name__}: {error}"
    message = utf8(message[:_MESSAGE_CHARS]).decode()
    at = time.time_ns() // 1_000_000
    if at - _last_reported.get(message, 0) < _QUIET_MS:
        return
    if len(_last_reported) >= _REMEMBERED:
        _last_reported.clear()
    _last_reported[message] = at
    logger.warning("pawl: %s", message)
    # A user with no home folder gives a RuntimeError.
    with suppress(OSError, RuntimeError):
        log = _environment.home() / "errors.jsonl"
        _platform.make_private_folder(log.parent)
        if log.exists() and log.stat().st_size > _LOG_BYTES:
            log.replace(f"{log}.1")
        _platform.append_privately(log, f"{json.dumps({'at': at, 'host': 'python', 'message': message})}\n".encode())


@contextmanager
def tolerated() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        report(error)
