"""Pieces of a string, and the translation between code point indexes and byte offsets."""

from mapfold.runtime.intrinsics import (
    VECTOR,
    Address,
    bail,
    count_bits,
    drop_lowest_bit,
    known_ascii,
    make_text,
    text_address,
    text_size,
    trailing_zeros,
)
from mapfold.runtime.markers import outlined, unchecked
from mapfold.runtime.text.unicode import code_point_starts, count_code_points, previous_start

# Finding an index in non-ASCII text is a scan, so a loop over indexes is quadratic. Up to this many
# bytes a scan costs about what CPython spends on one turn of such a loop; further ones bail out.
LONGEST_SCAN = 4096
# Counting code points is a scan too, but one that is more often done once than in a loop.
LONGEST_COUNT = 1 << 16


def require_text(value: object) -> None:
    if not isinstance(value, str):
        bail()


def require_int(value: object) -> int:
    """The value as a plain int, for an argument that may also be a bool."""
    if not isinstance(value, int):
        bail()
    return +value


@unchecked
def piece(text: str, start: int, stop: int) -> str:
    """The text between two byte offsets."""
    return make_text(text_address(text) + start, stop - start, known_ascii(text))


def index_at(text: str, offset: int) -> int:
    """The index of the code point at a byte offset."""
    return offset if known_ascii(text) else _count_to(text_address(text), offset)


@outlined
def _count_to(address: Address, offset: int) -> int:
    if offset > LONGEST_COUNT:
        bail()
    return count_code_points(address, offset)


@unchecked
def offset_of(text: str, index: int) -> int:
    """The byte offset of an index, which counts from the end if negative.

    An index before the start gives a negative offset, and one past the end more than the size.
    """
    if known_ascii(text):
        return index + text_size(text) if index < 0 else index
    return _scan_to(text_address(text), text_size(text), index)


def clamped_offset(text: str, index: int | None, default: int) -> int:
    """The byte offset of a slice's bound."""
    if index is None:
        return default
    offset = offset_of(text, require_int(index))
    size = text_size(text)
    return 0 if offset < 0 else size if offset > size else offset


@outlined
@unchecked
def _scan_to(address: Address, size: int, index: int) -> int:
    if index < -size or index > size:
        return -1 if index < 0 else index
    if index < -LONGEST_SCAN or index > LONGEST_SCAN:
        bail()
    if index < 0:
        at = address + size
        while index < 0 and at > address:
            at = previous_start(at)
            index += 1
        return at - address if index == 0 else -1
    offset = 0
    while offset < size:
        starts = code_point_starts(address + offset, size - offset)
        count = count_bits(starts)
        if index < count:
            if starts & (starts + 1) == 0:  # no gaps: the index is the offset
                return offset + index
            while index:
                starts = drop_lowest_bit(starts)
                index -= 1
            return offset + trailing_zeros(starts)
        index -= count
        offset += VECTOR
    return size + index
