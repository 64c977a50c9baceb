"""The hash that native dicts and sets use. It is the same in every process, and is not CPython's."""

from enum import Enum
from types import FunctionType
from typing import Any

from mapfold.runtime.intrinsics import (
    Address,
    bail,
    float_bits,
    is_fixed_tuple,
    load_i64,
    low_bits,
    multiply_high,
    select,
    text_address,
    text_size,
    truncate,
    unlikely,
    wrap,
)
from mapfold.runtime.markers import by_case, folded, outlined, unchecked

# Arbitrary odd words with well-mixed bits.
_SPREAD = 0x5851F42D4C957F2D
_SEED = 0x2545F4914F6CDD1D


@unchecked
def mix(state: int, word: int) -> int:
    """Fold a word into a hash."""
    both = state ^ word
    return wrap(both * _SPREAD) ^ multiply_high(both, _SPREAD)


@by_case
@unchecked
def hash_of(value: Any) -> int:
    """A word on which equal values agree. Bails out on NaN and on what it cannot hash.

    A model becomes hashable through a method `hash_value()`, whose result need not be well mixed.
    """
    if isinstance(value, str):
        return _hash_text(text_address(value), text_size(value))
    if isinstance(value, int):
        return mix(_SEED, value + 0)
    if isinstance(value, float):
        if value != value:
            bail()
        return mix(_SEED, truncate(value) if is_whole(value) else float_bits(value))
    if value is None:
        return _SEED
    if is_fixed_tuple(value):
        return _hash_unrolled(value, len(value))
    if isinstance(value, tuple):
        return _hash_items(value)
    if has_own_hash(type(value)):
        return mix(_SEED, hash(value))
    return mix(_SEED, hashable(value).hash_value())


@folded
def has_own_hash(cls: type) -> bool:
    """Whether this is a user's class with a `__hash__`, as a frozen dataclass is."""
    return isinstance(cls.__hash__, FunctionType) and not issubclass(cls, Enum)


@by_case
def hashable(value: Any) -> Any:
    """The value, with the variants that cannot be keys gone from its type, so that no code compares them."""
    if value is None or isinstance(value, (str, int, float, tuple)) or hasattr(value, "hash_value"):
        return value
    if has_own_hash(type(value)):
        return value
    if isinstance(value, (list, dict, set)):
        bail()  # CPython raises
    bail("this type as a dict key or set member")


def is_whole(value: float) -> bool:
    """Whether an int of 64 bits equals this float."""
    return -(2.0**63) <= value < 2.0**63 and truncate(value) == value


@outlined
def _hash_items(items: Any) -> int:
    state = _SPREAD
    for item in items:
        state = mix(state, hash_of(item))
    return state


def _hash_unrolled(items: tuple[Any, ...], count: int) -> int:
    if count == 0:
        return _SPREAD
    return mix(_hash_unrolled(items, count - 1), hash_of(items[count - 1]))


@unchecked
def _hash_text(address: Address, size: int) -> int:
    """Up to 16 bytes take no branch that depends on the size."""
    if unlikely(size > 16):
        return _hash_long_text(address, size)
    first = load_i64(address) & low_bits(8 * size)
    second = load_i64(address + 8) & low_bits(select(size > 8, 8 * size - 64, 0))
    return mix(wrap(second * _SEED) + size, first)


@outlined
@unchecked
def _hash_long_text(address: Address, size: int) -> int:
    last = address + (size - 8)
    state = size
    while address < last:
        state = mix(state, load_i64(address))
        address += 8
    return mix(state, load_i64(last))
