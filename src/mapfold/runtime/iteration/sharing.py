"""Iterators that split one source or join several: `itertools.tee` and `heapq.merge`."""

import heapq
import itertools
from collections.abc import Iterator
from typing import Any

from mapfold.runtime.arguments import STARRED
from mapfold.runtime.containers.comparing import precedes
from mapfold.runtime.intrinsics import bail, is_constant
from mapfold.runtime.iteration.streams import or_bail
from mapfold.runtime.markers import replaces

_MOST_COPIES = 8


@replaces(itertools.tee)
def tee(iterable: Any, n: Any = 2, /) -> Any:
    if not (is_constant(n) and type(n) is int and 0 < n <= _MOST_COPIES):
        bail("itertools.tee with such a count")
    if hasattr(iterable, "__next__"):
        bail("itertools.tee of an iterator")  # which may be a tee itself, and is then copied
    return _copies(iter(iterable), [], n)


def _copies(source: Iterator[Any], seen: list[Any], count: int) -> Any:
    return () if count == 0 else (or_bail(_replay(source, seen)), *_copies(source, seen, count - 1))


def _replay(source: Iterator[Any], seen: list[Any]) -> Iterator[Any]:
    position = 0
    while True:
        if position == len(seen):
            try:
                seen.append(next(source))
            except StopIteration:
                return
        yield seen[position]
        position += 1


@replaces(heapq.merge)
def merge(*iterables: Any, key: Any = None, reverse: Any = False) -> Iterator[Any]:
    if key is not None:
        bail("heapq.merge with a key")
    return _merged(iterables, reverse)


@replaces((heapq.merge, STARRED))
def merge_all(iterables: Any) -> Iterator[Any]:
    return _merged(iterables, False)


def _merged(sources: Any, descending: Any) -> Iterator[Any]:
    """Takes the first of the smallest heads. As in CPython, a head is read when the one before has gone."""
    heads = [(_sequence(source)[0], source, 1) for source in sources if len(_sequence(source))]
    while heads:
        best = 0
        for index in range(1, len(heads)):
            rival, leader = heads[index][0], heads[best][0]
            if precedes(leader, rival) if descending else precedes(rival, leader):
                best = index
        item, source, following = heads[best]
        yield item
        if following < len(source):
            heads[best] = source[following], source, following + 1
        else:
            heads.pop(best)


def _sequence(source: Any) -> Any:
    return source if isinstance(source, (list, tuple)) else bail("heapq.merge of other than lists and tuples")
