"""The hash table under dicts and sets.

Entries lie in insertion order: `members[i]` is a key, and `tags[i]` 31 bits of its hash, or `_REMOVED`.
`slots` is an index into them with linear probing. A slot is zero, or a tag above a position plus one, so
a lookup reads a key only when it is all but sure to match. The index knows nothing of the keys' types,
which lets all tables share the code that maintains it. Lookups and iteration write nothing.
"""

from collections.abc import Iterator
from typing import Any

from mapfold.runtime.containers.hashing import hash_of, hashable
from mapfold.runtime.intrinsics import (
    Address,
    Array,
    allocate,
    bail,
    copy_bytes,
    fill_bytes,
    load_i32,
    load_i64,
    shift_right,
    store_i64,
    store_u32,
    unlikely,
)
from mapfold.runtime.markers import outlined, unchecked

ABSENT = -1

_REMOVED = -1
_POSITION = (1 << 32) - 1
_FIRST_CAPACITY = 8
_SPARSE_UP_TO = 2048  # a small table can afford four slots an entry, so that a miss seldom probes twice


def tag_of(key: Any) -> int:
    return shift_right(hash_of(key), 33)


@unchecked
def _slot_count(capacity: int) -> int:
    return capacity * (4 if capacity <= _SPARSE_UP_TO else 2)


class Table:
    def __init__(self) -> None:
        self.length = 0
        self.first = 0  # the entries before this one are all removed
        self.used = 0  # entries, removed ones included
        self.capacity = _FIRST_CAPACITY
        self.version = 0  # changes with the set of keys
        self.members: Array[Any] = Array(_FIRST_CAPACITY)
        self.tags = allocate(4 * _FIRST_CAPACITY)
        self.mask = _slot_count(_FIRST_CAPACITY) - 1
        self.slots = allocate(8 * _slot_count(_FIRST_CAPACITY))
        fill_bytes(self.slots, 0, 8 * _slot_count(_FIRST_CAPACITY))

    def grow_values(self) -> None:
        """Give whatever goes with the keys the new `capacity`."""

    def move_value(self, target: int, source: int) -> None:
        """Let whatever goes with a key follow it."""

    def __len__(self) -> int:
        return self.length

    def __bool__(self) -> bool:
        return self.length != 0

    @unchecked
    def probe(self, key: Any, tag: int) -> tuple[int, int]:
        """The key's position or `ABSENT`, and the slot that is or would be its own."""
        slots, mask = self.slots, self.mask
        slot = tag & mask
        while True:
            content = load_i64(slots + 8 * slot)
            if content == 0:
                return ABSENT, slot
            if content >> 32 == tag:
                position = (content & _POSITION) - 1
                if self.members[position] == key:
                    return position, slot
            slot = (slot + 1) & mask

    def find(self, key: Any) -> int:
        key = hashable(key)
        return self.probe(key, tag_of(key))[0]

    def __contains__(self, key: Any) -> bool:
        return self.find(key) != ABSENT

    @unchecked
    def enter(self, key: Any) -> tuple[int, bool]:
        """The key's position, and whether it had to be added."""
        key = hashable(key)
        tag = tag_of(key)
        position, slot = self.probe(key, tag)
        if position != ABSENT:
            return position, False
        position = self.used
        self.members[position] = key
        store_u32(self.tags + 4 * position, tag)
        store_i64(self.slots + 8 * slot, tag << 32 | position + 1)
        self.used = position + 1
        self.length += 1
        self.version += 1
        if unlikely(position + 1 == self.capacity):
            self.grow()
        return position, True

    @outlined
    @unchecked
    def grow(self) -> None:
        """Keep room for one more entry. The newest has no value yet."""
        self.capacity *= 4 if self.capacity < _SPARSE_UP_TO else 2
        members: Array[Any] = Array(self.capacity)
        members.move(0, self.members, 0, self.used)
        self.members = members
        self.grow_values()
        self.tags, self.slots, self.mask = _larger_index(self.tags, self.used, self.capacity)

    @unchecked
    def tag_at(self, position: int) -> int:
        return load_i32(self.tags + 4 * position)

    @outlined
    @unchecked
    def remove_at(self, position: int) -> None:
        """Remove an entry. Other entries may move."""
        _unlink(self.slots, self.mask, self.tag_at(position), position)
        store_u32(self.tags + 4 * position, _REMOVED)
        self.length -= 1
        self.version += 1
        while self.used > self.first and self.tag_at(self.used - 1) == _REMOVED:
            self.used -= 1
        while self.first < self.used and self.tag_at(self.first) == _REMOVED:
            self.first += 1
        if unlikely(self.used > 2 * self.length + _FIRST_CAPACITY):
            self.compact()

    @unchecked
    def compact(self) -> None:
        kept = 0
        for position in self.positions():
            tag = self.tag_at(position)
            store_i64(self.slots + 8 * _slot_of(self.slots, self.mask, tag, position), tag << 32 | kept + 1)
            store_u32(self.tags + 4 * kept, tag)
            self.members[kept] = self.members[position]
            self.move_value(kept, position)
            kept += 1
        self.first, self.used = 0, kept

    def clear(self) -> None:
        for position in self.positions():
            _unlink(self.slots, self.mask, self.tag_at(position), position)
        self.length = self.first = self.used = 0
        self.version += 1

    def positions(self, backwards: bool = False) -> Iterator[int]:
        """The entries' positions. Bails out if keys come or go between now and the end."""
        return self.walk(self.version, backwards)

    @unchecked
    def walk(self, version: int, backwards: bool) -> Iterator[int]:
        position, stop = (self.used - 1, self.first - 1) if backwards else (self.first, self.used)
        while True:
            if self.version != version:
                bail()
            if position == stop:
                return
            if self.tag_at(position) != _REMOVED:
                yield position
            position += -1 if backwards else 1

    def stored(self) -> Iterator[Any]:
        """The keys, in insertion order."""
        return self.members_at(self.positions())

    def members_at(self, positions: Iterator[int]) -> Iterator[Any]:
        for position in positions:
            yield self.members[position]


@outlined
@unchecked
def _larger_index(old_tags: Address, used: int, capacity: int) -> tuple[Address, Address, int]:
    if capacity > 1 << 30:
        bail()
    tags = allocate(4 * capacity)
    copy_bytes(tags, old_tags, 4 * used)
    mask = _slot_count(capacity) - 1
    slots = allocate(8 * (mask + 1))
    fill_bytes(slots, 0, 8 * (mask + 1))
    position = 0
    while position < used:
        tag = load_i32(tags + 4 * position)
        position += 1
        if tag != _REMOVED:
            slot = tag & mask
            while load_i64(slots + 8 * slot) != 0:
                slot = (slot + 1) & mask
            store_i64(slots + 8 * slot, tag << 32 | position)
    return tags, slots, mask


@unchecked
def _slot_of(slots: Address, mask: int, tag: int, position: int) -> int:
    slot = tag & mask
    while load_i64(slots + 8 * slot) & _POSITION != position + 1:
        slot = (slot + 1) & mask
    return slot


@outlined
@unchecked
def _unlink(slots: Address, mask: int, tag: int, position: int) -> None:
    """Empty an entry's slot, and pull back the later ones whose probes passed through it."""
    hole = slot = _slot_of(slots, mask, tag, position)
    while True:
        slot = (slot + 1) & mask
        content = load_i64(slots + 8 * slot)
        if content == 0:
            break
        if (slot - (content >> 32)) & mask >= (slot - hole) & mask:
            store_i64(slots + 8 * hole, content)
            hole = slot
    store_i64(slots + 8 * hole, 0)
