"""`strftime`. A constant format becomes a function of its own."""

import re
from collections.abc import Callable
from datetime import date

from mapfold.runtime import intrinsics
from mapfold.runtime.dates import gregorian
from mapfold.runtime.dates.durations import HOUR, MINUTE
from mapfold.runtime.dates.support import NAME_SIZE, Fields, define, name_table
from mapfold.runtime.intrinsics import Address, bail, copy_bytes, is_constant, load_u8, store_u8, store_u16
from mapfold.runtime.markers import by_case, folded, unchecked

_PLUS, _MINUS, _COLON, _ZERO = b"+-:0"

_SHORTHANDS = {"%F": "%Y-%m-%d", "%T": "%H:%M:%S", "%D": "%m/%d/%y", "%R": "%H:%M"}
_WEEKDAY = "weekday(year, month, day)"
_DAY_OF_YEAR = "day_of_year(year, month, day)"
_ISO = "iso_calendar(year, month, day)"

# What each directive prints, and in how many digits.
_NUMBERS = {
    "Y": ("year", 4),
    "y": ("year % 100", 2),
    "m": ("month", 2),
    "d": ("day", 2),
    "H": ("hour", 2),
    "I": ("(hour + 11) % 12 + 1", 2),
    "M": ("minute", 2),
    "S": ("second", 2),
    "f": ("microsecond", 6),
    "j": (_DAY_OF_YEAR, 3),
    "w": (f"({_WEEKDAY} + 1) % 7", 1),
    "u": (f"{_WEEKDAY} + 1", 1),
    "U": (f"({_DAY_OF_YEAR} + 6 - ({_WEEKDAY} + 1) % 7) // 7", 2),
    "W": (f"({_DAY_OF_YEAR} + 6 - {_WEEKDAY}) // 7", 2),
    "G": (f"{_ISO}[0]", 4),
    "V": (f"{_ISO}[1]", 2),
}
_NAMES = {"a": _WEEKDAY, "A": _WEEKDAY, "b": "month - 1", "B": "month - 1", "p": "hour // 12"}


@by_case
def format_fields(fields: Fields, offset: int | None, format: str) -> str:
    if not is_constant(format):
        bail("the date format is not a constant")
    if fields[0] <= 1000:
        bail()  # platforms pad such years differently
    return _printer(format, offset is not None)(*fields, 0 if offset is None else offset)


@folded
def _printer(format: str, is_aware: bool) -> Callable[..., str]:
    format = re.sub("%.", lambda found: _SHORTHANDS.get(found[0], found[0]), format)
    if not format.isascii() or "\0" in format:
        raise ValueError("a date format that is not ASCII")
    parts = re.findall("%[-:]?.?|.", format, re.DOTALL)
    body = [f"at = start = allocate({NAME_SIZE * len(parts)})"]
    body += [f"at = {_writer(part, is_aware)}" for part in parts]
    body += ["shrink(start, at - start)", "return make_text(start, at - start, True)"]
    header = "year, month, day, hour, minute, second, microsecond, offset"
    printer: Callable[..., str] = define(header, body, {**vars(intrinsics), **vars(gregorian), **globals()})
    return printer


def _writer(part: str, is_aware: bool) -> str:
    """An expression that writes one character or directive at `at`, and gives the end."""
    directive = part[1:]
    if part == "%%" or part[0] != "%":
        return f"_write_byte(at, {ord(part[0])})"
    if directive in _NUMBERS:
        return "_write_number(at, {}, {})".format(*_NUMBERS[directive])
    if directive in _NAMES:
        return f"_write_name(at, constant_address({name_table(directive)!r}), {_NAMES[directive]})"
    if directive == "e":
        return "_write_unpadded(_write_byte(at, 32) if day < 10 else at, day)"
    if directive == "z":
        return "write_offset(at, offset, False)" if is_aware else "at"
    if directive in ("-d", "-m", "-H", "-I") and date(2001, 1, 1).strftime("%-d") == "1":
        return f"_write_unpadded(at, {_NUMBERS[directive[1]][0]})"
    raise ValueError(f"{part} in a date format")


@unchecked
def _write_byte(at: Address, byte: int) -> Address:
    store_u8(at, byte)
    return at + 1


@unchecked
def _write_number(at: Address, value: int, digits: int) -> Address:
    """A constant number of digits, two at a time."""
    if digits == 1:
        return _write_byte(at, _ZERO + value)
    if digits > 2:
        return _write_number(_write_number(at, value // 100, digits - 2), value % 100, 2)
    tens = value * 103 >> 10
    store_u16(at, 0x3030 + tens + (value - 10 * tens << 8))
    return at + 2


def _write_unpadded(at: Address, value: int) -> Address:
    return _write_number(at, value, 1) if value < 10 else _write_number(at, value, 2)


@unchecked
def _write_name(at: Address, table: Address, index: int) -> Address:
    name = table + NAME_SIZE * index
    copy_bytes(at, name + 1, NAME_SIZE)
    return at + load_u8(name)


@unchecked
def write_offset(at: Address, offset: int, has_colon: bool) -> Address:
    size = -offset if offset < 0 else offset
    at = _write_number(_write_byte(at, _MINUS if offset < 0 else _PLUS), size // HOUR, 2)
    return _write_number(_write_byte(at, _COLON) if has_colon else at, size % HOUR // MINUTE, 2)
