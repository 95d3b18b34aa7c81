"""Keeps signal handlers out of the calls that use the store.

Python runs handlers on the main thread, at the next line of Python. During a call that is the first line of a store
callback, where no `try` can catch a `KeyboardInterrupt`; ctypes would drop it and hand wasmtime a wild pointer.
"""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

T = TypeVar("T")


def shielded(action: Callable[[], T]) -> T:
    """Runs `action` off the main thread. An interrupt ends the wait for it, and leaves it to finish."""
    if threading.current_thread() is not threading.main_thread():
        return action()
    outcome: Future[T] = Future()

    def run() -> None:
        try:
            outcome.set_result(action())
        except BaseException as error:
            outcome.set_exception(error)

    try:
        threading.Thread(target=run, name="pawl-call").start()
    except RuntimeError:
        # No thread can start while the interpreter shuts down.
        return action()
    return outcome.result()
