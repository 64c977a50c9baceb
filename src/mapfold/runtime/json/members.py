"""Finding, listing and changing the members of an object on a tape."""

from collections.abc import Iterator
from typing import Any

from mapfold.runtime.containers.hashing import hash_of
from mapfold.runtime.intrinsics import (
    Address,
    allocate,
    bail,
    fill_bytes,
    leading_zeros,
    load_address,
    load_i64,
    load_u8,
    low_bits,
    make_text,
    null_address,
    store_address,
    store_i64,
    text_address,
    text_size,
    unlikely,
)
from mapfold.runtime.json import tape
from mapfold.runtime.json.tape import ENTRY_SIZE, KEY_SIZE
from mapfold.runtime.markers import by_case, outlined, unchecked
from mapfold.runtime.text.search import same_bytes
from mapfold.runtime.text.unicode import within

# Finding a key and indexing an array of containers are walks, so loops of them are quadratic.
# Longer walks bail out.
LONGEST_WALK = 1024


@outlined
@unchecked
def _find_text(entry: Address, name: Address, size: int) -> Address:
    """The entry of an object's value for a key, or null."""
    offset, steps = tape.size_of(entry), 0
    while offset:
        key, steps = entry + offset, steps + 1
        if unlikely(steps > LONGEST_WALK):
            bail()
        if load_i64(key + 8) == size and same_bytes(load_address(key), name, size):
            return key + KEY_SIZE
        offset = load_i64(key + 16)
    return null_address()


@by_case
def find(entry: Address, key: Any) -> Address:
    if isinstance(key, str):
        return _find_text(entry, text_address(key), text_size(key))
    if key is not None and not isinstance(key, (int, float)):
        bail()  # it may be unhashable
    return null_address()


def name_of(key: Address) -> str:
    return make_text(load_address(key), load_i64(key + 8), False)


def keys_of(entry: Address) -> Iterator[Address]:
    """Bails out if keys come or go between now and the end."""
    return _walk(entry, load_i64(entry + ENTRY_SIZE))


@unchecked
def _walk(entry: Address, version: int) -> Iterator[Address]:
    at, count = distinct_keys(entry)
    end = at + 8 * count
    while load_i64(entry + ENTRY_SIZE) == version:
        if at == end:
            return
        yield load_address(at)
        at += 8
    bail()


@outlined
@unchecked
def distinct_keys(entry: Address) -> tuple[Address, int]:
    """An array of an object's keys, and its length. A name's last key takes the place of its first."""
    keys, end = parts_of(entry)
    count, index = (end - keys) >> 3, 0
    mask = low_bits(65 - leading_zeros(count))
    slots = allocate(8 * (mask + 1))  # a hash table of places in `keys`
    fill_bytes(slots, 0xFF, 8 * (mask + 1))
    distinct = 0
    while index < count:
        key = load_address(keys + 8 * index)
        slot = hash_of(name_of(key)) & mask
        while True:
            place = load_i64(slots + 8 * slot)
            if place < 0:
                place, distinct = distinct, distinct + 1
                store_i64(slots + 8 * slot, place)
                break
            if name_of(load_address(keys + 8 * place)) == name_of(key):
                break
            slot = slot + 1 & mask
        store_address(keys + 8 * place, key)
        index += 1
    return keys, distinct


@outlined
@unchecked
def place_for(entry: Address, name: str) -> Address:
    """The entry to store a new value in. That of a container stays, for whoever still holds it."""
    found = find(entry, name)
    if found != null_address() and not within(load_u8(found + 8), tape.ARRAY, tape.OBJECT):
        return found
    key = allocate(KEY_SIZE + ENTRY_SIZE)
    store_address(key, text_address(name))
    store_i64(key + 8, text_size(name))
    store_i64(key + 16, tape.size_of(entry))
    store_i64(entry + 8, (key - entry) << 8 | tape.OBJECT)
    _count_change(entry)
    return key + KEY_SIZE


@outlined
@unchecked
def remove(entry: Address, key: Address) -> None:
    """Unlink a key and its duplicates."""
    later, offset = null_address(), tape.size_of(entry)
    while offset:
        current = entry + offset
        offset = load_i64(current + 16)
        if name_of(current) != name_of(key):
            later = current
        elif later == null_address():
            store_i64(entry + 8, offset << 8 | tape.OBJECT)
        else:
            store_i64(later + 16, offset)
    _count_change(entry)


@unchecked
def _count_change(entry: Address) -> None:
    store_i64(entry + ENTRY_SIZE, load_i64(entry + ENTRY_SIZE) + 1)


@outlined
@unchecked
def parts_of(entry: Address) -> tuple[Address, Address]:
    """The bounds of a list of an array's items, or of all an object's keys, repeated ones too."""
    if load_u8(entry + 8) == tape.OBJECT:
        count, offset = 0, tape.size_of(entry)
        while offset:
            count, offset = count + 1, load_i64(entry + (offset + 16))
        at = end = allocate(8 * count) + 8 * count
        offset = tape.size_of(entry)
        while offset:
            at -= 8
            store_address(at, entry + offset)
            offset = load_i64(entry + (offset + 16))
        return at, end
    start = at = allocate(8 * tape.size_of(entry))
    item = entry + ENTRY_SIZE
    while item < load_address(entry):
        store_address(at, item)
        at, item = at + 8, tape.after(item)
    return start, at
