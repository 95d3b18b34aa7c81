"""What the environment says, read as the `pawl` command reads it."""

import os
from pathlib import Path

from . import _platform
from ._constants import SETTING_VARIABLES


def variable(name: str) -> str | None:
    """A variable that is set and not empty."""
    return os.environ.get(name) or None


def is_off() -> bool:
    """Whether `PAWL_OFF` switches pawl off for this process."""
    return (variable("PAWL_OFF") or "0").lower() not in ("0", "false", "no")


def locale() -> str | None:
    return variable("LC_ALL") or variable("LC_MESSAGES") or variable("LANG")


def settings() -> dict[str, str]:
    return {name: value for name in SETTING_VARIABLES if (value := variable(name))}


def home() -> Path:
    return Path(variable("PAWL_HOME") or _platform.data_folder() / "pawl").absolute()


def cache() -> Path:
    return home() / "cache" if variable("PAWL_HOME") else _platform.cache_folder() / "pawl"


def store() -> str | None:
    """The store's address, or `None` for a user with no home folder."""
    try:
        return variable("PAWL_STORE") or str(home() / "store.sqlite")
    except RuntimeError:
        return None
