"""Changing case: ASCII a vector at a time, and the alphabets of Europe and Vietnam from a table."""

from mapfold.runtime.intrinsics import (
    VECTOR,
    Address,
    add_in_range,
    allocate,
    bail,
    constant_address,
    copy_bytes,
    known_ascii,
    load_u8,
    load_u32,
    low_bits,
    make_text,
    match_range,
    shrink,
    store_u32,
    text_address,
    text_size,
    trailing_zeros,
)
from mapfold.runtime.markers import folded, outlined, replaces, unchecked
from mapfold.runtime.text.unicode import decode, is_cased, within

_UPPER_A, _LOWER_A = b"Aa"
_LAST_LETTER = 25

# Latin, Greek, Cyrillic and Armenian lie below this; more Latin letters are in a block of their own.
_ALPHABETS_END = 0x590
_MORE_LATIN_START, _MORE_LATIN_END = 0x1E00, 0x1F00


@folded
def _case_table(method: str) -> bytes:
    """Four bytes a code point: up to three of UTF-8, and their count, which is 0 to bail out."""
    rows = []
    for code in (*range(_ALPHABETS_END), *range(_MORE_LATIN_START, _MORE_LATIN_END)):
        mapped = getattr(chr(code), method)().encode()
        depends_on_neighbours = chr(code) == "Σ" and method in ("lower", "swapcase")
        fits = len(mapped) <= 3 and not depends_on_neighbours
        rows.append(mapped.ljust(3, b"\0") + bytes([len(mapped)]) if fits else bytes(4))
    return b"".join(rows)


def _table(method: str) -> Address:
    return constant_address(_case_table(method))


@unchecked
def _map_code_point(target: Address, source: Address, table: Address) -> tuple[Address, Address]:
    """Map one code point, to at most twice its size. Returns the next target and source."""
    code, size = decode(source)
    if within(code, _MORE_LATIN_START, _MORE_LATIN_END - 1):
        code -= _MORE_LATIN_START - _ALPHABETS_END
    elif code >= _ALPHABETS_END:
        if is_cased(code):
            bail()
        copy_bytes(target, source, 4)
        return target + size, source + size
    row = load_u32(table + code * 4)
    if row == 0:
        bail()
    store_u32(target, row)
    return target + (row >> 24), source + size


@unchecked
def _convert(text: str, method: str, first_letter: int, shift: int) -> str:
    if not known_ascii(text):
        return _convert_mixed(text, _table(method), first_letter, shift)
    size = text_size(text)
    result = allocate(size)
    offset = 0
    while True:
        add_in_range(
            result + offset, text_address(text) + offset, first_letter, first_letter + _LAST_LETTER, shift
        )
        offset += VECTOR
        if offset >= size:
            return make_text(result, size, True)


@outlined
@unchecked
def _convert_mixed(text: str, table: Address, first_letter: int, shift: int) -> str:
    source = text_address(text)
    end = source + text_size(text)
    result = target = allocate(2 * text_size(text))
    is_ascii = True
    while source < end:
        add_in_range(target, source, first_letter, first_letter + _LAST_LETTER, shift)
        run = trailing_zeros(match_range(source, 0x80, 0xFF) | ~low_bits(end - source))
        source += run
        target += run
        while source < end and load_u8(source) >= 0x80:
            target, source = _map_code_point(target, source, table)
            is_ascii = False
    shrink(result, target - result)
    return make_text(result, target - result, is_ascii)


@replaces(str.lower)
def lower(text: str, /) -> str:
    return _convert(text, "lower", _UPPER_A, _LOWER_A - _UPPER_A)


@replaces(str.casefold)
def casefold(text: str, /) -> str:
    return _convert(text, "casefold", _UPPER_A, _LOWER_A - _UPPER_A)


@replaces(str.upper)
def upper(text: str, /) -> str:
    return _convert(text, "upper", _LOWER_A, _UPPER_A - _LOWER_A)


@outlined
@unchecked
def _convert_words(text: str, initial_table: Address, other_table: Address, restarts: bool) -> str:
    """Map the first code point by its own table, and if `restarts`, each that follows an uncased one."""
    source = text_address(text)
    end = source + text_size(text)
    result = target = allocate(2 * text_size(text))
    table = initial_table
    while source < end:
        following = initial_table if restarts and not is_cased(decode(source)[0]) else other_table
        target, source = _map_code_point(target, source, table)
        table = following
    return make_text(result, target - result, known_ascii(text))


@replaces(str.title)
def title(text: str, /) -> str:
    return _convert_words(text, _table("title"), _table("lower"), True)


@replaces(str.capitalize)
def capitalize(text: str, /) -> str:
    return _convert_words(text, _table("title"), _table("lower"), False)


@replaces(str.swapcase)
def swapcase(text: str, /) -> str:
    return _convert_words(text, _table("swapcase"), _table("swapcase"), False)
