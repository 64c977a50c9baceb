"""Looks into live objects without running their code, and tells the user's from the libraries'."""

import os
import sys
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache, partial
from types import FunctionType, GetSetDescriptorType, MemberDescriptorType, MethodType, ModuleType
from typing import Any

from mapfold.compiler.signatures import captured

MISSING: Any = object()
SCALARS = frozenset({type(None), bool, int, float, complex, str, bytes, range})
COLLECTIONS = (list, tuple, set, frozenset, deque)

_MAPFOLD = os.path.dirname(os.path.dirname(os.path.dirname(__file__)))
_LIBRARY_PREFIXES = (os.path.dirname(os.__file__) + os.sep, _MAPFOLD + os.sep, "<frozen ")
_EXEMPT_MODULES = frozenset({"logging", "_io", "io", "tempfile", "codecs", "_csv", "_thread", "threading"})


def is_a(thing: object, classes: type | tuple[type, ...]) -> bool:
    """`isinstance`, without asking a proxy for its `__class__`."""
    return issubclass(type(thing), classes)


@cache
def _is_user_file(filename: str) -> bool:
    is_installed = "site-packages" in filename or "dist-packages" in filename
    return not is_installed and not filename.startswith(_LIBRARY_PREFIXES)


def is_users(thing: Any) -> bool:
    """Whether the user wrote this function, module or class, or this object's class."""
    if type(thing) is FunctionType:
        return _is_user_file(thing.__code__.co_filename)
    if is_a(thing, ModuleType):
        name, members = None, attributes(thing)
    else:
        name = (thing if is_a(thing, type) else type(thing)).__module__
        members = attributes(sys.modules.get(name))
    if isinstance(filename := members.get("__file__"), str):
        return _is_user_file(filename)
    return str(name or members.get("__name__")).partition(".")[0] not in sys.stdlib_module_names - {
        "__main__"
    }


def is_exempt(thing: object) -> bool:
    """Loggers, files, locks and the generator behind `random.random` are not a job's state."""
    if (
        thing is getattr(sys.modules.get("random"), "_inst", MISSING)
        or type(thing).__name__ == "SystemRandom"
    ):
        return True
    return any(str(base.__module__).partition(".")[0] in _EXEMPT_MODULES for base in type(thing).__mro__)


def is_random_generator(thing: object) -> bool:
    return any(base.__module__ == "_random" for base in type(thing).__mro__)


def class_member(cls: type, name: str) -> Any:
    return next((vars(base)[name] for base in cls.__mro__ if name in vars(base)), MISSING)


def attributes(thing: Any) -> dict[str, Any]:
    """What is in an object's `__dict__` and slots. The caller must not change it."""
    cls, found = type(thing), {}
    if type(class_member(cls, "__dict__")) in (GetSetDescriptorType, MemberDescriptorType):
        found = object.__getattribute__(thing, "__dict__")
    for base in cls.__mro__:
        if vars(base).get("__slots__"):
            found = dict(found)
            for name, member in vars(base).items():
                if type(member) is MemberDescriptorType:
                    with suppress(AttributeError):
                        found[name] = member.__get__(thing)
    return found


def contents(container: Any) -> Iterable[Any]:
    """A dict's values, or another built-in collection's items."""
    if is_a(container, dict):
        return dict.values(container)
    return next((base.__iter__(container) for base in COLLECTIONS if is_a(container, base)), ())


def wrapped_callables(wrapper: Any, depth: int = 3) -> Iterator[Any]:
    """The user's callables that a library's decorator or adapter holds."""
    held = list(attributes(wrapper).values())
    if type(wrapper) is FunctionType:
        held += [value for _, value in captured(wrapper)]
    elif type(wrapper) is MethodType:
        held = [wrapper.__self__]
    elif is_a(wrapper, (tuple, list)):
        held += wrapper[:32]
    for each in held:
        if is_a(each, (type, ModuleType)) or not (callable(each) or is_a(each, (tuple, list))):
            continue
        if callable(each) and (type(each) is partial or is_users(getattr(each, "__func__", each))):
            yield each
        elif depth:
            yield from wrapped_callables(each, depth - 1)
