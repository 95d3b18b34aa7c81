"""Writes calls down in the format of `docs/internals/hosting.md`."""

import json
import os
from base64 import b64encode
from pathlib import Path
from typing import Any

from . import _faults, _platform
from ._component import Tables
from ._errors import PawlError
from ._limits import utf8

_announced: set[Path] = set()


def base64(value: bytes) -> str:
    return b64encode(value).decode()


class Recorder:
    def __init__(self, file: str | os.PathLike[str]) -> None:
        self._path = Path(file).absolute()
        try:
            _platform.append_privately(self._path, b"")
        except OSError as error:
            raise PawlError("invalid", f"the recording cannot be written: {error}") from error
        if self._path not in _announced:
            _announced.add(self._path)
            _faults.logger.warning("pawl: recording to %s, which will hold raw text, secrets included", self._path)

    def append(self, **line: Any) -> None:
        # The call has taken effect, so it must not be reported as failed.
        with _faults.tolerated():
            _platform.append_privately(self._path, utf8(json.dumps(line, ensure_ascii=False) + "\n"))


class Tap:
    """Tables that note what one call read and wrote."""

    def __init__(self, tables: Tables) -> None:
        self._tables = tables
        self.reads: dict[str, str] = {}
        self.writes: dict[str, str | None] = {}

    def get_many(self, keys: list[str]) -> list[bytes | None]:
        values = self._tables.get_many(keys)
        for key, value in zip(keys, values, strict=True):
            self._note(key, value)
        return values

    def scan(self, prefix: str, after: str | None, limit: int) -> list[tuple[str, bytes]]:
        entries = self._tables.scan(prefix, after, limit)
        for key, value in entries:
            self._note(key, value)
        return entries

    def write(self, changes: list[tuple[str, bytes | None]]) -> None:
        self._tables.write(changes)
        self.writes.update((key, None if value is None else base64(value)) for key, value in changes)

    def _note(self, key: str, value: bytes | None) -> None:
        if value is not None and key not in self.writes:
            self.reads[key] = base64(value)
