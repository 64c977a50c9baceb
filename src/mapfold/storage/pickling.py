"""Pickling between a driver and its workers, under which every class comes back as itself.

A class that cannot be imported by name (one from `__main__`, a job file or a function's body) is written
as a token: its address in the driver. A forked worker has it at the same address, and a spawned worker
is sent the definitions. Only a class that a worker made for itself travels by value.
"""

import io
import marshal
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from types import CodeType, FunctionType
from typing import Any
from weakref import WeakKeyDictionary, WeakValueDictionary

_classes: WeakValueDictionary[int, type] = WeakValueDictionary()
_tokens: WeakKeyDictionary[type, int] = WeakKeyDictionary()
_in_worker = False

loads = pickle.loads

_OWN_DATA = ("mapfold.storage.", "mapfold.task.")


def dumps(value: object) -> bytes:
    """Pickle data for any process of the same job."""
    try:
        return _dump(_DataPickler, value)
    except _NeedsCode:
        return _dump(_cloud_pickler(with_tokens=True), value)


def dumps_with_code(value: object) -> tuple[bytes, dict[int, bytes]]:
    """Pickle for a spawned worker. Also gives the class definitions that it must `adopt` first."""
    return _dump(_cloud_pickler(with_tokens=False), value), class_definitions()


class CodePickler:
    """Pickles as `dumps_with_code` does, except whatever `reduced` gives a reduction for."""

    def __init__(self, reduced: Callable[[Any], Any]) -> None:
        class Pickler(_cloud_pickler(with_tokens=False)):  # type: ignore[misc]
            def reducer_override(self, value: Any) -> Any:
                own = reduced(value)
                if own is not NotImplemented or _is_own_class(value if type(value) is type else type(value)):
                    return own
                return super().reducer_override(value)

        self._pickler = Pickler

    def dumps(self, value: object) -> bytes:
        return _dump(self._pickler, value)


def class_definitions() -> dict[int, bytes]:
    pickler = _cloud_pickler(with_tokens=False)
    definitions = {}
    for token, kind in list(_classes.items()):
        # It may be left from another job. If this one needs it, loading the token says so.
        with suppress(Exception):
            definitions[token] = _dump(pickler, (kind, kind.__qualname__))
    return definitions


def adopt(definitions: dict[int, bytes]) -> None:
    """In a spawned worker, learn the driver's classes."""
    global _in_worker
    _in_worker = True
    for token, definition in definitions.items():
        if token not in _classes:
            with suppress(Exception):
                # cloudpickle drops the qualified name, which is part of a key's encoding.
                kind, kind.__qualname__ = loads(definition)
                _remember(token, kind)


def inherit() -> None:
    """In a worker that was just forked, note which classes are the driver's."""
    global _in_worker
    if not _in_worker:
        _in_worker = True
        _inherited.update(_all_classes())


_inherited: dict[int, type] = {}


def reference(kind: type) -> str:
    """A name for a class that any process of the same job can look up, or "" if there is none."""
    if kind not in _references:
        if not _is_local(kind):
            _references[kind] = f"{kind.__module__}:{kind.__qualname__}"
        elif token := _token_of(kind):
            _references[kind] = f"{token:x}#{kind.__name__}"
    return _references.get(kind, "")


def referent(name: str) -> type:
    if name not in _referents:
        token, is_local, short_name = name.partition("#")
        _referents[name] = _class_of(int(token, 16), short_name) if is_local else _imported(name)
    return _referents[name]


def _imported(name: str) -> Any:
    import pkgutil

    return pkgutil.resolve_name(name)


_references: WeakKeyDictionary[type, str] = WeakKeyDictionary()
_referents: WeakValueDictionary[str, type] = WeakValueDictionary()


class _NeedsCode(Exception):
    """The value holds a function or a class that only cloudpickle can write."""


def _dump(pickler: type[pickle.Pickler], value: object) -> bytes:
    file = io.BytesIO()
    pickler(file, pickle.HIGHEST_PROTOCOL).dump(value)
    return file.getvalue()


def _remember(token: int, kind: type) -> None:
    _classes[token] = kind
    _tokens[kind] = token


def _token_of(kind: type) -> int | None:
    if kind not in _tokens and (not _in_worker or id(kind) in _inherited):
        _remember(id(kind), kind)
    return _tokens.get(kind)


def _class_of(token: int, name: str) -> type:
    kind = _classes.get(token)
    if kind is None:
        kind = (_inherited if _in_worker else _all_classes()).get(token)
        if kind is None or kind.__name__ != name:
            raise pickle.UnpicklingError(f"the class {name} cannot be sent between processes")
        _remember(token, kind)
    return kind


def _all_classes() -> dict[int, type]:
    found: dict[int, type] = {}
    pending: list[type] = [object]
    while pending:
        kind = pending.pop()
        if id(kind) not in found:
            found[id(kind)] = kind
            pending += type.__subclasses__(kind)
    return found


@cache
def _can_import(module: str) -> bool:
    package = module.partition(".")[0]
    return package != "__main__" and any(finder.find_spec(package, None) for finder in sys.meta_path)


def _has_global_name(definition: type | FunctionType) -> bool:
    found: object = sys.modules.get(definition.__module__)
    for name in definition.__qualname__.split("."):
        found = getattr(found, name, None)
    return found is definition and _can_import(definition.__module__)


def _is_own_class(kind: type) -> bool:
    """A shortcut for most of what a large job's tasks are made of."""
    return kind.__module__.startswith(_OWN_DATA) and "<" not in kind.__qualname__


def _is_local(value: object) -> bool:
    return isinstance(value, (type, FunctionType)) and not _has_global_name(value)


def _as_token(local: object) -> Any:
    if isinstance(local, type) and local.__module__ != "builtins" and (token := _token_of(local)):
        return _class_of, (token, local.__name__)
    return None


class _DataPickler(pickle.Pickler):
    def reducer_override(self, value: object) -> Any:
        if not _is_local(value):
            return NotImplemented
        if reduced := _as_token(value):
            return reduced
        raise _NeedsCode


@cache
def _cloud_pickler(with_tokens: bool) -> type[pickle.Pickler]:
    import cloudpickle

    class CodePickler(cloudpickle.Pickler):  # type: ignore[misc]
        def reducer_override(self, value: Any) -> Any:
            if type(value) is CodeType:
                # cloudpickle may drop the file's name, which tracebacks need.
                with suppress(ValueError):
                    return marshal.loads, (marshal.dumps(value),)
            if _is_local(value):
                reduced = _as_token(value)
                if reduced and with_tokens:
                    return reduced
                module = sys.modules.get(value.__module__)
                if module is not None and module.__name__ != "__main__" and not _can_import(value.__module__):
                    cloudpickle.register_pickle_by_value(module)
            return super().reducer_override(value)

    return CodePickler
