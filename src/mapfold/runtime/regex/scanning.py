"""What generated matchers call. Positions are byte offsets, and a `table` is a `charsets.bitmap`."""

from collections.abc import Callable, Iterator

from mapfold.runtime.intrinsics import (
    VECTOR,
    Address,
    constant_address,
    drop_lowest_bit,
    leading_zeros,
    load_u8,
    load_u32,
    low_bits,
    match_byte,
    match_range,
    select,
    shift_left,
    trailing_zeros,
    unlikely,
)
from mapfold.runtime.markers import outlined, unchecked
from mapfold.runtime.text.unicode import decode, previous_start, sequence_size

Mask = Callable[[Address], int]


@unchecked
def has(table: Address, code: int) -> bool:
    return load_u8(table + 4 + (code >> 3)) >> (code & 7) & 1 != 0


@unchecked
def is_member(address: Address, table: Address) -> bool:
    """Whether the character that the byte at `address` belongs to is in the table."""
    byte = load_u8(address)
    if unlikely(byte >= 0x80):
        return _is_wide_member(address, table)
    return has(table, byte)


@outlined
@unchecked
def _is_wide_member(address: Address, table: Address) -> bool:
    code, _ = decode(previous_start(address + 1))
    limit = load_u32(table)
    return has(table, select(code < limit, code, limit))


@unchecked
def step(address: Address, at: int) -> int:
    """The position after the character at `at`."""
    byte = load_u8(address + at)
    if unlikely(byte >= 0x80):
        return at + sequence_size(byte)
    return at + 1


@outlined
@unchecked
def step_back(address: Address, at: int, count: int) -> int:
    """The position `count` characters earlier, or -1."""
    while count > 0:
        at -= 1
        if at < 0:
            break
        if load_u8(address + at) & 0xC0 != 0x80:
            count -= 1
    return at


@unchecked
def is_boundary(address: Address, at: int, size: int, word: Address) -> bool:
    before = at > 0 and is_member(address + (at - 1), word)
    return before != (at < size and is_member(address + at, word))


@unchecked
def skip(address: Address, at: int, size: int, stops: Mask) -> int:
    """The first position from `at` on whose byte is one of `stops`, or `size`."""
    while True:
        run = trailing_zeros(stops(address + at))
        at += run
        if at >= size:
            return size
        if run < VECTOR:
            return at


@outlined
@unchecked
def skip_members(address: Address, at: int, size: int, table: Address) -> int:
    """The end of the run of members at `at`, a character at a time."""
    while at < size and is_member(address + at, table):
        at = step(address, at)
    return at


@outlined
@unchecked
def skip_counted(address: Address, at: int, size: int, table: Address, low: int, high: int) -> int:
    """The end of a run of `low` to `high` members, or -1."""
    count = 0
    while count < high and at < size and is_member(address + at, table):
        at = step(address, at)
        count += 1
    return select(count < low, -1, at)


@unchecked
def last_byte(address: Address, floor: int, at: int, byte: int) -> int:
    """The last position of `byte` from `floor` to `at`, or one below `floor`."""
    while at >= floor:
        start = select(at - floor >= VECTOR, at - (VECTOR - 1), floor)
        found = match_byte(address + start, byte) & low_bits(at - start + 1)
        if found:
            return start + 63 - leading_zeros(found)
        at = start - 1
    return at


@outlined
@unchecked
def last_member(address: Address, floor: int, at: int, table: Address) -> int:
    """The last position of a member from `floor` to `at`, or one below `floor`."""
    while at >= floor and (load_u8(address + at) & 0xC0 == 0x80 or not is_member(address + at, table)):
        at -= 1
    return at


@unchecked
def runs(address: Address, at: int, size: int, stops: Mask, table: bytes | None) -> Iterator[tuple[int, int]]:
    """The span of each longest run of members. Only a table can tell non-ASCII characters apart.

    A run that reaches the end of a vector has no end there, and the next vector begins with it.
    """
    base = end_base = at
    starts = ends = 0
    while True:
        while ends == 0:
            if at >= size:
                return
            base = end_base = at
            members = _members(address + at, size - at, stops, table)
            starts = members & ~shift_left(members, 1)
            ends = ~members & shift_left(members, 1)
            at += VECTOR - leading_zeros(~members)
            if unlikely(members == -1):
                while members == -1:
                    at += VECTOR
                    members = _members(address + at, size - at, stops, table)
                at = end_base = at + trailing_zeros(~members)
                ends = 1
        start, end = base + trailing_zeros(starts), end_base + trailing_zeros(ends)
        starts, ends = drop_lowest_bit(starts), drop_lowest_bit(ends)
        yield start, end


@unchecked
def _members(address: Address, size: int, stops: Mask, table: bytes | None) -> int:
    valid = low_bits(size)
    members = ~stops(address) & valid
    if table is not None:
        wide = match_range(address, 0x80, 0xFF) & valid
        if unlikely(wide != 0):
            members |= _wide_members(address, wide, constant_address(table))
    return members


@outlined
@unchecked
def _wide_members(address: Address, wide: int, table: Address) -> int:
    members = 0
    while wide:
        index = trailing_zeros(wide)
        if _is_wide_member(address + index, table):
            members |= shift_left(1, index)
        wide = drop_lowest_bit(wide)
    return members
