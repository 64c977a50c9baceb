"""`itertools.product`, `combinations` and `permutations`. A constant size gives fixed tuples."""

import itertools
from collections.abc import Iterator
from typing import Any

from mapfold.runtime.containers.indexes import as_int
from mapfold.runtime.containers.lists import UNROLLED, List, list_of
from mapfold.runtime.containers.tuples import Tuple
from mapfold.runtime.intrinsics import Array, bail, is_constant, poll
from mapfold.runtime.markers import replaces, unchecked


@replaces(itertools.product)
def product(*iterables: Any, repeat: Any = 1) -> Iterator[Any]:
    if not is_constant(repeat) or not 1 <= as_int(repeat) <= UNROLLED:
        bail("itertools.product with this `repeat`")
    return _product(_pools(iterables) * repeat)


def _pools(iterables: tuple[Any, ...]) -> Any:
    if len(iterables) == 0:
        return ()
    return (list_of(iterables[0]),) + _pools(iterables[1:])  # noqa: RUF005 (a star builds a list)


def _product(pools: tuple[List, ...]) -> Iterator[Any]:
    if len(pools) == 0:
        yield ()
        return
    for head in _product(pools[:-1]):
        poll()
        for item in pools[-1]:
            yield head + (item,)  # noqa: RUF005


@replaces(itertools.combinations)
def combinations(iterable: Any, r: Any) -> Iterator[Any]:
    return _combinations(list_of(iterable), _size(r), 1)


@replaces(itertools.combinations_with_replacement)
def combinations_with_replacement(iterable: Any, r: Any) -> Iterator[Any]:
    return _combinations(list_of(iterable), _size(r), 0)


@replaces(itertools.permutations)
def permutations(iterable: Any, r: Any = None) -> Iterator[Any]:
    pool = list_of(iterable)
    return _permutations(pool, pool.length if r is None else _size(r))


def _size(r: Any) -> int:
    if not 0 <= as_int(r) < 1 << 20:
        bail()
    return as_int(r)


def _pick(pool: List, chosen: Array[int], size: int) -> Any:
    if is_constant(size) and size <= UNROLLED:
        if size == 0:
            return ()
        return _pick(pool, chosen, size - 1) + (pool.items[chosen[size - 1]],)  # noqa: RUF005
    picked = Tuple(size)
    while picked.length < size:
        picked.put(pool.items[chosen[picked.length]])
    return picked


@unchecked
def _combinations(pool: List, size: int, gap: int) -> Iterator[Any]:
    """Positions that each exceed the one before by at least `gap`, in lexicographic order."""
    if size > 0 and (size - 1) * gap >= pool.length:
        return
    chosen: Array[int] = Array(size)
    place = position = 0
    while True:
        while place < size:
            chosen[place] = position
            position += gap
            place += 1
        yield _pick(pool, chosen, size)
        poll()
        place = size - 1
        while place >= 0 and chosen[place] + (size - 1 - place) * gap == pool.length - 1:
            place -= 1
        if place < 0:
            return
        position = chosen[place] + 1


@unchecked
def _permutations(pool: List, size: int) -> Iterator[Any]:
    """Steps through the arrangements of all positions, skipping those that differ only after `size`."""
    if size > pool.length:
        return
    order = list_of(range(pool.length))
    chosen, last = order.items, pool.length - 1
    while True:
        yield _pick(pool, chosen, size)
        poll()
        order.reverse_from(size)
        place = last - 1
        while place >= 0 and chosen[place] > chosen[place + 1]:
            place -= 1
        if place < 0:
            return
        successor = last
        while chosen[successor] < chosen[place]:
            successor -= 1
        chosen[place], chosen[successor] = chosen[successor], chosen[place]
        order.reverse_from(place + 1)
