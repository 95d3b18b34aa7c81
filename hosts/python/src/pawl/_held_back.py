"""Keeps one fact outside the store: whether the user holds the guard back anywhere.

A store that cannot be read would otherwise mean the default settings, and so cuts in watch mode.
"""

import json
import os
from contextlib import closing, suppress
from pathlib import Path

from . import _environment, _platform
from ._calls import Calls
from ._errors import PawlError
from ._limits import to_json
from ._store import MEMORY, absolute
from .protocol import Plan


class HeldBack:
    """The mark in the home folder is about the command's store. For any other, this object alone remembers."""

    def __init__(self, address: str | None) -> None:
        self._address = None if address == MEMORY else absolute(address)
        self._mark: Path | None = None
        self._was_noted = False
        # A user with no home folder gives a RuntimeError.
        with suppress(RuntimeError):
            if self._address and self._address == absolute(_environment.store()):
                self._mark = _environment.home() / "guard-held-back"

    def is_noted(self) -> bool:
        return self._was_noted or bool(self._mark and os.path.exists(self._mark))

    def note(self, plan: Plan) -> None:
        """Takes a plan that came from the store. A home that cannot be written to must not cost a request."""
        self._was_noted = plan.get("isHeldBack", False)
        if not self._mark or self._was_noted == os.path.exists(self._mark):
            return
        with suppress(OSError):
            if self._was_noted:
                _platform.make_private_folder(self._mark.parent)
                _platform.append_privately(self._mark, b"")
            else:
                self._mark.unlink()

    def refresh(self, deadline: float, wait: float) -> None:
        """For after a change of settings. It is no call of the program's, and so stays out of a recording."""
        if self._address:
            with suppress(PawlError), closing(Calls(self._address, None, deadline)) as calls:
                self.note(json.loads(calls.run("plan", to_json({"harness": "python", "session": ""}), None, wait)))
