"""All that this package assumes of an operating system. On Windows a user's own folders are private already."""

import os
import sys
from pathlib import Path


def _folder(windows: str, mac: str, variable: str, default: str) -> Path:
    if sys.platform == "win32":
        return Path(os.environ.get("LOCALAPPDATA") or Path.home() / windows)
    if sys.platform == "darwin":
        return Path.home() / mac
    chosen = Path(os.environ.get(variable, ""))
    return chosen if chosen.is_absolute() else Path.home() / default


def data_folder() -> Path:
    return _folder("AppData/Local", "Library/Application Support", "XDG_DATA_HOME", ".local/share")


def cache_folder() -> Path:
    return _folder("AppData/Local", "Library/Caches", "XDG_CACHE_HOME", ".cache")


def make_private_folder(path: Path) -> None:
    """Unlike `Path.mkdir`, keeps the missing parents private too."""
    for folder in reversed([folder for folder in (path, *path.parents) if not folder.exists()]):
        folder.mkdir(0o700, exist_ok=True)


def append_privately(path: Path, content: bytes) -> None:
    """Appends in one write, so that processes can share a file. A new file is for the user alone."""
    with open(path, "ab", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(content)


def is_protected(path: Path) -> bool:
    """Whether nobody but this user can change a folder or file."""
    if sys.platform == "win32":
        return path.exists()
    status = path.stat()
    return status.st_uid == os.geteuid() and not status.st_mode & 0o022
