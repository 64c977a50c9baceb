"""The variances and standard deviations of `statistics`, which are exact fractions rounded once.

The numerator is kept as an exact sum of floats. An estimate of the result is then moved, a float at a time,
until exact comparisons put the true value between the midpoints on either side of it.
"""

import math
import statistics
from typing import Any

from mapfold.runtime.intrinsics import bail, float_bits, float_from_bits, to_float
from mapfold.runtime.iteration.averages import EXACT_AS_FLOAT, ExactSum
from mapfold.runtime.markers import by_case, outlined, replaces, unchecked

# Within these, no product below overflows or loses a bit.
_SMALLEST, _LARGEST = 1e-50, 1e50
_MOST_ITEMS = 1 << 26

_SPLITTER = 2.0**27 + 1.0


@replaces(statistics.variance)
def variance(data: Any, xbar: Any = None) -> float:
    return _spread(data, xbar, 1, False)


@replaces(statistics.pvariance)
def pvariance(data: Any, mu: Any = None) -> float:
    return _spread(data, mu, 0, False)


@replaces(statistics.stdev)
def stdev(data: Any, xbar: Any = None) -> float:
    return _spread(data, xbar, 1, True)


@replaces(statistics.pstdev)
def pstdev(data: Any, mu: Any = None) -> float:
    return _spread(data, mu, 0, True)


def _spread(data: Any, centre: Any, lost_degrees: int, is_root: bool) -> float:
    total, squares, count = _new_sum(), _new_sum(), 0
    floating = None  # not False: over ints, its type alone then decides
    for item in data:
        term = item if centre is None else (item - centre) * (item - centre)
        if isinstance(term, float):
            floating = True
        value = _exactly(term)
        _add(total, value)
        if centre is None:
            _add_product(squares, value, value)
        count += 1
    if count <= lost_degrees:
        raise statistics.StatisticsError
    if count > _MOST_ITEMS:
        bail()
    divisor = count - lost_degrees
    if centre is None:
        total, divisor = _scaled_deviations(total, squares, to_float(count)), divisor * count
    result, is_exact = _nearest(total, to_float(divisor), is_root)
    if is_root or floating is not None:
        return result
    if result >= EXACT_AS_FLOAT:
        bail()
    return int(result) if is_exact and result == int(result) else result


@by_case
def _exactly(number: Any) -> float:
    if type(number) is int and -EXACT_AS_FLOAT < number < EXACT_AS_FLOAT:
        return to_float(number)
    if type(number) is float and (number == 0.0 or _SMALLEST < abs(number) < _LARGEST):
        return number
    bail()


@outlined
def _new_sum() -> ExactSum:
    """All sums come from one place, so the functions that take them are compiled once."""
    return ExactSum()


@outlined
def _add(total: ExactSum, value: float) -> None:
    total.add(value)


@outlined
def _rounded(total: ExactSum) -> float:
    return total.rounded()


def _halves(value: float) -> tuple[float, float]:
    scaled = _SPLITTER * value
    high = scaled - (scaled - value)
    return high, value - high


@outlined
def _add_product(total: ExactSum, left: float, right: float) -> None:
    """Dekker's product: those of the halves are exact, and so give what rounding took."""
    product = left * right
    (left_high, left_low), (right_high, right_low) = _halves(left), _halves(right)
    lost = left_high * right_high - product + left_high * right_low + left_low * right_high
    _add(total, lost + left_low * right_low)
    _add(total, product)


@outlined
def _add_multiple(total: ExactSum, other: ExactSum, factor: float) -> None:
    for part in other.parts:
        _add_product(total, part, factor)


@outlined
def _scaled_deviations(total: ExactSum, squares: ExactSum, count: float) -> ExactSum:
    """`count` times the sum of the squared deviations from the mean."""
    result = _new_sum()
    _add_multiple(result, squares, count)
    for part in total.parts:
        _add_multiple(result, total, -part)
    return result


@outlined
def _excess(dividend: ExactSum, divisor: float, value: float, nudge: float, is_root: bool) -> float:
    """Has the sign of the true result less `value + nudge`."""
    guess, difference = _new_sum(), _new_sum()
    if is_root:
        _add_product(guess, value, value)
        _add_product(guess, value + value, nudge)
        _add_product(guess, nudge, nudge)
    else:
        _add(guess, value)
        _add(guess, nudge)
    _add_multiple(difference, dividend, 1.0)
    _add_multiple(difference, guess, -divisor)
    return _rounded(difference)


@outlined
@unchecked
def _nearest(dividend: ExactSum, divisor: float, is_root: bool) -> tuple[float, bool]:
    """The float nearest to the quotient or its square root, and whether it is exact."""
    estimate = _rounded(dividend) / divisor
    value = math.sqrt(estimate) if is_root else estimate
    while (excess := _excess(dividend, divisor, value, 0.0, is_root)) != 0.0:
        neighbour = float_from_bits(float_bits(value) + (1 if excess > 0.0 else -1))
        beyond = _excess(dividend, divisor, value, (neighbour - value) / 2.0, is_root)
        if beyond == 0.0:
            return (neighbour if float_bits(value) & 1 else value), False
        if (beyond > 0.0) != (excess > 0.0):
            return value, False
        value = neighbour
    return value, True
