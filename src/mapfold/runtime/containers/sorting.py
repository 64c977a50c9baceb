"""A stable merge sort that moves small entries rather than items.

An entry is a key's rank and its position. The rank is one word whose order never contradicts the keys',
so most comparisons are of two ints, without a branch, and the keys are read only when ranks tie.
"""

import sys
from typing import Any

from mapfold.runtime.containers.comparing import precedes
from mapfold.runtime.intrinsics import (
    Address,
    Array,
    allocate,
    bail,
    copy_bytes,
    float_bits,
    load_i64,
    low_bits,
    select,
    shift_right,
    store_i64,
    swap_bytes,
    text_address,
    text_size,
    to_float,
)
from mapfold.runtime.markers import by_case, outlined, unchecked

_ENTRY = 16
_EXACT_AS_FLOAT = 1 << 53

# Ranks of different kinds say nothing about each other. Each enclosing tuple adds `_NESTED`.
_NUMBER, _TEXT, _OTHER = 0, 1, 2
_NESTED = 4


@by_case
@unchecked
def _rank(key: Any) -> tuple[int, int, bool]:
    """The key's rank, its kind, and whether only equal keys have that rank."""
    if isinstance(key, int):
        return _float_rank(to_float(key + 0)), _NUMBER, -_EXACT_AS_FLOAT < key < _EXACT_AS_FLOAT
    if isinstance(key, float):
        if key != key:
            bail()
        return _float_rank(key + 0.0), _NUMBER, True  # adding zero turns -0.0 into 0.0
    if isinstance(key, str):
        size = text_size(key)
        head = swap_bytes(load_i64(text_address(key)) & low_bits(8 * size))
        return shift_right(head, 8) << 4 | select(size < 8, size, 8), _TEXT, size < 8
    if isinstance(key, tuple) and len(key) > 0:
        rank, kind, _ = _rank(key[0])
        return rank, kind + _NESTED, False
    return 0, _OTHER, False


def _float_rank(value: float) -> int:
    bits = float_bits(value)
    return bits ^ (bits >> 63 & sys.maxsize)


@unchecked
def sorted_position(entries: Address, index: int) -> int:
    """Where the key that sorts to `index` came from."""
    return load_i64(entries + _ENTRY * index + 8)


@outlined
@unchecked
def sort_entries(keys: Array[Any], count: int, descending: bool) -> Address:
    """Sort two or more keys, for `sorted_position`. Bails out unless they are in a total order."""
    size = _ENTRY * count
    entries, spare = allocate(size), allocate(size)
    first_kind, mixed, exact = 0, False, True
    position = 0
    while position < count:
        rank, kind, is_exact = _rank(keys[position])
        first_kind = select(position == 0, kind, first_kind)
        mixed = mixed or kind != first_kind
        exact = exact and is_exact
        store_i64(entries + _ENTRY * position, select(descending, ~rank, rank))
        store_i64(entries + _ENTRY * position + 8, position)
        position += 1
    if mixed:
        exact = False
        while position > 0:
            position -= 1
            store_i64(entries + _ENTRY * position, 0)

    width = _ENTRY
    while width < size:
        start = 0
        while start < size:
            middle = select(start + width < size, start + width, size)
            stop = select(middle + width < size, middle + width, size)
            _merge(spare + start, entries + start, entries + middle, entries + stop, keys, exact, descending)
            start = stop
        entries, spare = spare, entries
        width *= 2
    return entries


@unchecked
def _merge(
    target: Address,
    left: Address,
    middle: Address,
    stop: Address,
    keys: Array[Any],
    exact: bool,
    descending: bool,
) -> None:
    right = middle
    while left < middle and right < stop:
        left_rank, right_rank = load_i64(left), load_i64(right)
        take_right = right_rank < left_rank
        if not exact and left_rank == right_rank:
            earlier, later = load_i64(left + 8), load_i64(right + 8)
            low, high = select(descending, earlier, later), select(descending, later, earlier)
            take_right = precedes(keys[low], keys[high])
        copy_bytes(target, select(take_right, right, left), _ENTRY)
        target += _ENTRY
        right += select(take_right, _ENTRY, 0)
        left += select(take_right, 0, _ENTRY)
    rest, end = select(left < middle, left, right), select(left < middle, middle, stop)
    while rest < end:
        copy_bytes(target, rest, _ENTRY)
        target += _ENTRY
        rest += _ENTRY
