"""CPython's own hashes, which decide the order of a set.

String hashes come from the interpreter, and so follow this process's hash seed.
"""

import sys
from typing import Any

from mapfold.runtime.containers.hashing import has_own_hash
from mapfold.runtime.intrinsics import (
    Address,
    allocate,
    bail,
    external,
    float_bits,
    known_ascii,
    load_u8,
    shift_left,
    shift_right,
    store_u32,
    text_address,
    text_size,
    wrap,
)
from mapfold.runtime.markers import by_case, outlined, replaces, unchecked
from mapfold.runtime.text.unicode import decode
from mapfold.runtime.text.views import require_int

_MODULUS_BITS = 61
_MODULUS = (1 << _MODULUS_BITS) - 1
_INFINITY_HASH = sys.hash_info.inf
_NONE_HASH = hash(None) if sys.version_info >= (3, 12) else None  # before that, it follows an address

# The xxHash primes that tuples use.
_PRIME_1 = wrap(11400714785074694791)
_PRIME_2 = wrap(14029467366897019727)
_PRIME_5 = 2870177450012600261


@external("Py_HashBuffer" if sys.version_info >= (3, 14) else "_Py_HashBytes", "i64", "ptr", "i64")
def _hash_bytes(address: Address, size: int) -> int:
    raise NotImplementedError


@replaces(hash)
@by_case
def python_hash(value: Any, /) -> int:
    """`hash(value)`."""
    if isinstance(value, str):
        address, size = text_address(value), text_size(value)
        return _hash_bytes(address, size) if known_ascii(value) else _hash_code_points(address, size)
    if isinstance(value, int):
        return _signed(-value % _MODULUS, True) if value < 0 else value % _MODULUS
    if isinstance(value, float):
        return _hash_float(value)
    if isinstance(value, tuple):
        return _hash_tuple(value)
    if value is None and _NONE_HASH is not None:
        return _NONE_HASH
    if has_own_hash(type(value)):
        own = value.__hash__()
        return -2 if own == -1 else require_int(own)
    bail("the hash, or the order in a set, of a value other than a number, a string or a tuple of them")


def _signed(magnitude: int, negative: bool) -> int:
    if not negative:
        return magnitude
    return -2 if magnitude == 1 else -magnitude


@outlined
@unchecked
def _hash_float(value: float) -> int:
    """The value modulo a Mersenne prime, where multiplying by a power of two is a rotation."""
    bits = float_bits(value)
    exponent, mantissa = bits >> 52 & 0x7FF, bits & (1 << 52) - 1
    if exponent == 0x7FF:
        return _signed(_INFINITY_HASH, bits < 0)
    if exponent == 0:
        exponent = 1
    else:
        mantissa |= 1 << 52
    turn = (exponent - 1075) % _MODULUS_BITS
    return _signed(shift_left(mantissa, turn) & _MODULUS | mantissa >> _MODULUS_BITS - turn, bits < 0)


@outlined
@unchecked
def _hash_tuple(items: tuple[Any, ...]) -> int:
    state = _PRIME_5
    for item in items:
        state = wrap(state + python_hash(item) * _PRIME_2)
        state = wrap((shift_left(state, 31) | shift_right(state, 33)) * _PRIME_1)
    state = wrap(state + (len(items) ^ _PRIME_5 ^ 3527539))
    return 1546275796 if state == -1 else state


@outlined
@unchecked
def _hash_code_points(address: Address, size: int) -> int:
    """CPython hashes a string's code points, stored in the narrowest of 1, 2 and 4 bytes that fits all."""
    highest = offset = 0
    while offset < size:
        if load_u8(address + offset) > highest:
            highest = load_u8(address + offset)
        offset += 1
    width = 1 if highest < 0xC4 else 2 if highest < 0xF0 else 4  # the highest byte is a leading one
    points = allocate(width * size + 4)
    filled = offset = 0
    while offset < size:
        point, length = decode(address + offset)
        store_u32(points + filled, point)
        filled += width
        offset += length
    return _hash_bytes(points, filled)
