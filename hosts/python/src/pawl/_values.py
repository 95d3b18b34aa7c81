"""Converts between Python's values and those of wasmtime's C API.

The `wasmtime` package has converters, but they take microseconds for each byte of a `list<u8>`, which a turn would
spend holding the store's write lock, and they share scratch state between threads.

Values have the shapes that a recording has: a record is a dict, an enum's case a string, `none` is `None`, and a
result or variant is a dict of one case, such as `{"ok": 1}`.
"""

import ctypes
from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias

from wasmtime import _ffi
from wasmtime import component as wit

from ._errors import PawlError
from ._limits import utf8

ffi: Any = _ffi
Val = ffi.wasmtime_component_val_t

# Fills a `Val`, which then owns what was allocated for it, even if that fails half way.
Lower: TypeAlias = Callable[[Any, Any], None]

_BOOL = ffi.WASMTIME_COMPONENT_BOOL.value
_U8 = ffi.WASMTIME_COMPONENT_U8.value
_U32 = ffi.WASMTIME_COMPONENT_U32.value
_U64 = ffi.WASMTIME_COMPONENT_U64.value
_F64 = ffi.WASMTIME_COMPONENT_F64.value
_STRING = ffi.WASMTIME_COMPONENT_STRING.value
_LIST = ffi.WASMTIME_COMPONENT_LIST.value
_RECORD = ffi.WASMTIME_COMPONENT_RECORD.value
_VARIANT = ffi.WASMTIME_COMPONENT_VARIANT.value
_ENUM = ffi.WASMTIME_COMPONENT_ENUM.value
_OPTION = ffi.WASMTIME_COMPONENT_OPTION.value
_RESULT = ffi.WASMTIME_COMPONENT_RESULT.value
_RESOURCE = ffi.WASMTIME_COMPONENT_RESOURCE.value

# Each byte of a list is a whole `Val`, so all are read or written at once, as a slice with this stride.
_STRIDE = ctypes.sizeof(Val)
_PAYLOAD = Val.of.offset
_ZERO_BYTE = bytes(Val(kind=_U8))


def lift(val: Any) -> Any:
    """Copies a value out. A `list<u8>` becomes `bytes`, unless it is empty: a `Val` does not say its type."""
    kind, of = val.kind, val.of
    if kind == _OPTION:
        return lift(of.option[0]) if of.option else None
    if kind in (_STRING, _ENUM):
        return _text(of.string)
    if kind == _RECORD:
        return {_text(field.name): lift(field.val) for field in of.record.data[: of.record.size]}
    if kind == _LIST:
        items, size = of.list.data, of.list.size
        if size and items[0].kind == _U8:
            return ctypes.string_at(items, size * _STRIDE)[_PAYLOAD::_STRIDE]
        return [lift(item) for item in items[:size]]
    if kind == _RESULT:
        return {"ok" if of.result.is_ok else "err": lift(of.result.val[0]) if of.result.val else None}
    if kind == _RESOURCE:
        return wit.ResourceAny._from_ptr(ffi.wasmtime_component_resource_any_clone(of.resource))
    return getattr(of, {_BOOL: "boolean", _U32: "u32", _U64: "u64", _F64: "f64"}[kind])


def _text(vector: Any) -> str:
    return ctypes.string_at(vector.data, vector.size).decode()


def _set_text(vector: Any, text: str) -> None:
    encoded = utf8(text)
    ffi.wasm_byte_vec_new_uninitialized(vector, len(encoded))
    ctypes.memmove(vector.data, encoded, len(encoded))


def lowering(type: wit.ValType, name: str) -> Lower:
    """Makes the converter for a type. It refuses a wrong value by `name`."""
    match type:
        case wit.String():
            return partial(_string, name)
        case wit.Bool():
            return partial(_bool, name)
        case wit.U32():
            return partial(_number, name, _U32, 32)
        case wit.U64():
            return partial(_number, name, _U64, 64)
        case wit.EnumType():
            return partial(_enum, name, type.names)
        case wit.ListType(element=wit.U8()):
            return _bytes
        case wit.ListType():
            return partial(_list, name, lowering(type.element, f"{name}[]"))
        case wit.RecordType():
            return partial(_record, name, {field: lowering(of, f"{name}.{field}") for field, of in type.fields})
        case wit.OptionType():
            return partial(_option, lowering(type.payload, name))
        case wit.ResultType():
            return partial(_result, _cases([("ok", type.ok), ("err", type.err)]))
        case wit.VariantType():
            return partial(_variant, _cases(type.cases))
        case wit.BorrowType():
            return _borrow
    raise TypeError(f"`{name}` has a type that the contract does not use")


def _cases(cases: list[tuple[str, wit.ValType | None]]) -> dict[str, Lower]:
    return {case: lowering(payload, case) for case, payload in cases if payload}


def _refusal(name: str, wanted: str, value: object) -> PawlError:
    found = value if isinstance(value, int | None) else type(value).__name__
    return PawlError("invalid", f"`{name}` must be {wanted}, not {found}")


def _string(name: str, value: Any, val: Any) -> None:
    if not isinstance(value, str):
        raise _refusal(name, "a string", value)
    _set_text(val.of.string, value)
    val.kind = _STRING


def _bool(name: str, value: Any, val: Any) -> None:
    if not isinstance(value, bool):
        raise _refusal(name, "a bool", value)
    val.kind, val.of.boolean = _BOOL, value


def _number(name: str, kind: int, bits: int, value: Any, val: Any) -> None:
    if type(value) is not int or not 0 <= value < 1 << bits:
        raise _refusal(name, f"an unsigned integer of {bits} bits", value)
    setattr(val.of, f"u{bits}", value)
    val.kind = kind


def _enum(name: str, cases: list[str], value: Any, val: Any) -> None:
    if value not in cases:
        raise PawlError("invalid", f"`{name}` must be one of {', '.join(cases)}, not {value!r:.40}")
    _set_text(val.of.enumeration, value)
    val.kind = _ENUM


def _bytes(value: bytes, val: Any) -> None:
    items = bytearray(_ZERO_BYTE) * len(value)
    items[_PAYLOAD::_STRIDE] = value
    ffi.wasmtime_component_vallist_new_uninit(val.of.list, len(value))
    ctypes.memmove(val.of.list.data, bytes(items), len(items))
    val.kind = _LIST


def _list(name: str, lower: Lower, value: Any, val: Any) -> None:
    if not isinstance(value, list):
        raise _refusal(name, "a list", value)
    ffi.wasmtime_component_vallist_new_uninit(val.of.list, len(value))
    val.kind = _LIST
    for item, into in zip(value, val.of.list.data[: len(value)], strict=True):
        lower(item, into)


def _record(name: str, fields: dict[str, Lower], value: Any, val: Any) -> None:
    if not isinstance(value, dict):
        raise _refusal(name, f"a record of {', '.join(fields)}", value)
    ffi.wasmtime_component_valrecord_new_uninit(val.of.record, len(fields))
    val.kind = _RECORD
    for (field, lower), entry in zip(fields.items(), val.of.record.data[: len(fields)], strict=True):
        _set_text(entry.name, field)
        lower(value.get(field), entry.val)


def _option(lower: Lower, value: Any, val: Any) -> None:
    val.kind, val.of.option = _OPTION, None
    if value is not None:
        val.of.option = ffi.wasmtime_component_val_new(Val())
        lower(value, val.of.option[0])


def _result(cases: dict[str, Lower], value: dict[str, Any], val: Any) -> None:
    [(case, payload)] = value.items()
    val.kind, val.of.result.is_ok, val.of.result.val = _RESULT, case == "ok", None
    if case in cases:
        val.of.result.val = ffi.wasmtime_component_val_new(Val())
        cases[case](payload, val.of.result.val[0])


def _variant(cases: dict[str, Lower], value: dict[str, Any], val: Any) -> None:
    [(case, payload)] = value.items()
    _set_text(val.of.variant.discriminant, case)
    val.kind, val.of.variant.val = _VARIANT, None
    if case in cases:
        val.of.variant.val = ffi.wasmtime_component_val_new(Val())
        cases[case](payload, val.of.variant.val[0])


def _borrow(value: wit.ResourceAny, val: Any) -> None:
    val.of.resource = ffi.wasmtime_component_resource_any_clone(value.ptr())
    val.kind = _RESOURCE
