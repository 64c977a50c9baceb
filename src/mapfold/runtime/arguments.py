"""Calls whose arguments are spread from a sequence or a mapping."""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from mapfold.runtime import syntax
from mapfold.runtime.intrinsics import bail
from mapfold.runtime.markers import folded, replaces

# `replaces((function, STARRED))` handles `function(*items)`, and gets any receiver and then the items.
STARRED = "*"


@dataclass(frozen=True, eq=False)
class Keywords:
    """The `**` parameter of a runtime function. Its names are constants, and each value keeps its type."""

    names: tuple[str, ...]
    contents: tuple[Any, ...]

    def __getitem__(self, name: str) -> Any:
        return self.contents[_position(self.names, name)]

    def assign_to(self, table: Any, start: int = 0) -> Any:
        if start == len(self.names):
            return table
        table[self.names[start]] = self.contents[start]
        return self.assign_to(table, start + 1)


def keywords_of(given: Any) -> Keywords:
    """A `**` parameter, which is a dict when the runtime is interpreted."""
    return given if isinstance(given, Keywords) else Keywords(tuple(given), tuple(given.values()))


@folded
def _position(names: tuple[str, ...], name: str) -> int:
    return names.index(name)


def call_with_any_count(function: Callable[..., Any], items: Any, least: int, most: int) -> Any:
    """One copy of the call for each count that the function takes."""
    if len(items) == least:
        return function(*syntax.unpack(items, least))
    if least == most:
        bail()
    return call_with_any_count(function, items, least + 1, most)


def values_for(names: tuple[str, ...], mapping: Any) -> tuple[Any, ...]:
    """The values under these names, which must be all of the mapping's."""
    if type(mapping) is not dict or len(mapping) != len(names):
        bail()
    try:
        return _looked_up(names, mapping)
    except KeyError:
        bail()


def _looked_up(names: tuple[str, ...], mapping: Any) -> tuple[Any, ...]:
    return () if len(names) == 0 else (mapping[names[0]], *_looked_up(names[1:], mapping))


@replaces(syntax.merge_keywords)
def merge_keywords(keywords: Any, more: Any) -> None:
    if not isinstance(more, dict):
        bail()
    for name, value in more.items():
        if not isinstance(name, str) or name in keywords:
            bail()
        keywords[name] = value


@replaces((zip, STARRED))
def zip_rows(rows: Any) -> Iterator[Any]:
    if len(rows) and hasattr(rows[0], "__next__"):
        return _turns(rows)
    for row in rows:
        if not isinstance(row, (tuple, list, str)):
            bail("zip(*rows) of rows that are not sequences")
    return _columns(rows)


def _turns(iterators: Any) -> Iterator[Any]:
    for iterator in iterators:
        if not hasattr(iterator, "__next__"):
            bail()
    while True:
        try:
            items = [next(iterator) for iterator in iterators]
        except StopIteration:
            return
        except Exception:
            bail()  # a zip would outlive it
        yield tuple(items)


def _columns(rows: Any) -> Iterator[Any]:
    index = 0
    while len(rows) and all(index < len(row) for row in rows):
        yield tuple(row[index] for row in rows)
        index += 1


@replaces((itertools.chain, STARRED))
def chain_all(iterables: Any) -> Iterator[Any]:
    return itertools.chain.from_iterable(iterables)


@replaces((max, STARRED))
def largest(items: Any) -> Any:
    return max(items) if len(items) > 1 else bail()


@replaces((min, STARRED))
def smallest(items: Any) -> Any:
    return min(items) if len(items) > 1 else bail()
