"""A program's key in the shuffle, whose byte order is the order that a `plan.programs.Arrangement` asks for.

    partition (0, 1 or 4 bytes) | each order part, encoded | the key | its size, if there are order parts

Hashes, fields and numbers are as in Hadoop's partitioners and its `KeyFieldBasedComparator`.
"""

from mapfold.runtime.intrinsics import (
    VECTOR,
    Address,
    allocate,
    constant_address,
    load_u8,
    load_u32,
    select,
    shift_right,
    store_u8,
    store_u32,
    swap_bytes,
)
from mapfold.runtime.markers import folded, outlined, unchecked
from mapfold.runtime.text.builder import write_bytes
from mapfold.runtime.text.search import find_bytes

# The fields of a `KeyPart`, and those of an `Arrangement` after the size of its prefix.
Part = tuple[int, int, int, int, bool, bool]
Layout = tuple[int, int, str, tuple[Part, ...], tuple[Part, ...], bytes]

_MINUS, _POINT, _ZERO, _NINE = b"-.09"
_ABSENT, _NEGATIVE, _NOUGHT, _POSITIVE = range(4)
_LOW_WORD = 0xFFFFFFFF
_FNV_BASIS, _FNV_PRIME = 0x811C9DC5, 0x01000193


@folded
def size_of(constant: bytes) -> int:
    return len(constant)


@unchecked
def arranged(key: Address, size: int, layout: Layout) -> tuple[Address, int]:
    prefix_size, order_parts = layout[0], layout[4]
    if prefix_size == 0 and len(order_parts) == 0:
        return key, size
    start = allocate((1 + 2 * len(order_parts)) * (size + 8) + VECTOR)
    if prefix_size == 1:
        store_u8(start, _partition(key, size, layout))
    elif prefix_size:
        _write_count(start, _partition(key, size, layout))
    end = write_bytes(_write_parts(start + prefix_size, key, size, order_parts, layout[5]), key, size)
    return start, (_write_count(end, size) if len(order_parts) else end) - start


@unchecked
def original(key: Address, size: int, layout: Layout) -> tuple[Address, int]:
    """What `arranged` was given."""
    if len(layout[4]) == 0:
        return key + layout[0], size - layout[0]
    own_size = shift_right(swap_bytes(load_u32(key + (size - 4))), 32)
    return key + (size - 4 - own_size), own_size


def _write_count(out: Address, count: int) -> Address:
    store_u32(out, shift_right(swap_bytes(count), 32))
    return out + 4


@unchecked
def _partition(key: Address, size: int, layout: Layout) -> int:
    partitioner, parts = layout[2], layout[3]
    if partitioner == "fnv":
        digest = _fnv(key, key + size)
    elif partitioner == "number":
        digest = _low_word_of_number(key, key + size)
    elif partitioner == "text":
        digest = _hash_bytes(1, key, key + size)
    elif len(parts) == 0:
        digest = _hash_characters(key, key + size)
    else:
        digest = _hash_parts(0, key, size, parts, layout[5])
    return (digest & 0x7FFFFFFF) % layout[1]


@unchecked
def _fnv(at: Address, end: Address) -> int:
    digest = _FNV_BASIS
    while at < end:
        digest = (digest ^ load_u8(at)) * _FNV_PRIME & _LOW_WORD
        at += 1
    return digest


@unchecked
def _low_word_of_number(at: Address, end: Address) -> int:
    number = 0
    while at < end:
        number = 10 * number + load_u8(at) - _ZERO & _LOW_WORD
        at += 1
    return number


@unchecked
def _hash_bytes(digest: int, at: Address, end: Address) -> int:
    while at < end:
        digest = 31 * digest + ((load_u8(at) ^ 0x80) - 0x80) & _LOW_WORD  # Java's bytes have a sign
        at += 1
    return digest


@unchecked
def _hash_characters(at: Address, end: Address) -> int:
    """Java's hash of a string, which goes by UTF-16 units."""
    digest = 0
    while at < end:
        point, at = load_u8(at), at + 1
        if point >= 0xC0:
            point &= 0x1F if point < 0xE0 else 0x0F if point < 0xF0 else 0x07
            while at < end and load_u8(at) & 0xC0 == 0x80 and point < 0x10000:
                point, at = point << 6 | load_u8(at) & 0x3F, at + 1
        if point > 0xFFFF:
            digest, point = 31 * digest + 0xD7C0 + (point >> 10), 0xDC00 | point & 0x3FF
        digest = 31 * digest + point & _LOW_WORD
    return digest


def _hash_parts(digest: int, key: Address, size: int, parts: tuple[Part, ...], separator: bytes) -> int:
    if len(parts) == 0:
        return digest
    start, end = _span(key, size, parts[0], separator)
    if start >= 0:
        digest = _hash_bytes(digest, key + start, key + end)
    return _hash_parts(digest, key, size, parts[1:], separator)


@unchecked
def _span(key: Address, size: int, part: Part, separator: bytes) -> tuple[int, int]:
    """Where a part starts and ends. It starts at -1 if the key is too short to have it."""
    needle, width = constant_address(separator), size_of(separator)
    start = _field(key, size, part[0], needle, width)[0]
    if start < 0 or start + part[1] > size:
        return -1, -1
    end, length = _field(key, size, part[2], needle, width) if part[2] else (-1, 0)
    return start + part[1] - 1, size if end < 0 else min(size, end + (part[3] if part[3] else length))


@outlined
@unchecked
def _field(key: Address, size: int, number: int, separator: Address, width: int) -> tuple[int, int]:
    """A field's offset, or -1, and its length.

    Hadoop searches on from a separator's second byte, and so counts a longer one's tail twice. So does this.
    """
    offset = searched = 0
    while True:
        length = find_bytes(key + searched, size - searched, separator, width)
        if number <= 1:
            return offset, size - searched if length < 0 else length
        if length < 0:
            return -1, 0
        offset, searched, number = offset + length + width, searched + length + 1, number - 1


def _write_parts(out: Address, key: Address, size: int, parts: tuple[Part, ...], separator: bytes) -> Address:
    if len(parts) == 0:
        return out
    start, end = _span(key, size, parts[0], separator)
    if start < 0:
        store_u8(out, _ABSENT)
        after = out + 1
    elif parts[0][4]:
        after = _write_number(out, key + start, key + end)
    else:
        after = _write_text(out, key + start, key + end)
    if parts[0][5]:
        _invert(out, after)
    return _write_parts(after, key, size, parts[1:], separator)


@outlined
@unchecked
def _write_text(out: Address, at: Address, end: Address) -> Address:
    """No encoding is a prefix of another, so that inverting them reverses their order."""
    store_u8(out, _POSITIVE)
    out += 1
    while at < end:
        byte, at = load_u8(at), at + 1
        store_u8(out, select(byte <= 1, 1, byte))
        store_u8(out + 1, byte)
        out += select(byte <= 1, 2, 1)
    store_u8(out, 0)
    return out + 1


@outlined
@unchecked
def _write_number(out: Address, at: Address, end: Address) -> Address:
    """A sign, the count of whole digits, and all the digits that matter. Other text counts as zero."""
    is_negative = at < end and load_u8(at) == _MINUS
    at += select(is_negative, 1, 0)
    while at < end and load_u8(at) == _ZERO:
        at += 1
    point = _after_digits(at, end)
    fraction = last = point + 1
    if point < end and load_u8(point) == _POINT:
        last = _after_digits(fraction, end)
    while last > fraction and load_u8(last - 1) == _ZERO:
        last -= 1
    if point == at and last == fraction:
        store_u8(out, _NOUGHT)
        return out + 1
    store_u8(out, select(is_negative, _NEGATIVE, _POSITIVE))
    store_u8(out + 1, min(point - at, 0xFF))
    after = _write_count(out + 2, point - at) if point - at >= 0xFF else out + 2
    after = write_bytes(write_bytes(after, at, point - at), fraction, last - fraction)
    store_u8(after, 0)
    if is_negative:
        _invert(out + 1, after + 1)
    return after + 1


def _after_digits(at: Address, end: Address) -> Address:
    while at < end and _ZERO <= load_u8(at) <= _NINE:
        at += 1
    return at


def _invert(at: Address, end: Address) -> None:
    while at < end:
        store_u8(at, load_u8(at) ^ 0xFF)
        at += 1
