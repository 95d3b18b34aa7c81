"""Whose personal records this home keeps on a server."""

import os
from contextlib import suppress
from pathlib import Path

from . import _environment, _platform
from ._errors import PawlError


def member_name() -> str:
    if chosen := _environment.variable("PAWL_MEMBER"):
        return chosen
    try:
        path = _environment.home() / "member"
        if not path.exists():
            _create_random_name(path)
        return path.read_text("utf-8-sig").strip()
    # A user with no home folder gives a RuntimeError.
    except (OSError, RuntimeError, UnicodeError) as error:
        raise PawlError("store", f"this member's name cannot be read; set PAWL_MEMBER: {error}") from error


def _create_random_name(path: Path) -> None:
    name = os.urandom(16).hex()
    temporary = path.with_name(f".{name}.tmp")
    _platform.make_private_folder(path.parent)
    try:
        _platform.append_privately(temporary, f"{name}\n".encode())
        # A link replaces nothing, so of two first programs one wins.
        with suppress(FileExistsError):
            os.link(temporary, path)
    finally:
        temporary.unlink(missing_ok=True)
