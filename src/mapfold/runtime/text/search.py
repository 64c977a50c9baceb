"""Comparing and finding bytes. Positions are offsets, and -1 means absent."""

from mapfold.runtime.intrinsics import (
    VECTOR,
    Address,
    bail,
    compare_bytes,
    count_bits,
    drop_lowest_bit,
    is_constant,
    leading_zeros,
    load_i64,
    load_u8,
    low_bits,
    match_byte,
    text_address,
    text_size,
    trailing_zeros,
)
from mapfold.runtime.markers import outlined, unchecked


@unchecked
def same_bytes(left: Address, right: Address, size: int) -> bool:
    if (load_i64(left) ^ load_i64(right)) & low_bits(size * 8):
        return False
    return size <= 8 or compare_bytes(left + 8, right + 8, size - 8) == 0


@unchecked
def find_byte(address: Address, size: int, byte: int) -> int:
    offset = 0
    while offset < size:
        found = match_byte(address + offset, byte) & low_bits(size - offset)
        if found:
            return offset + trailing_zeros(found)
        offset += VECTOR
    return -1


@unchecked
def count_byte(address: Address, size: int, byte: int) -> int:
    count = offset = 0
    while offset < size:
        count += count_bits(match_byte(address + offset, byte) & low_bits(size - offset))
        offset += VECTOR
    return count


@unchecked
def _candidates(address: Address, places: int, needle: Address, needle_size: int) -> int:
    """The first `places` positions of one vector at which the needle's first and last bytes both match."""
    last = needle_size - 1
    firsts = match_byte(address, load_u8(needle))
    return firsts & match_byte(address + last, load_u8(needle + last)) & low_bits(places)


@outlined
@unchecked
def find_bytes(address: Address, size: int, needle: Address, needle_size: int) -> int:
    if needle_size == 0:
        return 0
    places = size - needle_size + 1
    offset = compared = 0
    while offset < places:
        candidates = _candidates(address + offset, places - offset, needle, needle_size)
        while candidates:
            position = offset + trailing_zeros(candidates)
            if same_bytes(address + position, needle, needle_size):
                return position
            compared += needle_size
            if compared > size * VECTOR:  # going quadratic, where CPython has a linear search
                bail()
            candidates = drop_lowest_bit(candidates)
        offset += VECTOR
    return -1


@outlined
@unchecked
def rfind_bytes(address: Address, size: int, needle: Address, needle_size: int) -> int:
    if needle_size == 0:
        return size
    places = size - needle_size + 1
    while places > 0:
        offset = places - VECTOR if places > VECTOR else 0
        candidates = _candidates(address + offset, places - offset, needle, needle_size)
        while candidates:
            bit = 63 - leading_zeros(candidates)
            if same_bytes(address + offset + bit, needle, needle_size):
                return offset + bit
            candidates &= low_bits(bit)
        places = offset
    return -1


def is_constant_byte(text: str) -> bool:
    return is_constant(text) and text_size(text) == 1


def find_text(address: Address, size: int, needle: str) -> int:
    if is_constant_byte(needle):
        return find_byte(address, size, load_u8(text_address(needle)))
    return find_bytes(address, size, text_address(needle), text_size(needle))
