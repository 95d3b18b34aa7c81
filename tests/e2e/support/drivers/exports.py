"""Describes the installed wheel's exports that the arguments name, as a release's `python-exports.json` does."""

import dataclasses
import inspect
import json
import sys
import typing

import pawl

PROTOCOLS = ("__enter__", "__exit__")


def describe_parameter(parameter):
    description = {"name": parameter.name, "kind": parameter.kind.name.lower()}
    if parameter.default is not parameter.empty:
        description["default"] = repr(parameter.default)
    return description


def describe_function(function):
    parameters = inspect.signature(function).parameters.values()
    return {"kind": "function", "parameters": [describe_parameter(parameter) for parameter in parameters]}


def describe_class(cls):
    fields = [field.name for field in dataclasses.fields(cls)] if dataclasses.is_dataclass(cls) else []
    members = {}
    for owner in reversed(cls.__mro__):
        if owner.__module__ == "builtins":
            continue
        fields += [name for name in inspect.get_annotations(owner) if name not in fields]
        for name in vars(owner):
            if name not in fields and (name in PROTOCOLS or not name.startswith("_")):
                members[name] = describe(getattr(cls, name))
    return {
        "kind": "class",
        "bases": [base.__name__ for base in cls.__mro__[1:]],
        "parameters": describe_function(cls)["parameters"],
        "fields": [name for name in fields if not name.startswith("_")],
        "members": members,
    }


def describe(value):
    if typing.get_origin(value) is typing.Literal:
        return {"kind": "literal", "values": list(typing.get_args(value))}
    if inspect.isclass(value):
        return describe_class(value)
    if inspect.isroutine(value):
        return describe_function(value)
    return {"kind": "value"}


exports = {name: describe(getattr(pawl, name)) for name in sys.argv[1:] if hasattr(pawl, name)}
print(json.dumps({"all": pawl.__all__, "exports": exports}, indent=2))
