"""A stable sort that moves small entries rather than items.

An entry is a key's rank, then its position above an `_INEXACT` bit. The rank is one word whose order never
contradicts the keys'. Many entries are ordered by a radix sort on their ranks, and few by merging, so the
keys themselves are compared only where inexact ranks tie.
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
    fill_bytes,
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
    trailing_zeros,
)
from mapfold.runtime.markers import by_case, outlined, unchecked

_ENTRY = 16
_INEXACT = 1
_SIGN = -1 << 63
_RADIX_FROM = 56
_EXACT_AS_FLOAT = 1 << 53

# Ranks of different kinds say nothing about each other. Each enclosing tuple adds `_NESTED`.
_NUMBER, _TEXT, _OTHER = 0, 1, 2
_NESTED = 4


@by_case
@unchecked
def _rank(key: Any, skipped: int) -> tuple[int, int, bool]:
    """The key's rank, its kind, and whether only equal keys have that rank. Text starts after `skipped`."""
    if isinstance(key, int):
        return _float_rank(to_float(key + 0)), _NUMBER, -_EXACT_AS_FLOAT < key < _EXACT_AS_FLOAT
    if isinstance(key, float):
        if key != key:
            bail()
        return _float_rank(key + 0.0), _NUMBER, True  # adding zero turns -0.0 into 0.0
    if isinstance(key, str):
        size = text_size(key) - skipped
        head = swap_bytes(load_i64(text_address(key) + skipped) & low_bits(8 * size))
        return shift_right(head, 8) << 4 | select(size < 8, size, 8), _TEXT, size < 8
    if isinstance(key, tuple) and len(key) > 0:
        rank, kind, _ = _rank(key[0], skipped)
        return rank, kind + _NESTED, False
    return 0, _OTHER, False


@by_case
def _leading_text(key: Any) -> str:
    if isinstance(key, tuple) and len(key) > 0:
        return _leading_text(key[0])
    return key if isinstance(key, str) else ""


@unchecked
def _shared_prefix(keys: Array[Any], count: int) -> int:
    """How many bytes all keys start with. Dates and URLs would otherwise mostly have one rank."""
    first = _leading_text(keys[0])
    shared = text_size(first)
    while count > 1 and shared > 0:
        count -= 1
        other = _leading_text(keys[count])
        shared = select(text_size(other) < shared, text_size(other), shared)
        offset = 0
        while offset < shared:
            difference = load_i64(text_address(first) + offset) ^ load_i64(text_address(other) + offset)
            offset += trailing_zeros(difference) >> 3
            if difference != 0 and offset < shared:
                shared = offset
    return shared


def _float_rank(value: float) -> int:
    bits = float_bits(value)
    return bits ^ (bits >> 63 & sys.maxsize)


@unchecked
def sorted_position(entries: Address, index: int) -> int:
    """Where the key that sorts to `index` came from."""
    return load_i64(entries + _ENTRY * index + 8) >> 1


@outlined
@unchecked
def sort_entries(keys: Array[Any], count: int, descending: bool) -> Address:
    """Sort two or more keys, for `sorted_position`. Bails out unless they are in a total order."""
    size = _ENTRY * count
    entries, spare = _ranked(keys, count, descending), allocate(size)
    by_radix = count >= _RADIX_FROM
    if by_radix:
        entries, spare = _radix_sort(entries, spare, size)
    start = 0
    while start < size:
        stop, needs_merging = _tie_at(entries, start, size) if by_radix else (size, True)
        if needs_merging:
            _merge_sort(entries + start, spare, stop - start, keys, descending)
        start = stop
    return entries


@unchecked
def _ranked(keys: Array[Any], count: int, descending: bool) -> Address:
    entries = allocate(_ENTRY * count)
    skipped = _shared_prefix(keys, count)
    first_kind, mixed = 0, False
    position = 0
    while position < count:
        rank, kind, is_exact = _rank(keys[position], skipped)
        first_kind = select(position == 0, kind, first_kind)
        mixed = mixed or kind != first_kind
        store_i64(entries + _ENTRY * position, select(descending, ~rank, rank))
        store_i64(entries + _ENTRY * position + 8, position << 1 | select(is_exact, 0, _INEXACT))
        position += 1
    while mixed and position > 0:
        position -= 1
        store_i64(entries + _ENTRY * position, 0)
        store_i64(entries + _ENTRY * position + 8, position << 1 | _INEXACT)
    return entries


@outlined
@unchecked
def _radix_sort(entries: Address, spare: Address, size: int) -> tuple[Address, Address]:
    """One pass for each eight bits in which ranks differ. Returns the sorted block, then the other."""
    varying = offset = 0
    while offset < size:
        varying |= load_i64(entries + offset) ^ load_i64(entries)
        offset += _ENTRY
    places = allocate(8 * 256)
    while varying != 0:
        shift = trailing_zeros(varying)
        varying &= ~low_bits(shift + 8)
        fill_bytes(places, 0, 8 * 256)
        offset = 0
        while offset < size:
            _advance(places + 8 * _digit(entries + offset, shift), _ENTRY)
            offset += _ENTRY
        digit = total = 0
        while digit < 256:
            share = load_i64(places + 8 * digit)
            store_i64(places + 8 * digit, total)
            total += share
            digit += 1
        offset = 0
        while offset < size:
            place = _advance(places + 8 * _digit(entries + offset, shift), _ENTRY)
            copy_bytes(spare + place, entries + offset, _ENTRY)
            offset += _ENTRY
        entries, spare = spare, entries
    return entries, spare


def _digit(entry: Address, shift: int) -> int:
    return shift_right(load_i64(entry) ^ _SIGN, shift) & 0xFF


@unchecked
def _advance(counter: Address, amount: int) -> int:
    before = load_i64(counter)
    store_i64(counter, before + amount)
    return before


@unchecked
def _tie_at(entries: Address, start: int, size: int) -> tuple[int, bool]:
    """Where the entries of one rank end, and whether their keys may differ."""
    rank, flags = load_i64(entries + start), load_i64(entries + start + 8)
    stop = start + _ENTRY
    while stop < size and load_i64(entries + stop) == rank:
        flags |= load_i64(entries + stop + 8)
        stop += _ENTRY
    return stop, flags & _INEXACT != 0 and stop > start + _ENTRY


@unchecked
def _merge_sort(entries: Address, spare: Address, size: int, keys: Array[Any], descending: bool) -> None:
    source, target = entries, spare
    width = _ENTRY
    while width < size:
        start = 0
        while start < size:
            middle = select(start + width < size, start + width, size)
            stop = select(middle + width < size, middle + width, size)
            _merge(target + start, source + start, source + middle, source + stop, keys, descending)
            start = stop
        source, target = target, source
        width *= 2
    if source != entries:
        copy_bytes(entries, source, size)


@unchecked
def _merge(
    target: Address, left: Address, middle: Address, stop: Address, keys: Array[Any], descending: bool
) -> None:
    right = middle
    while left < middle and right < stop:
        left_rank, right_rank = load_i64(left), load_i64(right)
        take_right = right_rank < left_rank
        earlier, later = load_i64(left + 8), load_i64(right + 8)
        if (left_rank == right_rank) & (earlier | later) & _INEXACT:
            low, high = select(descending, earlier, later), select(descending, later, earlier)
            take_right = precedes(keys[low >> 1], keys[high >> 1])
        copy_bytes(target, select(take_right, right, left), _ENTRY)
        target += _ENTRY
        right += select(take_right, _ENTRY, 0)
        left += select(take_right, 0, _ENTRY)
    rest, end = select(left < middle, left, right), select(left < middle, middle, stop)
    while rest < end:
        copy_bytes(target, rest, _ENTRY)
        target += _ENTRY
        rest += _ENTRY
