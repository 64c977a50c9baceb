"""The names that a user's function mentions, with those of the user's other code that it can reach.

Even the smallest job asks, so this is a glance and not an analysis. It never runs the user's code.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from types import BuiltinFunctionType, CodeType, FunctionType, MethodType, ModuleType
from typing import Any

from mapfold.errors import is_users

_MOST_OBJECTS = 1000
_MOST_ITEMS = 32
_PLAIN = (str, bytes, int, float, bool, type(None))


def names_mentioned(functions: Iterable[object]) -> set[str]:
    """Also has the real name of each built-in function that they hold, whatever they call it."""
    names: set[str] = set()
    pending = list(functions)
    seen = set(map(id, pending))
    for thing in pending:
        for part in _parts(thing, names):
            if type(part) not in _PLAIN and id(part) not in seen and len(pending) < _MOST_OBJECTS:
                seen.add(id(part))
                pending.append(part)
    return names


def _parts(thing: Any, names: set[str]) -> Iterator[object]:
    kind = type(thing)
    if kind is FunctionType:
        yield from _parts_of_function(thing, names)
    elif kind is BuiltinFunctionType:
        names.add(thing.__name__)
    elif kind is MethodType:
        yield from (thing.__func__, thing.__self__)
    elif kind is partial:
        yield from (thing.func, thing.args, thing.keywords)
    elif issubclass(kind, tuple) or kind in (list, dict):
        if len(thing) <= _MOST_ITEMS:
            yield from thing.values() if isinstance(thing, dict) else thing
    elif issubclass(kind, type):
        yield from thing.__bases__
        members = (m.__func__ if type(m) in (staticmethod, classmethod) else m for m in vars(thing).values())
        yield from (
            each for each in members if type(each) is FunctionType and _is_own(each.__code__.co_filename)
        )
    elif not issubclass(kind, ModuleType):
        yield kind
        with suppress(AttributeError):
            yield object.__getattribute__(thing, "__dict__")


def _parts_of_function(function: FunctionType, names: set[str]) -> Iterator[object]:
    for cell in function.__closure__ or ():
        with suppress(ValueError):
            yield cell.cell_contents
    yield function.__defaults__
    if not _is_own(function.__code__.co_filename):
        return
    own = list(_names_in(function.__code__))
    names.update(own)
    for thing in map(function.__globals__.get, own):
        yield thing
        if type(thing) is ModuleType and _is_own(vars(thing).get("__file__") or "<frozen"):
            yield from map(vars(thing).get, own)


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if type(constant) is CodeType:
            yield from _names_in(constant)


def _is_own(filename: str) -> bool:
    return is_users(filename) and "-packages" not in filename
