"""Powers of ten: those that a word or a double holds exactly, and the leading bits of some more."""

import struct

from mapfold.runtime.intrinsics import constant_address, float_from_bits, load_i64
from mapfold.runtime.markers import unchecked

MAX_INT_POWER = 18
MAX_FLOAT_POWER = 22
MAX_LEADING_POWER = 48

MAX_EXACT_INT = 1 << 53
FRACTION_BITS = 52
EXPONENT_BIAS = 1023

_INTS = b"".join(struct.pack("q", 10**exponent) for exponent in range(MAX_INT_POWER + 1))
_FLOATS = b"".join(struct.pack("d", 10**exponent) for exponent in range(MAX_FLOAT_POWER + 1))


def _leading_bits(exponent: int) -> bytes:
    spare = 256
    scaled = (10 ** max(exponent, 0) << spare) // 10 ** max(-exponent, 0)
    dropped = scaled.bit_length() - 64
    return struct.pack("Qq", scaled >> dropped, dropped - spare)


_LEADING = b"".join(map(_leading_bits, range(-MAX_LEADING_POWER, MAX_LEADING_POWER + 1)))


@unchecked
def leading_power_of_ten(exponent: int) -> tuple[int, int]:
    """The power's first 64 bits, rounded down, and the power of two that scales them."""
    row = constant_address(_LEADING) + (exponent + MAX_LEADING_POWER) * 16
    return load_i64(row), load_i64(row + 8)


@unchecked
def int_power_of_ten(exponent: int) -> int:
    return load_i64(constant_address(_INTS) + exponent * 8)


@unchecked
def float_power_of_ten(exponent: int) -> float:
    return float_from_bits(load_i64(constant_address(_FLOATS) + exponent * 8))
