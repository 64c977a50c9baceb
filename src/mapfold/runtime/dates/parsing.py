"""`strptime`. A constant format becomes a function of its own; any other is interpreted.

CPython matches a regex. Both follow that regex's first path, and bail out if another might match.
"""

import re
import warnings
from collections.abc import Callable
from datetime import datetime

from mapfold.runtime import intrinsics
from mapfold.runtime.dates import reading
from mapfold.runtime.dates.support import Fields, define, name_table
from mapfold.runtime.intrinsics import (
    Address,
    Bailout,
    bail,
    is_constant,
    load_u8,
    shift_left,
    text_address,
    text_size,
)
from mapfold.runtime.markers import folded, outlined, unchecked
from mapfold.runtime.text.unicode import all_ascii, within
from mapfold.runtime.text.views import require_text

_PERCENT, _ZERO, _NINE, _A, _LOWER_A, _LOWER_Z = b"%09Aaz"

# The variable that each directive sets, and how it is read.
_READERS = {
    "Y": ("year", "read_exactly(address, at, size, 4)"),
    "y": ("year", "read_exactly(address, at, size, 2)"),
    "m": ("month", "read_short(address, at, size, 1, 12)"),
    "d": ("day", "read_short(address, at, size, 1, 31)"),
    "H": ("hour", "read_short(address, at, size, 0, 23)"),
    "I": ("hour", "read_short(address, at, size, 1, 12)"),
    "M": ("minute", "read_short(address, at, size, 0, 59)"),
    "S": ("second", "read_short(address, at, size, 0, 61)"),
    "f": ("microsecond", "read_fraction(address, at, size)"),
    "z": ("offset", "read_offset(address, at, size)"),
}
_NAMED = {"b": "month", "B": "month", "a": "_", "A": "_", "p": "half"}

_START = ["year, month, day, half = 1900, 1, 1, 1", "hour = minute = second = microsecond = offset = at = 0"]
_FINISH = [
    "if at != size:",
    "    return _mismatch(address, size, may_backtrack)",
    "if used & _SHORT_YEAR:",
    "    year += 2000 if year < 69 else 1900",
    "if used & _HALF_DAY_HOUR:",
    "    hour = hour % 12 + 12 * (half - 1)",
    "return (year, month, day, hour, minute, second, microsecond), used & _ZONE != 0, offset",
]

Parsed = tuple[
    Fields, bool, int
]  # fields that may be out of range, whether there is an offset, and the offset


def _bits(directives: str) -> int:
    return sum(1 << ord(letter) - _A for letter in directives)


_KNOWN = _bits("".join([*_READERS, *_NAMED]))
_MAY_BE_SHORTER = _bits("mdHIMSfz")
_NUMERIC = _bits("YymdHIMSf")
_DAY, _YEARS, _SHORT_YEAR, _HOURS, _HALF_DAY_HOUR, _ZONE = map(_bits, ["d", "Yy", "y", "HI", "I", "z"])


@folded
def _needs_year() -> bool:
    """Whether this Python refuses a day of the month without a year."""
    with warnings.catch_warnings(action="ignore"):
        try:
            datetime.strptime("1", "%d")
        except ValueError:
            return True
    return False


def parse_format(text: str, format: str) -> Parsed:
    require_text(text)
    require_text(format)
    if is_constant(format):
        return _parser(format)(text_address(text), text_size(text))
    return interpreter()(text_address(text), text_size(text), text_address(format), text_size(format))


@outlined
@unchecked
def _survey(format: Address, size: int) -> tuple[int, bool]:
    """A format's directives, as bits, and whether one could give up a digit to what follows it."""
    if not all_ascii(format, size):
        bail()
    end = format + size
    used = previous = 0
    may_backtrack = False
    while format < end:
        byte, bit = load_u8(format), 0
        if byte == _PERCENT:
            format += 1
            letter = load_u8(format) if format < end else 0
            if letter != _PERCENT:
                bit = shift_left(1, letter - _A) if within(letter, _A, _LOWER_Z) else 0
                if not bit & _KNOWN & ~used:
                    bail()
        if previous & _MAY_BE_SHORTER and (bit & _NUMERIC or within(byte, _ZERO, _NINE)):
            may_backtrack = True
        used, previous = used | bit, bit
        format += 1
    if (
        used & _YEARS == _YEARS
        or used & _HOURS == _HOURS
        or (used & _DAY and not used & _YEARS and _needs_year())
    ):
        bail()
    return used, may_backtrack


@folded
def _parser(format: str) -> Callable[[Address, int], Parsed]:
    try:
        used, may_backtrack = _survey(text_address(format), text_size(format))
    except Bailout:
        raise ValueError(f"the date format {format!r}") from None
    body = [*_START, f"used, may_backtrack = {used}, {may_backtrack}", "while True:"]
    for part in re.findall(r"%.|\s+|.", format):
        body += [f"    {_reader(part)}", "    if at < 0:", "        break"]
    return _define("address, size", [*body, "    break", *_FINISH])


@folded
def interpreter() -> Callable[[Address, int, Address, int], Parsed]:
    body = [
        *_START,
        "used, may_backtrack = _survey(format, format_size)",
        "end = format + format_size",
        "while format < end and at >= 0:",
        "    byte, letter = load_u8(format), load_u8(format + 1)",
        "    format += 2 if byte == _PERCENT else 1",
        "    if is_ascii_space(byte):",
        "        if format == end or not is_ascii_space(letter):",
        f"            {_reader(' ')}",
        "    elif byte != _PERCENT or letter == _PERCENT:",
        "        at = _read_literal(address, at, size, byte)",
    ]
    for directive in [*_READERS, *_NAMED]:
        body += [f"    elif letter == {ord(directive)}:", f"        {_reader('%' + directive)}"]
    return _define("address, size, format, format_size", body + _FINISH)


def _define(header: str, body: list[str]) -> Callable[..., Parsed]:
    parser: Callable[..., Parsed] = define(header, body, {**vars(intrinsics), **vars(reading), **globals()})
    return parser


def _reader(part: str) -> str:
    """A statement that reads what one part of a format stands for."""
    directive = part[1:]
    if part.isspace():
        return "at = read_space(address, at, size)"
    if directive in _READERS:
        return "{}, at = {}".format(*_READERS[directive])
    if directive in _NAMED:
        table = f"constant_address({name_table(directive).lower()!r})"
        return f"{_NAMED[directive]}, at = read_name(address, at, size, {table})"
    return f"at = _read_literal(address, at, size, {ord(part[0])})"


@unchecked
def _read_literal(address: Address, at: int, size: int, byte: int) -> int:
    case_bit = 0x20 if _LOWER_A <= byte | 0x20 <= _LOWER_Z else 0
    return at + 1 if at < size and load_u8(address + at) | case_bit == byte | case_bit else -1


@outlined
def _mismatch(address: Address, size: int, may_backtrack: bool) -> Parsed:
    if may_backtrack or not all_ascii(address, size):  # other scripts have digits and spaces too
        bail()
    return reading.INVALID, False, 0
