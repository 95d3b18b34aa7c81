"""Times the Python package on the streams that `benches/node/python.mjs` gives it, as `corpus.mjs` times others.

feed.py STREAMS.json DELTA
"""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path

from pawl import LoopError, Pawl

pawl = Pawl()


def watch(deltas: list[str]) -> tuple[int, bool]:
    with pawl.watch() as detector:
        for fed, delta in enumerate(deltas, 1):
            if detector.feed("reasoning", delta):
                return fed, True
        return len(deltas), detector.flush() is not None


def guard(deltas: list[str]) -> tuple[int, bool]:
    fed = 0
    try:
        for _ in pawl.guard(deltas, read=lambda delta: {"reasoning": delta}):
            fed += 1
    except LoopError:
        return fed + 1, True
    return fed, False


def measure(streams: list[list[str]], feed: Callable[[list[str]], tuple[int, bool]]) -> dict[str, float]:
    """`feed` gives how many deltas it read, and whether it raised an alarm."""
    # Loading the component is paid once for a process.
    feed([])
    total = {"bytes": 0.0, "seconds": 0.0, "alarms": 0.0}
    for deltas in streams:
        start = time.perf_counter()
        fed, alarm = feed(deltas)
        total["seconds"] += time.perf_counter() - start
        total["bytes"] += len("".join(deltas[:fed]).encode(errors="surrogatepass"))
        total["alarms"] += alarm
    return total


def main(file: str, size: int) -> None:
    texts = json.loads(Path(file).read_bytes())
    streams = [[text[at : at + size] for at in range(0, len(text), size)] for text in texts]
    print(json.dumps([measure(streams, feed) for feed in (watch, guard)]))


main(sys.argv[1], int(sys.argv[2]))
