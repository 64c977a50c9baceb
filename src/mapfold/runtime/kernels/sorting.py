"""Sorts a table's keys, stably, by radix from the most significant bit.

An item is a prefix (see `prefix_of`) and a slot. Items with one prefix either have one key, or all have more
bytes, and then sorting goes on with the next seven.
"""

from mapfold.runtime.intrinsics import (
    Address,
    allocate,
    copy_bytes,
    fill_bytes,
    leading_zeros,
    load_address,
    load_i64,
    load_u32,
    low_bits,
    prefetch,
    select,
    shift_right,
    store_address,
    store_i64,
    store_u32,
    unsigned_less,
)
from mapfold.runtime.kernels.keys import PREFIX_BYTES, prefix_of
from mapfold.runtime.kernels.state import ITEM
from mapfold.runtime.kernels.table import key_in
from mapfold.runtime.markers import outlined, unchecked

_LOOK_AHEAD = 8 * ITEM
_FEW = 32
_MOST_BITS = 12
_PENDING = 24  # a range's start and end, and how many bytes its keys are known to share


@unchecked
def sort_items(table: Address, items: Address, end: Address, spare: Address) -> None:
    """`spare` has as much room as the items."""
    counts = allocate(4 << _MOST_BITS)
    bottom = allocate(_PENDING * ((end - items) // ITEM // 2 + 1))  # ranges are disjoint, of two or more
    top = _push(bottom, items, end, 0)
    while top > bottom:
        top -= _PENDING
        start, end, depth = load_address(top), load_address(top + 8), load_i64(top + 16)
        differing = _differing_bits(start, end)
        if differing == 0:
            if load_i64(start) & 0xFF > PREFIX_BYTES:
                _load_prefixes(table, start, end, depth + PREFIX_BYTES)
                top = _push(top, start, end, depth + PREFIX_BYTES)
        elif end - start <= _FEW * ITEM:
            top = _sort_few(start, end, top, depth)
        else:
            top = _distribute(start, end, spare, counts, differing, top, depth)


def prefetch_slot(item: Address, end: Address) -> None:
    """An appended slot's key follows it."""
    if item < end:
        prefetch(load_address(item + 8))
        prefetch(load_address(item + 8) + 64)


def _push(top: Address, start: Address, end: Address, depth: int) -> Address:
    if end - start <= ITEM:
        return top
    store_address(top, start)
    store_address(top + 8, end)
    store_i64(top + 16, depth)
    return top + _PENDING


def _differing_bits(item: Address, end: Address) -> int:
    first, differing = load_i64(item), 0
    while item < end:
        differing |= load_i64(item) ^ first
        item += ITEM
    return differing


@outlined
@unchecked
def _load_prefixes(table: Address, item: Address, end: Address, depth: int) -> None:
    while item < end:
        prefetch_slot(item + _LOOK_AHEAD, end)
        address, size, _ = key_in(table, load_address(item + 8))
        store_i64(item, prefix_of(address + depth, size - depth))
        item += ITEM


@outlined
def _sort_few(start: Address, end: Address, top: Address, depth: int) -> Address:
    item = start + ITEM
    while item < end:
        prefix, slot, place = load_i64(item), load_address(item + 8), item
        while place > start and unsigned_less(prefix, load_i64(place - ITEM)):
            copy_bytes(place, place - ITEM, ITEM)
            place -= ITEM
        store_i64(place, prefix)
        store_address(place + 8, slot)
        item += ITEM
    item = start + ITEM
    while start < end:
        if item == end or load_i64(item) != load_i64(start):
            top, start = _push(top, start, item, depth), item
        item += ITEM
    return top


@outlined
@unchecked
def _distribute(
    start: Address, end: Address, spare: Address, counts: Address, differing: int, top: Address, depth: int
) -> Address:
    """Order the items by their highest bits that differ."""
    bits = 64 - leading_zeros((end - start) // ITEM)
    bits = select(bits > _MOST_BITS, _MOST_BITS, bits)
    shift = 64 - leading_zeros(differing) - bits
    shift, mask = select(shift < 0, 0, shift), low_bits(bits)
    fill_bytes(counts, 0, 4 << bits)
    item = start
    while item < end:
        count = counts + 4 * (shift_right(load_i64(item), shift) & mask)
        store_u32(count, load_u32(count) + 1)
        item += ITEM
    count, position = counts, 0
    while count < counts + (4 << bits):
        size = load_u32(count)
        store_u32(count, position)
        top = _push(top, start + ITEM * position, start + ITEM * (position + size), depth)
        position += size
        count += 4
    item = start
    while item < end:
        count = counts + 4 * (shift_right(load_i64(item), shift) & mask)
        position = load_u32(count)
        copy_bytes(spare + ITEM * position, item, ITEM)
        store_u32(count, position + 1)
        item += ITEM
    copy_bytes(start, spare, end - start)
    return top
