"""The compiled component on disk. It is native code, so it is loaded only from a folder that others cannot write to,
under a name that holds its key and checksum, and it is never changed in place."""

import hashlib
import tempfile
import zlib
from contextlib import suppress
from pathlib import Path

from wasmtime import Engine, WasmtimeError
from wasmtime.component import Component

from . import _environment, _platform

# Hosts of a few versions may share a home.
_KEPT = 4
_ENDING = ".py.cwasm"


def compiled(engine: Engine, wasm: bytes) -> Component:
    """Loads the component, or compiles and saves it. A cache that cannot be used only costs time."""
    key = hashlib.sha256(wasm).hexdigest()[:16]
    # A user with no home folder gives a RuntimeError.
    with suppress(OSError, RuntimeError):
        if component := _load(engine, _environment.cache(), key):
            return component
    component = Component(engine, wasm)
    with suppress(OSError, RuntimeError):
        _save(component.serialize(), _environment.cache(), key)
    return component


def _name(key: str, code: bytes | bytearray) -> str:
    return f"{key}-{zlib.crc32(code):08x}{_ENDING}"


def _load(engine: Engine, folder: Path, key: str) -> Component | None:
    for path in folder.glob(f"{key}-*{_ENDING}") if _platform.is_protected(folder) else ():
        # wasmtime refuses what was compiled by another version, or for another processor.
        with suppress(OSError, UnicodeError, WasmtimeError):
            if _platform.is_protected(path) and path.name == _name(key, path.read_bytes()):
                return Component.deserialize_file(engine, str(path))
    return None


def _save(code: bytearray, folder: Path, key: str) -> None:
    _platform.make_private_folder(folder)
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        file = Path(scratch, "code")
        _platform.append_privately(file, bytes(code))
        file.replace(folder / _name(key, code))
    for old in sorted(folder.glob(f"*{_ENDING}"), key=lambda path: path.stat().st_mtime)[:-_KEPT]:
        old.unlink()
