"""Sorting by a user's own comparison, which need not be a total order, or free of effects.

So it makes CPython's comparisons in CPython's order: a first run, then binary insertion. Longer lists,
which CPython goes on to merge, bail out.
"""

import functools
import sys
from dataclasses import dataclass
from types import FunctionType
from typing import Any

from mapfold.runtime.containers.comparing import orders_by_fields
from mapfold.runtime.intrinsics import Array, bail
from mapfold.runtime.markers import by_case, folded, models, outlined, replaces, unchecked

_MERGED_FROM = 64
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
    if count >= _MERGED_FROM:
        bail()
    order: Array[int] = Array(count)
    for index in range(count):
        order[index] = count - 1 - index if descending else index
    for index in range(_first_run(keys, order, count), count):
        low, high, position = 0, index, order[index]
        while low < high:
            middle = (low + high) >> 1
            if _is_less(keys, position, order[middle]):
                high = middle
            else:
                low = middle + 1
        order.move(low + 1, order, low, index - low)
        order[low] = position
    if descending:
        _reverse(order, 0, count)
    return order


@outlined
def _is_less(keys: Array[Any], left: int, right: int) -> bool:
    try:
        return bool(keys[left] < keys[right])
    except Exception:
        bail()  # the list would be left half sorted


@unchecked
def _first_run(keys: Array[Any], order: Array[int], count: int) -> int:
    """How many keys are in order, once any descent at the start is turned round."""
    length = _run_end(keys, order, 1, count, False)
    if not _RUNS_TAKE_TIES:
        if length == 1:
            length = _run_end(keys, order, 2, count, True)
            _reverse(order, 0, length)
        return length
    if length == count or (length > 1 and _is_less(keys, order[0], order[length - 1])):
        return length
    ties = 0  # where the latest equal keys start. They are reversed twice, to keep their order.
    _reverse(order, ties, length)
    ties, length = length, length + 1
    while length < count:
        if _is_less(keys, order[length], order[length - 1]):
            _reverse(order, ties, length)
            ties = length
        elif _is_less(keys, order[length - 1], order[length]):
            break
        length += 1
    _reverse(order, ties, length)
    _reverse(order, 0, length)
    return _run_end(keys, order, length, count, False)


@unchecked
def _run_end(keys: Array[Any], order: Array[int], index: int, count: int, falls: bool) -> int:
    while index < count and _is_less(keys, order[index], order[index - 1]) == falls:
        index += 1
    return index


@unchecked
def _reverse(order: Array[int], start: int, stop: int) -> None:
    while start < stop - 1:
        stop -= 1
        order[start], order[stop] = order[stop], order[start]
        start += 1
