"""The WIT's limits on arguments. Texts are cut exactly as other hosts cut them, so that all store the same bytes."""

import json
import sys
from collections.abc import Mapping, Sequence
from dataclasses import is_dataclass
from typing import Any

from ._constants import TEXT_BYTES, TURN_BYTES
from ._errors import PawlError


def text_limit(steps: object) -> int:
    """The most bytes in each text of a turn with these steps."""
    count = len(steps) if isinstance(steps, Sequence) else 0
    return min(TEXT_BYTES, TURN_BYTES // (2 * count + 2))


def utf8(text: str) -> bytes:
    """Joins surrogate pairs and replaces lone surrogates, which `json.loads` lets through and UTF-8 cannot hold."""
    try:
        return text.encode()
    except UnicodeEncodeError:
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").encode()


def _cut(text: str, limit: int) -> str:
    encoded = utf8(text)
    if len(encoded) <= limit:
        return text
    half = limit // 2
    head, tail = (part.decode(errors="ignore") for part in (encoded[:half], encoded[len(encoded) - half :]))
    lines, line_break, _ = head.rpartition("\n")
    return "\n[...]\n".join((lines if line_break else head, tail.partition("\n")[2] or tail))


def plain(value: Any, limit: int = sys.maxsize) -> Any:
    """A value in dicts and lists, with the middle cut out of every text past `limit` bytes."""
    if isinstance(value, str):
        return _cut(value, limit)
    if isinstance(value, Mapping):
        return {name: plain(field, limit) for name, field in value.items()}
    if isinstance(value, Sequence) and not isinstance(value, bytes | bytearray):
        return [plain(item, limit) for item in value]
    return plain(vars(value), limit) if is_dataclass(value) else value


def to_json(value: Any, limit: int = sys.maxsize) -> str:
    try:
        return json.dumps(plain(value, limit), ensure_ascii=False, allow_nan=False, separators=(",", ":"))
    except (TypeError, ValueError, RecursionError) as error:
        raise PawlError("invalid", f"an argument cannot be written as JSON: {error}") from None
