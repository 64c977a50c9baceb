"""Matches a call's arguments to a function's parameters, without the cost of importing `inspect`."""

from collections.abc import Iterator, Mapping, Sequence
from types import CodeType, FunctionType
from typing import Any, TypeVar

Value = TypeVar("Value")


def split_arguments(args: Sequence[Value], names: Sequence[str]) -> tuple[list[Value], dict[str, Value]]:
    """A CALL's positional and keyword arguments."""
    count = len(args) - len(names)
    return list(args[:count]), dict(zip(names, args[count:], strict=True))


def parameters(code: CodeType) -> tuple[str, ...]:
    """Those that can be given one by one, which leaves out `*args` and `**kwargs`."""
    return code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]


def defaults(function: FunctionType) -> dict[str, Any]:
    positional = function.__code__.co_varnames[: function.__code__.co_argcount]
    pairs = zip(reversed(positional), reversed(function.__defaults__ or ()), strict=False)
    return {**dict(pairs), **(function.__kwdefaults__ or {})}


def match_arguments(code: CodeType, args: Sequence[Value], keywords: Mapping[str, Value]) -> dict[str, Value]:
    """The parameters that these arguments fill. Arguments that fit none are left out."""
    by_name = parameters(code)[code.co_posonlyargcount :]
    named = {name: value for name, value in keywords.items() if name in by_name}
    return named | dict(zip(code.co_varnames[: code.co_argcount], args, strict=False))


def global_value(function: Any, name: str, default: Any) -> Any:
    return function.__globals__.get(name, function.__builtins__.get(name, default))


def captured(function: FunctionType) -> Iterator[tuple[str, Any]]:
    """The free variables that have a value."""
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        try:
            yield name, cell.cell_contents
        except ValueError:
            continue
