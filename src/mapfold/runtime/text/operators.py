"""Strings as sequences: comparing, indexing, iterating, adding and repeating."""

from collections.abc import Iterator
from typing import Any

from mapfold.runtime.intrinsics import (
    VECTOR,
    Array,
    allocate,
    bail,
    compare_bytes,
    growing_text,
    is_constant,
    known_ascii,
    load_address,
    load_i64,
    load_u8,
    low_bits,
    make_text,
    select,
    store_address,
    swap_bytes,
    text_address,
    text_size,
    unlikely,
    unsigned_less,
)
from mapfold.runtime.markers import outlined, replaces, unchecked
from mapfold.runtime.text.builder import concatenate, write_bytes, write_text
from mapfold.runtime.text.search import same_bytes
from mapfold.runtime.text.unicode import MAX_CODE_POINT, decode, encode, sequence_size, within
from mapfold.runtime.text.views import clamped_offset, index_at, offset_of, piece, require_int, require_text

# Only one text grows in place at a time. Adding to another leaves a copy in the arena on each turn.
_LONGEST_EXTENDED = 1 << 15
_WORTH_GROWING = 128


def same_text(left: str, right: str) -> bool:
    size = text_size(right) if is_constant(right) else text_size(left)
    return text_size(left) == text_size(right) and same_bytes(text_address(left), text_address(right), size)


@unchecked
def precedes(left: str, right: str) -> bool:
    """UTF-8 sorts as its code points do, and the first eight bytes usually decide."""
    shared = select(text_size(left) < text_size(right), text_size(left), text_size(right))
    first = load_i64(text_address(left)) & low_bits(shared * 8)
    second = load_i64(text_address(right)) & low_bits(shared * 8)
    if first != second:
        return unsigned_less(swap_bytes(first), swap_bytes(second))
    order = compare_bytes(text_address(left), text_address(right), shared) if shared > 8 else 0
    return select(order == 0, text_size(left) - text_size(right), order) < 0


@replaces(str.__eq__)
def equal(text: str, other: object, /) -> Any:
    return same_text(text, other) if isinstance(other, str) else NotImplemented


@replaces(str.__ne__)
def not_equal(text: str, other: object, /) -> Any:
    return not same_text(text, other) if isinstance(other, str) else NotImplemented


@replaces(str.__lt__)
def less(text: str, other: object, /) -> Any:
    return precedes(text, other) if isinstance(other, str) else NotImplemented


@replaces(str.__le__)
def less_or_equal(text: str, other: object, /) -> Any:
    return not precedes(other, text) if isinstance(other, str) else NotImplemented


@replaces(str.__gt__)
def greater(text: str, other: object, /) -> Any:
    return precedes(other, text) if isinstance(other, str) else NotImplemented


@replaces(str.__ge__)
def greater_or_equal(text: str, other: object, /) -> Any:
    return not precedes(text, other) if isinstance(other, str) else NotImplemented


@replaces(str.__len__)
def length(text: str, /) -> int:
    return index_at(text, text_size(text))


@replaces((str, "__bool__"))
def is_filled(text: str, /) -> bool:
    return text_size(text) != 0


def character_at(text: str, offset: int) -> str:
    address = text_address(text) + offset
    size = 1 if known_ascii(text) else sequence_size(load_u8(address))
    return make_text(address, size, size == 1)


@replaces(str.__iter__)
@unchecked
def characters(text: str, /) -> Iterator[str]:
    offset = 0
    while offset < text_size(text):
        character = character_at(text, offset)
        offset += text_size(character)
        yield character


@replaces(str.__getitem__)
def get_item(text: str, key: int | slice, /) -> str:
    if not isinstance(key, slice):
        offset = offset_of(text, require_int(key))
        if not unsigned_less(offset, text_size(text)):
            raise IndexError
        return character_at(text, offset)
    if key.step is not None:
        return _stepped_slice(text, key.start, key.stop, require_int(key.step))
    start = clamped_offset(text, key.start, 0)
    stop = clamped_offset(text, key.stop, text_size(text))
    return piece(text, start, select(stop < start, start, stop))


def _stepped_bound(index: int | None, default: int, count: int, step: int) -> int:
    if index is None:
        return default
    bound = require_int(index)
    if bound < 0:
        bound += count
    shift = 1 if step < 0 else 0
    return -shift if bound < 0 else count - shift if bound >= count else bound


@outlined
def _stepped_slice(text: str, start: int | None, stop: int | None, step: int) -> str:
    if step == 0:
        bail()
    offsets: Array[int] = Array(text_size(text))
    count = offset = 0
    while offset < text_size(text):
        offsets[count] = offset
        offset += text_size(character_at(text, offset))
        count += 1
    index = _stepped_bound(start, count - 1 if step < 0 else 0, count, step)
    limit = _stepped_bound(stop, -1 if step < 0 else count, count, step)
    result = end = allocate(text_size(text))
    while index > limit if step < 0 else index < limit:
        character = character_at(text, offsets[index])
        end = write_bytes(end, text_address(character), text_size(character))
        index += step
    return make_text(result, end - result, known_ascii(text))


@replaces(str.__add__)
def add(text: str, other: object, /) -> Any:
    if not isinstance(other, str):
        return NotImplemented
    return _extend(text, other) if unlikely(text_size(text) > _WORTH_GROWING) else concatenate(text, other)


@outlined
@unchecked
def _extend(text: str, other: str) -> str:
    """Keeps `text += piece` in a loop linear: the result has room after it, where the next piece goes."""
    growing, start, size = growing_text(), text_address(text), text_size(text) + text_size(other)
    is_growing = start + text_size(text) == load_address(growing)
    if not is_growing or start + size > load_address(growing + 8):
        if not is_growing and text_size(text) > _LONGEST_EXTENDED:
            bail()
        start = allocate(2 * size + VECTOR)
        write_text(start, text)
        store_address(growing + 8, start + 2 * size)
    store_address(growing, write_text(start + text_size(text), other))
    return make_text(start, size, known_ascii(text) & known_ascii(other))


@replaces(str.__mul__, str.__rmul__)
def multiply(text: str, count: object, /) -> Any:
    return repeat(text, require_int(count)) if isinstance(count, int) else NotImplemented


@outlined
def repeat(text: str, count: int) -> str:
    size = text_size(text) * count if count > 0 else 0
    start = end = allocate(size)
    while end - start < size:
        end = write_bytes(end, text_address(text), text_size(text))
    return make_text(start, size, known_ascii(text))


@replaces(ord)
def code_point(character: str, /) -> int:
    require_text(character)
    if text_size(character) == 0:
        bail()
    code, size = decode(text_address(character))
    if size != text_size(character):
        bail()
    return code


@replaces(chr)
def from_code_point(number: int, /) -> str:
    code = require_int(number)
    if not within(code, 0, MAX_CODE_POINT) or within(code, 0xD800, 0xDFFF):
        bail()
    start = allocate(4)
    return make_text(start, encode(start, code) - start, code < 0x80)
