"""Reading the parts of a date. Each reader takes an offset into the text and returns the next, or -1."""

from mapfold.runtime.dates.durations import HOUR, MINUTE
from mapfold.runtime.dates.support import NAME_SIZE, Fields
from mapfold.runtime.intrinsics import (
    Address,
    bail,
    load_i64,
    load_u8,
    low_bits,
)
from mapfold.runtime.markers import outlined, unchecked
from mapfold.runtime.text.unicode import is_ascii_space, within

_PLUS, _MINUS, _COLON, _POINT, _SPACE, _ZERO, _NINE, _Z = b"+-:. 09Z"
_LOWER_CASE = 0x2020202020202020
INVALID = (0, 0, 0, 0, 0, 0, 0)  # its year is out of range, which makes the ValueError


@unchecked
def _is_digit(address: Address, at: int, size: int) -> bool:
    return (at < size) & within(load_u8(address + at), _ZERO, _NINE)


@unchecked
def read_space(address: Address, start: int, size: int) -> int:
    at = start
    while at < size and is_ascii_space(load_u8(address + at)):
        at += 1
    return at if at > start else -1


@unchecked
def _digits(address: Address, count: int) -> int:
    """The value of a constant count of digits, or a negative number."""
    digit = load_u8(address + (count - 1)) - _ZERO
    if not within(digit, 0, 9):
        return -(1 << 32)
    return digit if count == 1 else 10 * _digits(address, count - 1) + digit


@unchecked
def read_exactly(address: Address, at: int, size: int, count: int) -> tuple[int, int]:
    value = _digits(address + at, count)
    return value, at + count if value >= 0 and at + count <= size else -1


@unchecked
def read_short(address: Address, at: int, size: int, low: int, high: int) -> tuple[int, int]:
    """Two digits if they are in range, or else one."""
    value = _digits(address + at, 2)
    if within(value, low, high) and at + 2 <= size:
        return value, at + 2
    return _read_one_digit(address, at, size, low)


@outlined
@unchecked
def _read_one_digit(address: Address, at: int, size: int, low: int) -> tuple[int, int]:
    byte = load_u8(address + at)
    if byte == _SPACE:
        bail()  # which fields a space may pad depends on the version
    return byte - _ZERO, at + 1 if at < size and within(byte, _ZERO + low, _NINE) else -1


@unchecked
def read_fraction(address: Address, start: int, size: int) -> tuple[int, int]:
    value, scale, at = 0, 1_000_000, start
    while scale > 1 and _is_digit(address, at, size):
        scale //= 10
        value += scale * (load_u8(address + at) - _ZERO)
        at += 1
    return value, at if at > start else -1


@outlined
@unchecked
def read_offset(address: Address, at: int, size: int) -> tuple[int, int]:
    """Z, +HHMM or +HH:MM. Versions differ on other forms, which bail out."""
    sign = load_u8(address + at)
    if sign == _Z and at < size:
        return 0, at + 1
    hours = _digits(address + (at + 1), 2)
    at += 4 if load_u8(address + (at + 3)) == _COLON else 3
    minutes = _digits(address + at, 2)
    at += 2
    if (
        at > size
        or (sign != _PLUS and sign != _MINUS)
        or not (within(hours, 0, 23) and within(minutes, 0, 59))
    ):
        bail()
    if at < size and within(load_u8(address + at), _ZERO, _COLON):
        bail()
    offset = hours * HOUR + minutes * MINUTE
    return -offset if sign == _MINUS else offset, at


@outlined
@unchecked
def read_name(address: Address, at: int, size: int, table: Address) -> tuple[int, int]:
    """Which name comes next, counting from one. None is a prefix of another, or longer than nine letters."""
    word = load_i64(address + at) | _LOWER_CASE
    number = 1
    while load_u8(table):
        length = load_u8(table)
        if (word ^ load_i64(table + 1)) & low_bits(8 * length) == 0 and at + length <= size:
            if length <= 8 or load_u8(address + (at + 8)) | 0x20 == load_u8(table + 9):
                return number, at + length
        table += NAME_SIZE
        number += 1
    return 0, -1


@outlined
@unchecked
def parse_iso(address: Address, size: int) -> tuple[Fields, bool, int]:
    """YYYY-MM-DD[?HH:MM[:SS[.fff]][offset]]: the fields, whether there is an offset, and the offset."""
    year, month, day = _digits(address, 4), _digits(address + 5, 2), _digits(address + 8, 2)
    if size < 7 or year < 0:
        return INVALID, False, 0
    if size < 10 or month < 0 or day < 0 or load_u8(address + 4) != _MINUS or load_u8(address + 7) != _MINUS:
        bail()
    if size == 10:
        return (year, month, day, 0, 0, 0, 0), False, 0
    hour, minute = _digits(address + 11, 2), _digits(address + 14, 2)
    if size < 16 or load_u8(address + 10) >= 0x80 or load_u8(address + 13) != _COLON:
        bail()
    second, microsecond, offset, at = 0, 0, 0, 16
    if size >= 19 and load_u8(address + 16) == _COLON:
        second, at = _digits(address + 17, 2), 19
        if size > 20 and load_u8(address + 19) == _POINT and _is_digit(address, 20, size):
            microsecond, at = read_fraction(address, 20, size)
            while _is_digit(address, at, size):
                at += 1
    is_aware = at < size
    if is_aware:
        offset, at = read_offset(address, at, size)
    if at != size or not within(hour, 0, 23) or minute < 0 or second < 0:
        bail()
    return (year, month, day, hour, minute, second, microsecond), is_aware, offset
