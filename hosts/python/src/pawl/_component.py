"""Runs the component under wasmtime. With `_values` and `_cache`, it is all that knows about WebAssembly."""

import ctypes
import math
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib import resources
from typing import Any, Protocol

from wasmtime import Config, Engine, Store, WasmtimeError
from wasmtime import component as wit

from . import _cache
from ._errors import PawlError
from ._values import Lower, Val, ffi, lift, lowering

DEADLINE_SECONDS = 30.0
_TICK_SECONDS = 0.25

# By their names in a recording: the interface, and the name in it.
_EXPORTS = {
    "open": ("guard", "[static]watch.open"),
    "feed-chunk": ("guard", "[method]watch.feed-chunk"),
    "evaluate-turn": ("turns", "evaluate-turn"),
    "select-experiences": ("experiences", "select-experiences"),
    "handle": ("session", "handle"),
    "plan": ("session", "plan"),
    "next-job": ("jobs", "next-job"),
    "complete-job": ("jobs", "complete-job"),
    "query": ("console", "query"),
    "command": ("console", "command"),
}


class Tables(Protocol):
    """What the component asks of a store. `wit/store.wit` gives the meaning of each call."""

    def get_many(self, keys: list[str]) -> list[bytes | None]: ...
    def scan(self, prefix: str, after: str | None, limit: int) -> list[tuple[str, bytes]]: ...
    def write(self, changes: list[tuple[str, bytes | None]]) -> None: ...


def _scan(tables: Tables, prefix: str, after: str | None, limit: int) -> list[dict[str, Any]]:
    return [{"key": key, "value": value} for key, value in tables.scan(prefix, after, limit)]


def _write(tables: Tables, changes: list[dict[str, Any]]) -> None:
    tables.write([(change["key"], b"" if change["value"] == [] else change["value"]) for change in changes])


_IMPORTS: dict[str, Callable[..., Any]] = {
    "get": lambda tables, key: tables.get_many([key])[0],
    "get-many": lambda tables, keys: tables.get_many(keys),
    "scan": _scan,
    "write": _write,
}


@dataclass
class _Transaction:
    tables: Tables
    fault: BaseException | None = None


# The component calls back on the thread that called it.
_current = threading.local()


def _interface(name: str) -> str:
    return f"pawl:core/{name}@1.0.0"


def _store_callback(ask: Callable[..., Any], lower: Lower) -> Any:
    def callback(_data: Any, _context: Any, _type: Any, arguments: Any, count: int, results: Any, _one: int) -> int:
        transaction = _current.transaction
        try:
            # The transaction is lost with the first fault.
            if not transaction.fault:
                lower({"ok": ask(transaction.tables, *map(lift, arguments[:count]))}, results[0])
                return 0
        except BaseException as error:
            # No exception may cross wasmtime's frames, so it waits until the component has returned.
            transaction.fault = error
        lower({"err": {"failed": "the store failed"}}, results[0])
        return 0

    return ffi.wasmtime_component_func_callback_t(callback)


class _Runtime:
    """The engine and the compiled component, which all instances share."""

    def __init__(self) -> None:
        config = Config()
        config.epoch_interruption = True
        # With these two, every machine computes the same bits.
        config.cranelift_nan_canonicalization = True
        config.wasm_relaxed_simd = False
        self.engine = Engine(config)
        self.component = _cache.compiled(self.engine, resources.files("pawl").joinpath("pawl.wasm").read_bytes())
        self.linker = wit.Linker(self.engine)
        self._callbacks: list[Any] = []
        self._link_store()
        self.exports = {call: self._export(*path) for call, path in _EXPORTS.items()}
        self._ticker: threading.Thread | None = None

    def _functions(self, interface: Any) -> dict[str, Any]:
        return {name: item.ty for name, item in interface.ty.exports(self.engine).items()}

    def _link_store(self) -> None:
        functions = self._functions(self.component.type.imports(self.engine)[_interface("store")])
        no_finalizer = ctypes.CFUNCTYPE(None, ctypes.c_void_p)()
        with self.linker.root() as root, root.add_instance(_interface("store")) as store:
            for name, ask in _IMPORTS.items():
                self._callbacks.append(_store_callback(ask, lowering(functions[name].result, name)))
                add = ffi.wasmtime_component_linker_instance_add_func
                _check(add(store.ptr(), name.encode(), len(name), self._callbacks[-1], None, no_finalizer))

    def _export(self, interface: str, name: str) -> tuple[Any, list[Lower]]:
        """Where a function is, and the converters of its arguments."""
        function = self._functions(self.component.type.exports(self.engine)[_interface(interface)])[name]
        index = self.component.get_export_index(name, self.component.get_export_index(_interface(interface)))
        return index, [lowering(type, parameter) for parameter, type in function.params]

    def keep_time(self) -> None:
        """Starts the thread that deadlines need, and again after a fork, which it does not survive."""
        if not (self._ticker and self._ticker.is_alive()):
            # No thread can start while the interpreter shuts down, and the call then has no deadline.
            with _starting, suppress(RuntimeError):
                if not (self._ticker and self._ticker.is_alive()):
                    self._ticker = threading.Thread(target=self._tick, name="pawl-deadline", daemon=True)
                    self._ticker.start()

    def _tick(self) -> None:
        while True:
            time.sleep(_TICK_SECONDS)
            self.engine.increment_epoch()


_starting = threading.Lock()
_runtime = cache(_Runtime)


def load() -> _Runtime:
    """Compiles the component or reads it from the cache, once for the process."""
    try:
        with _starting:
            return _runtime()
    except (OSError, WasmtimeError) as error:
        raise _trap("cannot be loaded", error) from error


def _check(error: Any) -> None:
    if error:
        raise WasmtimeError._from_ptr(error)


def _trap(what: str, error: Exception) -> PawlError:
    # wasmtime puts the cause last, after a backtrace.
    cause = str(error).strip().rpartition("\n")[2].strip()
    return PawlError("trap", f"the component {what}: {cause}")


class Instance:
    """One instance of the component, for one thread at a time. After a trap it is of no more use."""

    def __init__(self, deadline: float = DEADLINE_SECONDS) -> None:
        # One more, as the first tick may come at once.
        self._ticks = math.ceil(deadline / _TICK_SECONDS) + 1
        self._functions: dict[str, Any] = {}
        self._runtime = load()
        self._store = Store(self._runtime.engine)
        self._store.set_epoch_deadline(self._ticks)
        try:
            self._instance = self._runtime.linker.instantiate(self._store, self._runtime.component)
        except WasmtimeError as error:
            raise _trap("cannot start", error) from error

    def call(self, name: str, *arguments: Any) -> Any:
        """Gives the function's result as a recording holds it."""
        index, lowerings = self._runtime.exports[name]
        if name not in self._functions:
            self._functions[name] = self._instance.get_func(self._store, index)
        self._runtime.keep_time()
        count = len(arguments)
        vals, result = (Val * count)(), Val()
        try:
            for lower, argument, val in zip(lowerings, arguments, vals, strict=True):
                lower(argument, val)
            self._store.set_epoch_deadline(self._ticks)
            function, context = self._functions[name]._func, self._store._context()
            _check(ffi.wasmtime_component_func_call(function, context, vals, count, result, 1))
            return lift(result)
        except WasmtimeError as error:
            is_late = str(error).rstrip().endswith("interrupt")
            raise _trap("ran past its deadline" if is_late else "trapped", error) from error
        finally:
            for val in (*vals, result):
                ffi.wasmtime_component_val_delete(val)

    def call_over(self, tables: Tables, name: str, argument: Any, now: int) -> dict[str, Any]:
        """Makes a call that uses the store. A fault of `tables` is raised in place of the component's report of it."""
        transaction = _current.transaction = _Transaction(tables)
        try:
            outcome: dict[str, Any] = self.call(name, argument, now)
        finally:
            _current.transaction = None
            if transaction.fault:
                raise transaction.fault
        return outcome

    def close(self) -> None:
        self._store.close()


def unwrap(outcome: dict[str, Any]) -> Any:
    """The value of a `result`, or its failure raised."""
    if "err" in outcome:
        raise PawlError(**outcome["err"])
    return outcome["ok"]
