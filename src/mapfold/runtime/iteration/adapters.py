"""`enumerate`, `zip`, `map`, `filter`, `reversed`, `any` and `all`.

CPython's first four go on after an exception has passed through them, which would end a generator. So
they are values with a `__next__`, whose only state is in the iterators that they hold.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from types import GeneratorType
from typing import Any

from mapfold.runtime.containers.comparing import occurs
from mapfold.runtime.containers.indexes import as_int
from mapfold.runtime.containers.sequences import Sequence
from mapfold.runtime.intrinsics import bail
from mapfold.runtime.markers import models, replaces, unchecked


def iterate_each(iterables: tuple[Any, ...]) -> Any:
    if len(iterables) == 0:
        return ()
    return (iter(iterables[0]),) + iterate_each(iterables[1:])  # noqa: RUF005 (a star builds a list)


def advance_each(iterators: tuple[Any, ...]) -> Any:
    if len(iterators) == 0:
        return ()
    return (next(iterators[0]),) + advance_each(iterators[1:])  # noqa: RUF005


@replaces((GeneratorType, "__contains__"))
def iterator_contains(iterator: Any, item: Any, /) -> bool:
    return occurs(item, iterator)


@dataclass(frozen=True, eq=False)
class Adapter:
    def __iter__(self) -> Any:
        return self

    def __contains__(self, item: Any) -> bool:
        return occurs(item, self)


@models(enumerate)
@dataclass(frozen=True, eq=False)
class Enumerate(Adapter):
    source: Iterator[Any]
    numbers: Iterator[int]

    def __next__(self) -> tuple[int, Any]:
        item = next(self.source)
        return next(self.numbers), item


def numbers_from(number: Any, step: Any) -> Iterator[Any]:
    while True:
        yield number
        number += step


@replaces(enumerate)
def enumerate_of(iterable: Any, start: Any = 0) -> Enumerate:
    return Enumerate(iter(iterable), numbers_from(as_int(start), 1))


@models(zip)
@dataclass(frozen=True, eq=False)
class Zip(Adapter):
    sources: tuple[Iterator[Any], ...]
    strict: bool

    def __next__(self) -> Any:
        if len(self.sources) == 0:
            raise StopIteration
        if not self.strict:
            return advance_each(self.sources)
        try:
            first = next(self.sources[0])
        except StopIteration:
            _require_spent(self.sources[1:])
            raise
        try:
            return (first,) + advance_each(self.sources[1:])  # noqa: RUF005
        except StopIteration:
            bail()


def _require_spent(iterators: tuple[Any, ...]) -> None:
    if len(iterators) > 0:
        for _ in iterators[0]:
            bail()
        _require_spent(iterators[1:])


@replaces(zip)
def zip_of(*iterables: Any, strict: Any = False) -> Zip:
    return Zip(iterate_each(iterables), bool(strict))


@models(map)
@dataclass(frozen=True, eq=False)
class Map(Adapter):
    function: Any
    sources: tuple[Iterator[Any], ...]

    def __next__(self) -> Any:
        return self.function(*advance_each(self.sources))


@replaces(map)
def map_of(function: Any, /, *iterables: Any) -> Map:
    if len(iterables) == 0:
        bail()
    return Map(function, iterate_each(iterables))


@models(filter)
@dataclass(frozen=True, eq=False)
class Filter(Adapter):
    function: Any
    source: Iterator[Any]

    def accepts(self, item: Any) -> bool:
        return bool(item if self.function is None else self.function(item))

    def __next__(self) -> Any:
        while True:
            item = next(self.source)
            if self.accepts(item):
                return item


@replaces(filter)
def filter_of(function: Any, iterable: Any, /) -> Filter:
    return Filter(function, iter(iterable))


@replaces(reversed)
def reversed_of(sequence: Any, /) -> Any:
    if isinstance(sequence, str):
        return iter(sequence[::-1])
    if isinstance(sequence, (list, tuple, Sequence)):
        return _backwards(sequence, len(sequence))
    if not hasattr(sequence, "__reversed__"):
        bail("reversed of this type")
    return sequence.__reversed__()


@unchecked
def _backwards(sequence: Any, remaining: int) -> Iterator[Any]:
    while 0 < remaining <= len(sequence):
        remaining -= 1
        yield sequence[remaining]


@replaces(any)
def any_of(iterable: Any, /) -> bool:
    for item in iterable:
        if item:
            return True
    return False


@replaces(all)
def all_of(iterable: Any, /) -> bool:
    for item in iterable:
        if not item:
            return False
    return True
