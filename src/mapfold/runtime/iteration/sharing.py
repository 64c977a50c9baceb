"""Iterators that split one source or join several: `itertools.tee` and `heapq.merge`."""

import heapq
import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from mapfold.runtime.arguments import STARRED
from mapfold.runtime.containers.comparing import precedes
from mapfold.runtime.intrinsics import bail, is_constant
from mapfold.runtime.iteration.adapters import Adapter
from mapfold.runtime.markers import models, replaces

_MOST_COPIES = 8


@models(type(itertools.tee(())[0]))
@dataclass(frozen=True, eq=False)
class Tee(Adapter):
    source: Iterator[Any]
    seen: list[Any]
    position: list[int]

    def __next__(self) -> Any:
        position = self.position[0]
        if position == len(self.seen):
            self.seen.append(next(self.source))
        self.position[0] = position + 1
        return self.seen[position]


@replaces(itertools.tee)
def tee(iterable: Any, n: Any = 2, /) -> Any:
    if not (is_constant(n) and type(n) is int and 0 < n <= _MOST_COPIES):
        bail("itertools.tee with such a count")
    if isinstance(iterable, Tee):
        bail("itertools.tee of a tee")  # which Python versions copy differently
    return _copies(iter(iterable), [], n)


def _copies(source: Iterator[Any], seen: list[Any], count: int) -> Any:
    return () if count == 0 else (Tee(source, seen, [0]), *_copies(source, seen, count - 1))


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
