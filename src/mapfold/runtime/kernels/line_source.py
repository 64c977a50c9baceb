"""Reading lines from a block, as `storage.formats.lines` does."""

from typing import Any

from mapfold.runtime.intrinsics import (
    VECTOR,
    Address,
    bail,
    load_u8,
    load_u16,
    low_bits,
    make_text,
    match_byte,
    match_range,
    select,
    trailing_zeros,
    unlikely,
)
from mapfold.runtime.markers import outlined, unchecked
from mapfold.runtime.text.unicode import is_valid_utf8

_LINE_FEED, _RETURN, _TAB, _SPACE = b"\n\r\t "
_RETURN_AND_LINE_FEED = _RETURN | _LINE_FEED << 8


@unchecked
def line_ends(at: Address, end: Address, is_raw: bool = False) -> int:
    """Where in one vector a line must end. All that lies past `end` is such a place."""
    return match_byte(at, _LINE_FEED) | (0 if is_raw else match_byte(at, _RETURN)) | ~low_bits(end - at)


@unchecked
def after_ending(stop: Address) -> Address:
    return stop + select(load_u16(stop) == _RETURN_AND_LINE_FEED, 2, 1)


@unchecked
def read_line(start: Address, end: Address, is_raw: bool = False) -> tuple[Any, Address]:
    """The line at `start`, and where the next begins."""
    at, wide = start, 0
    while True:
        length = trailing_zeros(line_ends(at, end, is_raw))
        wide |= match_range(at, 0x80, 0xFF) & low_bits(length)
        if length < VECTOR:
            break
        at += VECTOR
    stop = at + length
    if wide and not is_valid_utf8(start, stop - start):
        bail()
    return make_text(start, stop - start, wide == 0), after_ending(stop)


def after_blank_lines(start: Address, end: Address, filler: int = _SPACE) -> Address:
    """Passes over lines of nothing but spaces, tabs and `filler`."""
    first = load_u8(start)
    return _after_blank_lines(start, end, filler) if unlikely(first <= _SPACE or first == filler) else start


@outlined
@unchecked
def _after_blank_lines(start: Address, end: Address, filler: int) -> Address:
    at = start
    while at < end:
        byte = load_u8(at)
        at += 1
        if byte == _LINE_FEED or byte == _RETURN:
            start = at
        elif byte != _SPACE and byte != _TAB and byte != filler:
            return start
    return end
