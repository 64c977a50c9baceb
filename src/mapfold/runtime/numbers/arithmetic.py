"""The builtins and methods of numbers that are not single machine operations."""

import math
from typing import Any

from mapfold.runtime.intrinsics import (
    bail,
    count_bits,
    external,
    float_bits,
    float_from_bits,
    is_constant,
    leading_zeros,
    to_float,
    truncate,
)
from mapfold.runtime.markers import outlined, replaces
from mapfold.runtime.numbers.conversions import as_float
from mapfold.runtime.numbers.powers import MAX_EXACT_INT
from mapfold.runtime.text.views import require_int

_ALL_BUT_SIGN = (1 << 63) - 1


def is_number(value: object) -> bool:
    return isinstance(value, int) or isinstance(value, float)


def float_magnitude(value: float) -> float:
    return float_from_bits(float_bits(value) & _ALL_BUT_SIGN)


def int_magnitude(value: int) -> int:
    return -value if value < 0 else value


def is_finite(value: float) -> bool:
    return float_magnitude(value) < math.inf


@replaces(abs)
def absolute(value: Any, /) -> Any:
    if isinstance(value, float):
        return float_magnitude(value)
    return int_magnitude(require_int(value)) if isinstance(value, int) else value.__abs__()


@replaces(divmod)
def divide(dividend: Any, divisor: Any, /) -> tuple[Any, Any]:
    if not (is_number(dividend) and is_number(divisor)):
        bail("divmod is compiled only for numbers")
    return dividend // divisor, dividend % divisor


@replaces(pow)
def power(base: Any, exp: Any, mod: int | None = None) -> Any:
    if mod is None:
        return base**exp
    return _modular_power(require_int(base), require_int(exp), require_int(mod))


@replaces(int.__pow__)
def int_power(base: int, exponent: Any, /) -> Any:
    if not isinstance(exponent, int):
        return NotImplemented
    if exponent < 0:
        return _real_power(as_float(base), as_float(exponent))
    if is_constant(exponent) and exponent == 2:
        return base * base
    return _whole_power(require_int(base), require_int(exponent))


@replaces(float.__pow__)
def float_power(base: float, exponent: Any, /) -> Any:
    return _real_power(base, as_float(exponent)) if is_number(exponent) else NotImplemented


@replaces(float.__rpow__)
def reflected_float_power(exponent: float, base: Any, /) -> Any:
    return _real_power(as_float(base), exponent) if is_number(base) else NotImplemented


@outlined
def _whole_power(base: int, exponent: int) -> int:
    result = 1
    while True:
        if exponent & 1:
            result *= base
        exponent >>= 1
        if exponent == 0:
            return result
        base *= base


@outlined
def _modular_power(base: int, exponent: int, modulus: int) -> int:
    if exponent < 0 or modulus == 0:
        bail()
    result = 1 % modulus
    base %= modulus
    while exponent:
        if exponent & 1:
            result = result * base % modulus
        base = base * base % modulus
        exponent >>= 1
    return result


@outlined
def _real_power(base: float, exponent: float) -> float:
    if base == 0.0 and -math.inf < exponent < 0.0:
        raise ZeroDivisionError
    result = c_pow(base, exponent)
    if not is_finite(result):  # an overflow, or a complex number
        bail()
    return result


@replaces(int.bit_length)
def bit_length(value: int, /) -> int:
    return 64 - leading_zeros(int_magnitude(require_int(value)))


@replaces(int.bit_count)
def bit_count(value: int, /) -> int:
    return count_bits(int_magnitude(require_int(value)))


@replaces(float.is_integer)
def is_integer(value: float, /) -> bool:
    if not isinstance(value, float):
        bail()
    if float_magnitude(value) < to_float(MAX_EXACT_INT):
        return to_float(truncate(value)) == value
    return is_finite(value)


@external("pow", "double", "double", "double")
def c_pow(base: float, exponent: float) -> float:
    raise NotImplementedError
