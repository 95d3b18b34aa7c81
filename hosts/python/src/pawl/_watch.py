import uuid
from typing import Any, Self, get_args

from ._component import Instance, unwrap
from ._constants import TEXT_BYTES
from ._errors import PawlError
from ._recording import Recorder
from ._records import Channel, Verdict

# A call into the component costs more than reading a delta, so the contract lets a host hold back this much.
_GATHER_CHARS = 256
# A character takes at most four bytes.
_CHUNK_CHARS = TEXT_BYTES // 4


class Watch:
    """Watches one model response, from one thread at a time. `Pawl.watch` makes it."""

    def __init__(self, settings: str, recorder: Recorder | None, deadline: float) -> None:
        self._recorder = recorder
        self._name = uuid.uuid4().hex if recorder else ""
        self._held: dict[Channel, str] = dict.fromkeys(get_args(Channel), "")
        # An instance of its own: a trap ends no other stream, threads need no lock, and garbage collection frees it.
        instance = Instance(deadline)
        outcome = instance.call("open", settings)
        self._record("open", settings, outcome if "err" in outcome else {"ok": None})
        self._resource = unwrap(outcome)
        self._instance: Instance | None = instance

    def feed(self, channel: Channel, delta: str) -> Verdict | None:
        """Takes the next delta. A verdict comes at most once for each channel, the same however the text is split."""
        try:
            text = self._held[channel] = self._held[channel] + delta
        except (KeyError, TypeError):
            if channel in get_args(Channel):
                raise PawlError("invalid", f"a delta must be a string, not {type(delta).__name__}") from None
            raise PawlError("invalid", f"the channel must be reasoning, text or tool, not {channel!r:.40}") from None
        return None if len(text) < _GATHER_CHARS and self._instance else self._send(channel)

    def flush(self) -> Verdict | None:
        """Reads what `feed` still holds back. Call it when the response has ended."""
        return next(filter(None, map(self._send, self._held)), None)

    def close(self) -> None:
        """Frees the detector."""
        instance, self._instance = self._instance, None
        if instance:
            instance.close()
            self._record("drop", None, {"ok": None})

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _send(self, channel: Channel) -> Verdict | None:
        if not self._instance:
            raise PawlError("invalid", "this watch is closed")
        text, self._held[channel] = self._held[channel], ""
        start = 0
        while True:
            end = min(len(text), start + _CHUNK_CHARS)
            # Half a surrogate pair waits for the other half.
            if end > start and "\ud800" <= text[end - 1] <= "\udbff":
                end -= 1
            if end == start:
                self._held[channel] = text[start:]
                return None
            if verdict := self._feed_chunk(self._instance, channel, text[start:end]):
                return verdict
            start = end

    def _feed_chunk(self, instance: Instance, channel: Channel, text: str) -> Verdict | None:
        try:
            verdict = instance.call("feed-chunk", self._resource, channel, text)
        except PawlError:
            self.close()
            raise
        self._record("feed-chunk", {"channel": channel, "text": text}, {"ok": verdict})
        return Verdict(**verdict) if verdict else None

    def _record(self, call: str, argument: Any, outcome: dict[str, Any]) -> None:
        if self._recorder:
            self._recorder.append(call=call, watch=self._name, input=argument, output=outcome)
