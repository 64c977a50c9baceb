"""Sorting by a user's own comparison, which need not be a total order, or free of effects.

So it makes CPython's comparisons in CPython's order: runs are found, lengthened by binary insertion, and
merged as the Powersort rule says.
"""

import functools
import sys
from dataclasses import dataclass
from types import FunctionType
from typing import Any

from mapfold.runtime.containers.comparing import orders_by_fields
from mapfold.runtime.containers.merging_runs import Sorting
from mapfold.runtime.intrinsics import Array, bail
from mapfold.runtime.markers import by_case, folded, models, outlined, replaces, unchecked

_LONGEST_INSERTION = 64
_RUN_LENGTHS_VARY = sys.version_info >= (3, 15)
_RUNS_TAKE_TIES = sys.version_info >= (3, 13)

_KEY_WRAPPER: Any = type(functools.cmp_to_key(min))


@models(_KEY_WRAPPER)
@dataclass(frozen=True, eq=False)
class ComparisonKey:
    compare: Any
    held: tuple[Any, ...]

    def __call__(self, obj: Any) -> "ComparisonKey":
        return ComparisonKey(self.compare, (obj,))

    def against(self, other: Any) -> Any:
        if not isinstance(other, ComparisonKey) or len(self.held) == 0 or len(other.held) == 0:
            bail()
        return self.compare(self.held[0], other.held[0])

    def __lt__(self, other: Any) -> Any:
        return self.against(other) < 0

    def __gt__(self, other: Any) -> Any:
        return self.against(other) > 0


@replaces(functools.cmp_to_key)
def cmp_to_key(mycmp: Any) -> ComparisonKey:
    return ComparisonKey(mycmp, ())


@by_case
def compares_itself(key: Any) -> bool:
    return _has_own_order(type(key))


@folded
def _has_own_order(cls: Any) -> bool:
    return cls is _KEY_WRAPPER or (isinstance(cls.__lt__, FunctionType) and not orders_by_fields(cls))


@outlined
@unchecked
def sorted_positions(keys: Array[Any], count: int, descending: bool) -> Array[int]:
    """Where each of two or more sorted keys came from."""
    sorting = Sorting(keys, count)
    for index in range(count):
        sorting.order[index] = count - 1 - index if descending else index
    starts: Array[int] = Array(64)  # of the runs that wait, whose powers rise
    powers: Array[int] = Array(64)
    halvings = start = waiting = carried = 0
    while count >> halvings >= _LONGEST_INSERTION:
        halvings += 1
    while start < count:
        stop = _natural_run(sorting, start, count)
        share = carried + count if _RUN_LENGTHS_VARY else count + (1 << halvings) - 1
        carried = share & (1 << halvings) - 1
        while stop < min(start + (share >> halvings), count):
            _insert(sorting, start, stop)
            stop += 1
        if waiting:
            power = _power(starts[waiting - 1] + start, start + stop, count)
            while waiting > 1 and powers[waiting - 2] > power:
                waiting -= 1
                sorting.merge(starts[waiting - 1], starts[waiting], start)
            powers[waiting - 1] = power
        starts[waiting] = start
        waiting, start = waiting + 1, stop
    while waiting > 1:
        waiting -= 1
        if waiting > 1 and starts[waiting - 1] - starts[waiting - 2] < count - starts[waiting]:
            sorting.merge(starts[waiting - 2], starts[waiting - 1], starts[waiting])
            starts[waiting - 1] = starts[waiting]
        else:
            sorting.merge(starts[waiting - 1], starts[waiting], count)
    if descending:
        _reverse(sorting.order, 0, count)
    return sorting.order


@unchecked
def _power(left: int, right: int, count: int) -> int:
    """The first binary place at which two midpoints, given doubled, differ as fractions of `count`."""
    power = 1
    while left >= count or right < count:
        if left >= count:
            left, right = left - count, right - count
        left, right, power = 2 * left, 2 * right, power + 1
    return power


@unchecked
def _insert(sorting: Sorting, low: int, index: int) -> None:
    order = sorting.order
    high, position = index, order[index]
    while low < high:
        middle = (low + high) >> 1
        if sorting.is_less(position, order[middle]):
            high = middle
        else:
            low = middle + 1
    order.move(low + 1, order, low, index - low)
    order[low] = position


@unchecked
def _natural_run(sorting: Sorting, start: int, count: int) -> int:
    """Where the keys stop being in order, once any descent at the start is turned round."""
    order = sorting.order
    stop = _run_end(sorting, start + 1, count, False)
    if stop == count:
        return stop
    if not _RUNS_TAKE_TIES:
        if stop == start + 1:
            stop = _run_end(sorting, stop + 1, count, True)
            _reverse(order, start, stop)
        return stop
    if stop > start + 1 and sorting.is_less(order[start], order[stop - 1]):
        return stop
    _reverse(order, start, stop)
    ties, stop = stop, stop + 1  # the latest equal keys are reversed twice, to keep their order
    while stop < count:
        if sorting.is_less(order[stop], order[stop - 1]):
            _reverse(order, ties, stop)
            ties = stop
        elif sorting.is_less(order[stop - 1], order[stop]):
            break
        stop += 1
    _reverse(order, ties, stop)
    _reverse(order, start, stop)
    return _run_end(sorting, stop, count, False)


@unchecked
def _run_end(sorting: Sorting, index: int, count: int, falls: bool) -> int:
    while index < count and sorting.is_less(sorting.order[index], sorting.order[index - 1]) == falls:
        index += 1
    return index


@outlined
@unchecked
def _reverse(order: Array[int], start: int, stop: int) -> None:
    while start < stop - 1:
        stop -= 1
        order[start], order[stop] = order[stop], order[start]
        start += 1
