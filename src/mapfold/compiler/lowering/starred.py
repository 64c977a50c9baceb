"""Calls with `*` and `**`, which become calls with a known number of arguments."""

import inspect
from types import CodeType, FunctionType, MethodType
from typing import Any, NamedTuple

from mapfold.compiler.lowering import attributes, calls, lazy
from mapfold.compiler.lowering.callees import Callee
from mapfold.compiler.lowering.emitter import Emitter
from mapfold.compiler.lowering.types import (
    Const,
    Record,
    Unsupported,
    Value,
    constant,
    fields_of,
    is_tuple,
    is_tuple_class,
)
from mapfold.runtime import arguments
from mapfold.runtime.markers import REPLACEMENTS

# A function that takes any number is compiled for up to this many.
_MOST_SPREAD = 6


class _Parameters(NamedTuple):
    names: tuple[str, ...]  # that may be given by position
    required: int
    is_open: bool = False


def call(e: Emitter, function: Value, spread: Value, mapping: Value | None = None) -> Value:
    def call_case(cases: Any) -> Value:
        callee, items = cases[0], lazy.settle(e, cases[1])
        if mapping is not None:
            return _call_with_mapping(e, callee, items, mapping)
        if is_tuple(items.type):
            return calls.call(e, callee, fields_of(items))
        return _call_with_sequence(e, callee, calls.apply(e, tuple, items))

    return e.by_cases([function, spread], call_case)


def _unbound(function: Value) -> tuple[Value, list[Value]]:
    if isinstance(function.type, Record) and function.type.cls is MethodType:
        inner, receiver = fields_of(function)
        return inner, [receiver]
    return function, []


def _call_with_sequence(e: Emitter, function: Value, items: Value) -> Value:
    inner, receivers = _unbound(function)
    if isinstance(inner.type, Const) and (
        whole := calls.registered(REPLACEMENTS, (inner.type.value, arguments.STARRED))
    ):
        return calls.apply(e, whole, *receivers, items)
    names, required, is_open = _parameters(function)
    most = max(len(names), _MOST_SPREAD) if is_open else len(names)
    return calls.apply(e, arguments.call_with_any_count, function, items, constant(required), constant(most))


def _call_with_mapping(e: Emitter, function: Value, items: Value, mapping: Value) -> Value:
    inner, receivers = _unbound(function)
    if not is_tuple(items.type):
        raise Unsupported("both `*` and `**` in a call")
    positional = fields_of(items)
    if inner.type == Const(str.format) and not positional:
        return calls.call(e, attributes.get(e, receivers[0], "format_map"), [mapping])
    if inner.type == Const(dict):
        merged = calls.apply(e, dict, *positional)
        calls.call(e, attributes.get(e, merged, "update"), [mapping])
        return merged
    names = _parameters(function).names[len(positional) :]
    values = fields_of(calls.apply(e, arguments.values_for, constant(names), mapping))
    return calls.call(e, function, positional, dict(zip(names, values, strict=True)))


def _parameters(function: Value) -> _Parameters:
    function, receivers = _unbound(function)
    of, skipped = function.type, len(receivers)
    if isinstance(of, Record) and isinstance(of.cls, Callee):
        return _of_code(of.cls.code, len(fields_of(fields_of(function)[0])), skipped)
    thing: Any = of.value if isinstance(of, Const) else None
    if replacement := calls.registered(REPLACEMENTS, thing):
        thing = replacement
    elif isinstance(thing, type):
        thing, skipped = thing.__new__ if is_tuple_class(thing) else thing.__init__, 1  # type: ignore[misc]
    if not isinstance(thing, FunctionType):
        raise Unsupported(f"`*` or `**` in a call to {calls.name_of(thing)}")
    return _of_code(thing.__code__, len(thing.__defaults__ or ()), skipped)


def _of_code(code: CodeType, defaults: int, skipped: int) -> _Parameters:
    names = code.co_varnames[skipped : code.co_argcount]
    return _Parameters(names, max(0, len(names) - defaults), bool(code.co_flags & inspect.CO_VARARGS))
