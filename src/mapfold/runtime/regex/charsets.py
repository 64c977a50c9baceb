"""Sets of characters, as ints with one bit per code point and one for the end of the text."""

import importlib
import re
from functools import cache
from typing import Any

Chars = int

_parser = importlib.import_module("re._parser")
_compiler = importlib.import_module("re._compiler")

_PLANE = 0x10000
_CODE_POINTS = 17 * _PLANE

END: Chars = 1 << _CODE_POINTS
ANY: Chars = END - 1
ASCII: Chars = (1 << 0x80) - 1
WIDE: Chars = ANY & ~ASCII
NEWLINE: Chars = 1 << ord("\n")


def between(low: int, high: int) -> Chars:
    return (1 << high + 1) - (1 << low)


def matched_by(operator: Any, argument: Any, flags: int) -> Chars:
    """The characters that a parsed node of width one matches."""
    if operator.name == "ANY":
        return ANY if flags & re.DOTALL else ANY & ~NEWLINE
    if operator.name == "NOT_LITERAL":
        return ANY & ~matched_by(_parser.LITERAL, argument, flags)
    flags &= re.IGNORECASE | re.ASCII | re.UNICODE
    if operator.name == "LITERAL":
        # No character has another case outside its own plane.
        return _ask((operator, argument), flags, argument // _PLANE) if flags & re.I else 1 << argument
    if flags & re.IGNORECASE:
        return _ask((operator, tuple(argument)), flags)
    chars = 0
    for kind, value in argument:
        if kind.name == "LITERAL":
            chars |= 1 << value
        elif kind.name == "RANGE":
            chars |= between(*value)
        elif kind.name != "NEGATE":
            chars |= _ask((operator, ((kind, value),)), flags)
    return ANY & ~chars if argument and argument[0][0].name == "NEGATE" else chars


def word_characters(flags: int) -> Chars:
    return matched_by(_parser.IN, [(_parser.CATEGORY, _parser.CATEGORY_WORD)], flags & ~re.IGNORECASE)


@cache
def _ask(node: tuple[Any, Any], flags: int, plane: int | None = None) -> Chars:
    """Try a node on every character, so that case folding and categories are this Python's own."""
    state = _parser.State()
    state.flags = flags
    operator, argument = node
    body = _parser.SubPattern(state, [(operator, list(argument) if operator.name == "IN" else argument)])
    repeat = _parser.SubPattern(state, [(_parser.MAX_REPEAT, (1, _parser.MAXREPEAT, body))])
    start, stop = (0, _CODE_POINTS) if plane is None else (plane * _PLANE, (plane + 1) * _PLANE)
    runs = _compiler.compile(repeat, flags).finditer(_every_character(), start, stop)
    return sum(between(run.start(), run.end() - 1) for run in runs)


@cache
def _every_character() -> str:
    units = bytearray(4 * _CODE_POINTS)  # filled by column, which is ten times as fast as calling chr
    units[0::4] = bytes(range(256)) * (_CODE_POINTS // 256)
    units[1::4] = b"".join(bytes([byte]) * 256 for byte in range(256)) * 17
    units[2::4] = b"".join(bytes([plane]) * _PLANE for plane in range(17))
    return units.decode("utf-32-le", "surrogatepass")


def is_bytewise(chars: Chars) -> bool:
    """Whether one byte decides membership: the set has all non-ASCII characters, or none."""
    return chars & WIDE in (0, WIDE)


def widened(chars: Chars) -> Chars:
    """The smallest bytewise superset."""
    return chars | WIDE if chars & WIDE else chars


def byte_ranges(chars: Chars) -> list[tuple[int, int]]:
    """The bytes that occur in members, as inclusive ranges. Any non-ASCII member stands for them all."""
    bits = chars & ASCII | (between(0x80, 0xFF) if chars & WIDE else 0)
    return [(run.start(), run.end() - 1) for run in re.finditer("1+", f"{bits:b}"[::-1])]


def bitmap(chars: Chars) -> bytes:
    """A table for `scanning.has`: the code point from which all answers are alike, then a bit for each."""
    chars &= ANY
    limit = max((ANY & ~chars if chars >> _CODE_POINTS - 1 else chars).bit_length(), 0x80)
    return limit.to_bytes(4, "little") + (chars & between(0, limit)).to_bytes(limit // 8 + 1, "little")
