"""Finds the text in the items of a stream, without importing the library that made them."""

from collections.abc import Mapping
from typing import Any

from ._errors import PawlError
from ._records import Channel

_RESPONSE_EVENTS: dict[str, Channel] = {
    "response.reasoning_text.delta": "reasoning",
    "response.reasoning_summary_text.delta": "reasoning",
    "response.output_text.delta": "text",
    "response.function_call_arguments.delta": "tool",
    "response.custom_tool_call_input.delta": "tool",
}


def _field(item: Any, name: str) -> Any:
    return item.get(name) if isinstance(item, dict) else getattr(item, name, None)


def read(item: Any) -> Mapping[Channel, str | None]:
    """Reads a string, a Chat Completions chunk or a Responses event. The last two may be objects or dicts."""
    if isinstance(item, str):
        return {"text": item}
    if (choices := _field(item, "choices")) is not None:
        # Further choices are other texts, which would hide a loop in the first.
        delta = next((_field(choice, "delta") for choice in choices if not _field(choice, "index")), None)
        calls = _field(delta, "tool_calls") or ()
        return {
            "reasoning": _field(delta, "reasoning_content") or _field(delta, "reasoning"),
            "text": _field(delta, "content"),
            "tool": "".join(_field(_field(call, "function"), "arguments") or "" for call in calls),
        }
    event = _field(item, "type")
    if event in _RESPONSE_EVENTS:
        return {_RESPONSE_EVENTS[event]: _field(item, "delta")}
    if str(event).startswith("response.") or _field(item, "usage"):
        return {}
    raise PawlError("invalid", f"a stream's {type(item).__name__} was not watched; give `guard` a `read` function")
