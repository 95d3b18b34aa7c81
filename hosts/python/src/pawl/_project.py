"""Finds what the component needs to identify a project, as `docs/internals/hosting.md` says, without running git."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from ._environment import variable

# `C:\x`, `C:/x` or `\\server\share`. A log from Windows may be read on any platform.
_WINDOWS_PATH = re.compile(r"[A-Za-z]:[\\/]|\\\\")


@dataclass(frozen=True, kw_only=True)
class Project:
    """Whose memory to use: `Project.at(folder)` or `Project(name=...)`.

    The first of `name`, `remote`, `repository` and `folder` that is set decides, so clones share one memory.
    """

    name: str | None = None
    folder: str | None = None
    repository: str | None = None
    remote: str | None = None

    @staticmethod
    def at(folder: str | os.PathLike[str] = ".") -> "Project":
        """The project that a working folder belongs to, identified as the `pawl` command identifies it."""
        written = os.fspath(folder)
        is_windows_path = bool(_WINDOWS_PATH.match(written))
        if is_windows_path and os.name != "nt":
            # This machine would take it for a path within the current folder.
            return Project(name=variable("PAWL_PROJECT"), folder=written)
        start = _resolved(Path(folder).absolute())
        tree = next((path for path in (start, *start.parents) if os.path.exists(path / ".git")), None)
        is_as_written = is_windows_path and not tree and not os.path.exists(start)
        repository = tree and _common_directory(tree)
        config = _read(repository / "config") if repository else ""
        return Project(
            name=variable("PAWL_PROJECT") or _config_value(config, "pawl]", "project"),
            folder=written if is_as_written else str(tree or start),
            repository=str(repository) if repository else None,
            remote=_config_value(config, 'remote "origin"]', "url") or _config_value(config, 'remote "', "url"),
        )

    @staticmethod
    def of(workspace: str) -> "Project":
        """As the command reads `--project`: an absolute path is a working folder, and anything else is a name."""
        is_folder = os.path.isabs(workspace) or _WINDOWS_PATH.match(workspace)
        return Project.at(workspace) if is_folder else Project(name=workspace)


def _resolved(path: Path) -> Path:
    return path.resolve() if os.path.exists(path) else path


def _read(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig")
    except (OSError, UnicodeError):
        return ""


def _common_directory(tree: Path) -> Path:
    def follow(file: Path) -> Path | None:
        pointer = _read(file).removeprefix("gitdir:").strip()
        return file.parent / pointer if pointer else None

    git = follow(tree / ".git") or tree / ".git"
    return _resolved(follow(git / "commondir") or git)


def _config_value(config: str, section: str, key: str) -> str | None:
    """The first value of `key` in a section whose header starts with `section`."""
    is_inside = False
    for line in map(str.strip, config.split("\n")):
        if line.startswith("["):
            is_inside = line.lower().startswith(section, 1)
        name, equals, value = line.partition("=")
        if is_inside and equals and name.strip().lower() == key:
            return value.strip().strip('"')
    return None
