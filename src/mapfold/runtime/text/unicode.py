"""UTF-8 and the properties of code points. The tables are those of the running CPython."""

from mapfold.runtime.intrinsics import (
    VECTOR,
    Address,
    count_bits,
    external,
    load_u8,
    load_u32,
    low_bits,
    match_byte,
    match_range,
    shift_left,
    shift_right,
    store_u8,
    store_u16,
    store_u32,
    unsigned_less,
)
from mapfold.runtime.markers import outlined, unchecked

MAX_CODE_POINT = 0x10FFFF

# The first byte of every surrogate, and of some Hangul.
SURROGATE_LEAD = 0xED


@unchecked
def decode(address: Address) -> tuple[int, int]:
    """The code point that starts at `address`, and its size in bytes."""
    lead = load_u8(address)
    if lead < 0x80:
        return lead, 1
    return _decode_wide(address)


@outlined
@unchecked
def _decode_wide(address: Address) -> tuple[int, int]:
    word = load_u32(address)
    lead = word & 0xFF
    tail = word >> 8 & 0x3F
    if lead < 0xE0:
        return (lead & 0x1F) << 6 | tail, 2
    tail = tail << 6 | word >> 16 & 0x3F
    if lead < 0xF0:
        return (lead & 0x0F) << 12 | tail, 3
    return (lead & 0x07) << 18 | tail << 6 | word >> 24 & 0x3F, 4


@unchecked
def encode(address: Address, code: int) -> Address:
    """Write a code point, and return where it ends. Needs room for four bytes."""
    if code < 0x80:
        store_u8(address, code)
        return address + 1
    return _encode_wide(address, code)


@outlined
@unchecked
def _encode_wide(address: Address, code: int) -> Address:
    last = code & 0x3F
    if code < 0x800:
        store_u16(address, 0x80C0 | code >> 6 | last << 8)
        return address + 2
    last_two = code >> 6 & 0x3F | last << 8
    if code < 0x10000:
        store_u32(address, 0x8080E0 | code >> 12 | last_two << 8)
        return address + 3
    store_u32(address, 0x808080F0 | code >> 18 | (code >> 12 & 0x3F) << 8 | last_two << 16)
    return address + 4


@unchecked
def sequence_size(lead: int) -> int:
    """The size of the code point whose first byte is `lead`."""
    return (0xE5000000 >> (lead >> 3 & 0x1E) & 3) + 1


@unchecked
def previous_start(address: Address) -> Address:
    """Where the code point that ends at `address` starts."""
    address -= 1
    while load_u8(address) & 0xC0 == 0x80:
        address -= 1
    return address


def code_point_starts(address: Address, size: int) -> int:
    """Bit i says whether a code point starts at byte i, among the first `size` bytes of one vector."""
    return ~match_range(address, 0x80, 0xBF) & low_bits(size)


@outlined
@unchecked
def count_code_points(address: Address, size: int) -> int:
    count = offset = 0
    while offset < size:
        count += count_bits(code_point_starts(address + offset, size - offset))
        offset += VECTOR
    return count


@unchecked
def all_ascii(address: Address, size: int) -> bool:
    offset = 0
    while offset < size:
        if match_range(address + offset, 0x80, 0xFF) & low_bits(size - offset):
            return False
        offset += VECTOR
    return True


@outlined
@unchecked
def is_valid_utf8(address: Address, size: int) -> bool:
    """As the strict codec decides: no overlong forms, no surrogates, nothing past U+10FFFF."""
    owed = 0  # continuation bytes that the previous vector's last sequence still needs
    offset = 0
    while offset < size:
        at = address + offset
        inside = low_bits(size - offset)
        high = match_range(at, 0x80, 0xFF) & inside
        if high | owed:
            continuations = match_range(at, 0x80, 0xBF) & inside
            leads = match_range(at, 0xC2, 0xF4) & inside
            long_leads = match_range(at, 0xE0, 0xF4) & inside
            longest_leads = match_range(at, 0xF0, 0xF4) & inside
            expected = owed | shift_left(leads, 1) | shift_left(long_leads, 2) | shift_left(longest_leads, 3)
            if expected != continuations or high != continuations | leads:
                return False
            if long_leads and long_leads & _out_of_range(at):
                return False
            owed = shift_right(leads, 63) | shift_right(long_leads, 62) | shift_right(longest_leads, 61)
        offset += VECTOR
    return owed == 0


@unchecked
def _out_of_range(address: Address) -> int:
    """The lead bytes whose next byte makes an overlong form, a surrogate or too large a code point."""
    below_90 = match_range(address + 1, 0x80, 0x8F)
    below_a0 = match_range(address + 1, 0x80, 0x9F)
    return (
        match_byte(address, 0xE0) & below_a0
        | match_byte(address, 0xED) & ~below_a0
        | match_byte(address, 0xF0) & below_90
        | match_byte(address, 0xF4) & ~below_90
    )


@unchecked
def within(code: int, low: int, high: int) -> bool:
    """`low <= code <= high`, in one comparison."""
    return unsigned_less(code - low, high - low + 1)


def is_ascii_space(code: int) -> bool:
    return within(code, 0x09, 0x0D) | within(code, 0x1C, 0x20)


def match_ascii_spaces(address: Address) -> int:
    return match_range(address, 0x09, 0x0D) | match_range(address, 0x1C, 0x20)


def is_space(code: int) -> bool:
    return is_ascii_space(code) if code < 0x80 else _is_whitespace(code) != 0


def is_decimal(code: int) -> bool:
    return within(code, 0x30, 0x39) if code < 0x80 else _is_decimal_digit(code) != 0


def is_digit(code: int) -> bool:
    return _is_digit(code) != 0


def is_numeric(code: int) -> bool:
    return _is_numeric(code) != 0


def is_alpha(code: int) -> bool:
    return within(code | 0x20, 0x61, 0x7A) if code < 0x80 else _is_alpha(code) != 0


def is_alnum(code: int) -> bool:
    if code < 0x80:
        return within(code | 0x20, 0x61, 0x7A) | within(code, 0x30, 0x39)
    return _is_alpha(code) != 0 or _is_numeric(code) != 0


def is_printable(code: int) -> bool:
    return within(code, 0x20, 0x7E) if code < 0x80 else _is_printable(code) != 0


def is_lower(code: int) -> bool:
    return within(code, 0x61, 0x7A) if code < 0x80 else _is_lowercase(code) != 0


def is_upper(code: int) -> bool:
    return within(code, 0x41, 0x5A) if code < 0x80 else _is_uppercase(code) != 0


def is_title(code: int) -> bool:
    return code >= 0x80 and _is_titlecase(code) != 0


def is_cased(code: int) -> bool:
    return is_lower(code) or is_upper(code) or is_title(code)


@external("_PyUnicode_ToLowercase", "i32", "i32")
def lower(code: int) -> int:
    """One code point for one, as `re` folds case."""
    raise NotImplementedError


@external("_PyUnicode_ToUppercase", "i32", "i32")
def upper(code: int) -> int:
    """The first code point of the upper case."""
    raise NotImplementedError


@external("_PyUnicode_ToDecimalDigit", "i32", "i32")
def decimal_value(code: int) -> int:
    """-1 for what is no decimal digit."""
    raise NotImplementedError


@external("_PyUnicode_IsWhitespace", "i32", "i32")
def _is_whitespace(code: int) -> int:
    raise NotImplementedError


@external("_PyUnicode_IsDecimalDigit", "i32", "i32")
def _is_decimal_digit(code: int) -> int:
    raise NotImplementedError


@external("_PyUnicode_IsDigit", "i32", "i32")
def _is_digit(code: int) -> int:
    raise NotImplementedError


@external("_PyUnicode_IsNumeric", "i32", "i32")
def _is_numeric(code: int) -> int:
    raise NotImplementedError


@external("_PyUnicode_IsAlpha", "i32", "i32")
def _is_alpha(code: int) -> int:
    raise NotImplementedError


@external("_PyUnicode_IsPrintable", "i32", "i32")
def _is_printable(code: int) -> int:
    raise NotImplementedError


@external("_PyUnicode_IsLowercase", "i32", "i32")
def _is_lowercase(code: int) -> int:
    raise NotImplementedError


@external("_PyUnicode_IsUppercase", "i32", "i32")
def _is_uppercase(code: int) -> int:
    raise NotImplementedError


@external("_PyUnicode_IsTitlecase", "i32", "i32")
def _is_titlecase(code: int) -> int:
    raise NotImplementedError
