"""Python functions as the compiler calls them, and the binding of their arguments."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from types import CodeType, FunctionType
from typing import Any

from mapfold.compiler.lowering.types import Dead, Unsupported, Value, record
from mapfold.compiler.origins import home_of

Keywords = Mapping[str, Value]


@dataclass(frozen=True)
class Callee:
    """Code, with where its globals are. As the class of a `Record`, it is a closure made by compiled code."""

    code: CodeType = field(compare=False)
    namespace: dict[str, Any] = field(compare=False)
    identity: tuple[int, int]
    is_runtime: bool
    is_users: bool
    is_unchecked: bool

    @staticmethod
    def of(function: FunctionType) -> Callee:
        code, namespace = function.__code__, function.__globals__
        home = home_of(function) or ""
        is_runtime = home.startswith("mapfold.runtime")
        is_unchecked = is_runtime and hasattr(function, "is_unchecked")
        return Callee(code, namespace, (id(code), id(namespace)), is_runtime, not home, is_unchecked)

    def nested(self, code: CodeType) -> Callee:
        identity = (id(code), id(self.namespace))
        return Callee(code, self.namespace, identity, self.is_runtime, self.is_users, self.is_unchecked)

    @property
    def is_generator(self) -> bool:
        return bool(self.code.co_flags & inspect.CO_GENERATOR)


def bind(
    callee: Callee,
    positional: Sequence[Value],
    keywords: Keywords,
    default: Callable[[int | str], Value | None],
    gather: Callable[[Keywords], Value],
) -> dict[str, Value]:
    """Parameters to values. `default` takes a keyword-only name, or a position counted from the end."""
    code = callee.code
    count, total = code.co_argcount, code.co_argcount + code.co_kwonlyargcount
    names = code.co_varnames
    bound = dict(zip(names[:count], positional, strict=False))
    misfit = Unsupported(f"{code.co_name}() with these arguments") if callee.is_runtime else Dead()
    if code.co_flags & inspect.CO_VARARGS:
        bound[names[total]] = record(tuple, positional[count:])
    elif len(positional) > count:
        raise misfit
    surplus = {
        name: value for name, value in keywords.items() if name not in names[code.co_posonlyargcount : total]
    }
    for name in sorted(keywords.keys() - surplus.keys()):
        if name in bound:
            raise misfit
        bound[name] = keywords[name]
    if code.co_flags & inspect.CO_VARKEYWORDS:
        bound[names[total + bool(code.co_flags & inspect.CO_VARARGS)]] = gather(surplus)
    elif surplus:
        raise misfit
    for position, name in enumerate(names[:total]):
        if name not in bound:
            found = default(position - count if position < count else name)
            if found is None:
                raise misfit
            bound[name] = found
    return bound
