"""`strptime` and `fromisoformat`. Readers take an offset into the text and return the next, or -1."""

import re
import warnings
from collections.abc import Callable
from datetime import UTC, datetime
from itertools import pairwise

from mapfold.runtime.dates.durations import HOUR, MINUTE
from mapfold.runtime.dates.support import NAME_SIZE, Fields, define, name_table
from mapfold.runtime.intrinsics import (
    Address,
    bail,
    constant_address,  # noqa: F401 (generated code calls it)
    is_constant,
    load_i64,
    load_u8,
    low_bits,
    text_address,
    text_size,
)
from mapfold.runtime.markers import folded, outlined, unchecked
from mapfold.runtime.text.unicode import all_ascii, is_ascii_space, within
from mapfold.runtime.text.views import require_text

_PLUS, _MINUS, _COLON, _POINT, _SPACE, _ZERO, _NINE, _Z = b"+-:. 09Z"
_LOWER_CASE = 0x2020202020202020
_INVALID = (0, 0, 0, 0, 0, 0, 0)  # its year is out of range, which makes the ValueError

# The variable that each directive sets, and how it is read.
_READERS = {
    "Y": ("year", "_read_exactly(address, at, size, 4)"),
    "y": ("year", "_read_exactly(address, at, size, 2)"),
    "m": ("month", "_read_short(address, at, size, 1, 12)"),
    "d": ("day", "_read_short(address, at, size, 1, 31)"),
    "H": ("hour", "_read_short(address, at, size, 0, 23)"),
    "I": ("hour", "_read_short(address, at, size, 1, 12)"),
    "M": ("minute", "_read_short(address, at, size, 0, 59)"),
    "S": ("second", "_read_short(address, at, size, 0, 61)"),
    "f": ("microsecond", "_read_fraction(address, at, size)"),
    "z": ("offset", "_read_offset(address, at, size)"),
}
_NAMED = {"b": "month", "B": "month", "a": "_", "A": "_", "p": "half"}

Parser = Callable[[Address, int], tuple[Fields, int]]


def parse_format(text: str, format: str) -> tuple[Fields, int | None]:
    """The fields, which may be out of range, and the offset from UTC."""
    require_text(text)
    if not is_constant(format):
        bail("the date format is not a constant")
    parser, is_aware = _parser(format)
    fields, offset = parser(text_address(text), text_size(text))
    return fields, offset if is_aware else None


@folded
def _parser(format: str) -> tuple[Parser, bool]:
    """CPython matches a regex. This follows the regex's first path, and bails out if others might match."""
    with warnings.catch_warnings(action="ignore"):
        datetime.strptime(datetime(2001, 2, 3, tzinfo=UTC).strftime(format), format)  # is the format valid?
    parts = re.findall(r"%.?|\s+|.", format, re.DOTALL)
    if not format.isascii() or {"%H", "%I"} <= set(parts):
        raise ValueError("this date format")
    may_backtrack = any(
        first[1:] in tuple("mdHIMSfz") and (second[1:] in tuple("YymdHIMSf") or second.isdigit())
        for first, second in pairwise(parts)
    )
    failure = "bail()" if may_backtrack else "return _mismatch(address, size)"
    body = [
        "year, month, day = 1900, 1, 1",
        "hour = minute = second = microsecond = offset = at = 0",
        "half = 1",
    ]
    for part in parts:
        body += [_reader(part), "if at < 0:", f"    {failure}"]
        body += ["year += 2000 if year < 69 else 1900"] if part == "%y" else []
    body += ["if at != size:", f"    {failure}"]
    body += ["hour = hour % 12 + 12 * (half - 1)"] if "%I" in parts else []
    body += ["return (year, month, day, hour, minute, second, microsecond), offset"]
    return define("address, size", body, globals()), "%z" in parts


def _reader(part: str) -> str:
    directive = part[1:]
    if part.isspace():
        return "at = _read_space(address, at, size)"
    if part == "%%" or part[0] != "%":
        case_bit = 0x20 if part.isalpha() else 0
        return f"at = _read_byte(address, at, size, {ord(part[0]) | case_bit}, {case_bit})"
    if directive in _READERS:
        return "{}, at = {}".format(*_READERS[directive])
    if directive in _NAMED:
        table = f"constant_address({name_table(directive).lower()!r})"
        return f"{_NAMED[directive]}, at = _read_name(address, at, size, {table})"
    raise ValueError(f"{part} in a date format")


@outlined
def _mismatch(address: Address, size: int) -> tuple[Fields, int]:
    if not all_ascii(address, size):
        bail()  # other scripts have digits and spaces too
    return _INVALID, 0


@unchecked
def _is_digit(address: Address, at: int, size: int) -> bool:
    return (at < size) & within(load_u8(address + at), _ZERO, _NINE)


@unchecked
def _read_byte(address: Address, at: int, size: int, byte: int, case_bit: int) -> int:
    return at + 1 if at < size and load_u8(address + at) | case_bit == byte else -1


@unchecked
def _read_space(address: Address, start: int, size: int) -> int:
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
def _read_exactly(address: Address, at: int, size: int, count: int) -> tuple[int, int]:
    value = _digits(address + at, count)
    return value, at + count if value >= 0 and at + count <= size else -1


@unchecked
def _read_short(address: Address, at: int, size: int, low: int, high: int) -> tuple[int, int]:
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
def _read_fraction(address: Address, start: int, size: int) -> tuple[int, int]:
    value, scale, at = 0, 1_000_000, start
    while scale > 1 and _is_digit(address, at, size):
        scale //= 10
        value += scale * (load_u8(address + at) - _ZERO)
        at += 1
    return value, at if at > start else -1


@outlined
@unchecked
def _read_offset(address: Address, at: int, size: int) -> tuple[int, int]:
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
def _read_name(address: Address, at: int, size: int, table: Address) -> tuple[int, int]:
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
        return _INVALID, False, 0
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
            microsecond, at = _read_fraction(address, 20, size)
            while _is_digit(address, at, size):
                at += 1
    is_aware = at < size
    if is_aware:
        offset, at = _read_offset(address, at, size)
    if at != size or not within(hour, 0, 23) or minute < 0 or second < 0:
        bail()
    return (year, month, day, hour, minute, second, microsecond), is_aware, offset
