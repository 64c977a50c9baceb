"""`functools.reduce` and `operator`'s getters."""

import functools
import operator
from dataclasses import dataclass
from typing import Any

from mapfold.runtime.containers.arguments import OMITTED, Omitted
from mapfold.runtime.intrinsics import bail
from mapfold.runtime.markers import folded, models, replaces


@replaces(functools.reduce)
def reduce(function: Any, iterable: Any, initial: Any = OMITTED, /) -> Any:
    if not isinstance(initial, Omitted):
        for item in iterable:
            initial = function(initial, item)
        return initial
    result = None  # then a tuple of one, as `None` may be an item
    for item in iterable:
        result = (item if result is None else function(result[0], item),)
    if result is None:
        bail()
    return result[0]


@models(operator.itemgetter)
@dataclass(frozen=True, eq=False)
class ItemGetter:
    indexes: tuple[Any, ...]

    def __call__(self, source: Any, /) -> Any:
        return source[self.indexes[0]] if len(self.indexes) == 1 else _items_at(source, self.indexes)


def _items_at(source: Any, indexes: tuple[Any, ...]) -> Any:
    if len(indexes) == 0:
        return ()
    return (source[indexes[0]],) + _items_at(source, indexes[1:])  # noqa: RUF005 (a star builds a list)


@replaces(operator.itemgetter)
def itemgetter(*indexes: Any) -> ItemGetter:
    if len(indexes) == 0:
        bail()
    return ItemGetter(indexes)


@models(operator.attrgetter)
@dataclass(frozen=True, eq=False)
class AttributeGetter:
    paths: tuple[tuple[str, ...], ...]

    def __call__(self, source: Any, /) -> Any:
        return _follow(source, self.paths[0]) if len(self.paths) == 1 else _follow_each(source, self.paths)


def _follow(source: Any, path: tuple[str, ...]) -> Any:
    return source if len(path) == 0 else _follow(getattr(source, path[0]), path[1:])


def _follow_each(source: Any, paths: tuple[tuple[str, ...], ...]) -> Any:
    if len(paths) == 0:
        return ()
    return (_follow(source, paths[0]),) + _follow_each(source, paths[1:])  # noqa: RUF005


@folded
def _split_paths(names: tuple[str, ...]) -> tuple[tuple[str, ...], ...]:
    return tuple(tuple(name.split(".")) for name in names)


@replaces(operator.attrgetter)
def attrgetter(*names: Any) -> AttributeGetter:
    if len(names) == 0:
        bail()
    return AttributeGetter(_split_paths(names))


@models(operator.methodcaller)
@dataclass(frozen=True, eq=False)
class MethodCaller:
    name: str
    arguments: tuple[Any, ...]

    def __call__(self, receiver: Any, /) -> Any:
        return getattr(receiver, self.name)(*self.arguments)


@replaces(operator.methodcaller)
def methodcaller(name: str, /, *arguments: Any) -> MethodCaller:
    return MethodCaller(name, arguments) if isinstance(name, str) else bail()
