"""The powers of ten that a word or a double holds exactly."""

import struct

from mapfold.runtime.intrinsics import constant_address, float_from_bits, load_i64
from mapfold.runtime.markers import unchecked

MAX_INT_POWER = 18
MAX_FLOAT_POWER = 22
MAX_EXACT_INT = 1 << 53

_INTS = b"".join(struct.pack("q", 10**exponent) for exponent in range(MAX_INT_POWER + 1))
_FLOATS = b"".join(struct.pack("d", 10**exponent) for exponent in range(MAX_FLOAT_POWER + 1))


@unchecked
def int_power_of_ten(exponent: int) -> int:
    return load_i64(constant_address(_INTS) + exponent * 8)


@unchecked
def float_power_of_ten(exponent: int) -> float:
    return float_from_bits(load_i64(constant_address(_FLOATS) + exponent * 8))
