"""`round`, and the exact rounding to decimal places that it shares with formatting."""

from typing import Any

from mapfold.runtime.intrinsics import bail, external, float_bits, to_float, truncate, unlikely
from mapfold.runtime.markers import outlined, replaces, unchecked
from mapfold.runtime.numbers.parsing import parse_float
from mapfold.runtime.numbers.powers import (
    MAX_FLOAT_POWER,
    MAX_INT_POWER,
    float_power_of_ten,
    int_power_of_ten,
)
from mapfold.runtime.numbers.printing import float_text_as
from mapfold.runtime.text.views import require_int

_FIXED = ord("f")
_HALVES_END = 2.0**52  # from here on, doubles cannot hold a half


@replaces(round)
def round_number(number: Any, ndigits: int | None = None) -> Any:
    if isinstance(number, float):
        return truncate(_rint(number)) if ndigits is None else _round_float(number, require_int(ndigits))
    value = require_int(number)
    if ndigits is None or require_int(ndigits) >= 0:
        return value
    return _round_int(value, -ndigits)


@outlined
def _round_int(value: int, zeros: int) -> int:
    if zeros > MAX_INT_POWER:
        bail()
    unit = int_power_of_ten(zeros)
    quotient = value // unit
    return (quotient + (2 * (value % unit) + (quotient & 1) > unit)) * unit


@outlined
def _round_float(value: float, places: int) -> float:
    if not -MAX_FLOAT_POWER <= places <= MAX_FLOAT_POWER:
        bail()
    is_negative = float_bits(value) < 0
    scaled = scale_to_nearest(-value if is_negative else value, places)
    if unlikely(scaled < 0):
        if places < 0:
            bail()
        return parse_float(float_text_as(value, _FIXED, places, 0))
    if places < 0:
        magnitude = to_float(scaled) * float_power_of_ten(-places)
    else:
        magnitude = to_float(scaled) / float_power_of_ten(places)
    return -magnitude if is_negative else magnitude


@unchecked
def scale_to_nearest(magnitude: float, places: int) -> int:
    """The exact `magnitude * 10 ** places`, rounded half to even; -1 if it is too large or NaN.

    Rounding the product cannot carry it across a half, only onto one. Then its error breaks the tie.
    """
    power = float_power_of_ten(-places if places < 0 else places)
    scaled = magnitude / power if places < 0 else magnitude * power
    if not scaled < _HALVES_END:
        return -1
    whole = truncate(scaled)
    fraction = scaled - to_float(whole)
    if unlikely(fraction == 0.5):
        error = fma(-scaled, power, magnitude) if places < 0 else fma(magnitude, power, -scaled)
        return whole + (whole & 1 if error == 0.0 else 1 if error > 0.0 else 0)
    return whole + (fraction > 0.5)


@external("rint", "double", "double")
def _rint(value: float) -> float:
    raise NotImplementedError


@external("fma", "double", "double", "double", "double")
def fma(left: float, right: float, addend: float) -> float:
    raise NotImplementedError
