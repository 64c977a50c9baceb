"""`sum`, to the last bit of the running CPython's."""

import sys
from typing import Any

from mapfold.runtime.intrinsics import bail, float_bits, select, to_float, unlikely
from mapfold.runtime.markers import replaces

_COMPENSATES_FLOATS = sys.version_info >= (3, 12)
_COMPENSATES_INTS = sys.version_info >= (3, 14)


def add_exactly(left: float, right: float) -> tuple[float, float]:
    """The rounded sum, and what rounding took from it."""
    total = left + right
    left_is_larger = float_bits(left) & sys.maxsize >= float_bits(right) & sys.maxsize
    return total, (select(left_is_larger, left, right) - total) + select(left_is_larger, right, left)


def is_finite(value: float) -> bool:
    return value - value == 0.0


@replaces(sum)
def sum_of(iterable: Any, /, start: Any = 0) -> Any:
    if isinstance(start, (bool, str, bytes)):
        bail()
    if isinstance(start, (int, float)):
        return _sum_numbers(iterable, start)
    for item in iterable:
        start = start + item
    return start


def _sum_numbers(iterable: Any, start: float) -> float:
    """Ints add exactly until the first float, which is added plainly; compensation starts after it."""
    whole, total, error = 0, 0.0, 0.0
    floating = None  # not False: over ints, its type alone then proves that the result is an int
    if isinstance(start, int):
        whole = start
    else:
        total, floating = start, True
    for item in iterable:
        if isinstance(item, float):
            if unlikely(floating is None):
                total, floating = to_float(whole) + item, True
            else:
                total, error = _add(total, error, item, _COMPENSATES_FLOATS)
        elif not isinstance(item, int):
            bail()
        elif floating is None:
            whole += item
        else:
            total, error = _add(total, error, to_float(item + 0), _COMPENSATES_INTS)
    if floating is None:
        return whole
    return total + error if error != 0.0 and is_finite(error) else total


def _add(total: float, error: float, item: float, compensated: bool) -> tuple[float, float]:
    if not compensated:
        return total + item, error
    total, lost = add_exactly(total, item)
    return total, error + lost
