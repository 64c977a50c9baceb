"""`math.fsum`, and the means and medians of `statistics`."""

import math
import statistics
from typing import Any

from mapfold.runtime.containers.lists import List
from mapfold.runtime.containers.ranking import sorted_list
from mapfold.runtime.intrinsics import bail, float_bits, float_from_bits, to_float
from mapfold.runtime.iteration.sums import add_exactly, is_finite
from mapfold.runtime.markers import by_case, replaces, unchecked

_SLACK = 2.0**-48  # well above the error of two roundings
EXACT_AS_FLOAT = 1 << 53


class ExactSum:
    """A sum without rounding, as floats that ascend in size and share no bits (Shewchuk's expansions)."""

    def __init__(self) -> None:
        self.parts = List()

    @unchecked
    def add(self, value: float) -> None:
        parts = self.parts
        kept = index = 0
        while index < parts.length:
            value, lost = add_exactly(value, parts.items[index])
            parts.items[kept] = lost
            kept += lost != 0.0
            index += 1
        if not is_finite(value):
            bail()
        parts.length = kept
        if value != 0.0:
            parts.append(value)

    @unchecked
    def rounded(self) -> float:
        parts, index = self.parts.items, self.parts.length
        total = lost = 0.0
        while index > 0 and lost == 0.0:
            index -= 1
            total, lost = add_exactly(total, parts[index])
        # If that was a tie, the parts below decide it.
        if index > 0 and (lost < 0.0) == (parts[index - 1] < 0.0):
            other = total + 2.0 * lost
            if other - total == 2.0 * lost:
                total = other
        if not is_finite(total):
            bail()
        return total


@by_case
def _as_float(value: Any) -> float:
    if isinstance(value, float):
        return value
    if not isinstance(value, int):
        bail()
    return to_float(value + 0)


def _sum_and_count(iterable: Any) -> tuple[float, int]:
    total, count = ExactSum(), 0
    for item in iterable:
        total.add(_as_float(item))
        count += 1
    return total.rounded(), count


@replaces(math.fsum)
def fsum(iterable: Any, /) -> float:
    return _sum_and_count(iterable)[0]


@replaces(statistics.fmean)
def fmean(data: Any) -> float:
    total, count = _sum_and_count(data)
    if count == 0:
        bail()
    return total / count


@replaces(statistics.mean)
def mean(data: Any) -> float:
    """The exact mean, rounded once; an int if it is whole and no item is a float."""
    whole = count = 0
    fractional = ExactSum()
    floating = None  # not False: over ints, its type alone then drops the code for floats
    for item in data:
        if isinstance(item, float):
            fractional.add(item)
            floating = True
        elif isinstance(item, int) and not isinstance(item, bool):
            whole += item
        else:
            bail()
        count += 1
    if count == 0 or not -EXACT_AS_FLOAT < whole < EXACT_AS_FLOAT:
        bail()
    if floating is None:
        return whole // count if whole % count == 0 else whole / count
    fractional.add(to_float(whole))
    return _divide(fractional, count)


def _divide(total: ExactSum, count: int) -> float:
    """The nearest float to `total / count`: an estimate, corrected by its exact remainder."""
    estimate = total.rounded() / count
    if total.parts.length == 0:
        return 0.0
    if count >= 1 << 26 or not 1e-200 < (estimate if estimate > 0.0 else -estimate) < 1e200:
        bail()
    # Each half of the estimate is short enough for its product with the count to be exact.
    high = _upper_half(estimate)
    for half in (high, estimate - high):
        total.add(-half * count)
    remainder = total.rounded()
    correction = remainder / count
    result = estimate + correction * (1.0 - _SLACK)
    if result == estimate + correction * (1.0 + _SLACK):
        return result
    # So near a tie, only an exact correction will do.
    high = _upper_half(correction)
    total.add(-high * count)
    if high != correction or total.parts.length != 0:
        bail()
    return estimate + correction


def _upper_half(value: float) -> float:
    return float_from_bits(float_bits(value) & -1 << 27)


def _sorted_data(data: Any) -> List:
    ordered = sorted_list(data)
    if ordered.length == 0:
        bail()
    return ordered


@replaces(statistics.median)
def median(data: Any) -> Any:
    ordered = _sorted_data(data)
    middle = ordered.length // 2
    if ordered.length % 2 == 1:
        return ordered.items[middle]
    return (ordered.items[middle - 1] + ordered.items[middle]) / 2


@replaces(statistics.median_low)
def median_low(data: Any) -> Any:
    ordered = _sorted_data(data)
    return ordered.items[(ordered.length - 1) // 2]


@replaces(statistics.median_high)
def median_high(data: Any) -> Any:
    ordered = _sorted_data(data)
    return ordered.items[ordered.length // 2]
