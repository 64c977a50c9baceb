"""Taking characters off the ends of a string."""

from mapfold.runtime.intrinsics import (
    Address,
    constant_address,
    is_constant,
    known_ascii,
    load_u8,
    make_text,
    text_address,
    text_size,
    unlikely,
)
from mapfold.runtime.markers import folded, outlined, replaces, unchecked
from mapfold.runtime.text.finding import has_prefix, has_suffix
from mapfold.runtime.text.search import find_bytes
from mapfold.runtime.text.unicode import decode, is_space, previous_start, sequence_size
from mapfold.runtime.text.views import piece, require_text

_WHITE_SPACE = (
    "\t\n\v\f\r\x1c\x1d\x1e\x1f \x85\xa0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009"
    "\u200a\u2028\u2029\u202f\u205f\u3000"
)


@replaces(str.strip)
def strip(text: str, chars: str | None = None, /) -> str:
    return _trim(text, chars, True, True)


@replaces(str.lstrip)
def lstrip(text: str, chars: str | None = None, /) -> str:
    return _trim(text, chars, True, False)


@replaces(str.rstrip)
def rstrip(text: str, chars: str | None = None, /) -> str:
    return _trim(text, chars, False, True)


@folded
def _suspect_bytes(chars: str | None, edge: int) -> bytes:
    """For each byte: 1 if it is one of `chars`, 2 if it could be the first or last byte of one, or 0."""
    table = bytearray(256)
    for character in chars if chars is not None else _WHITE_SPACE:
        table[character.encode("utf-8", "surrogatepass")[edge]] = 1 if character.isascii() else 2
    return bytes(table)


@unchecked
def _trim(text: str, chars: str | None, trims_start: bool, trims_end: bool) -> str:
    """One byte comes off each end without a branch, which is all that most words and lines need."""
    if chars is not None:
        require_text(chars)
    start = text_address(text)
    end = start + text_size(text)
    suspect = 1
    if is_constant(chars) and start < end:
        suspect = 0
        if trims_start:
            table = constant_address(_suspect_bytes(chars, 0))
            start += load_u8(table + load_u8(start)) & 1
            suspect |= load_u8(table + load_u8(start))
        if trims_end and start < end:
            table = constant_address(_suspect_bytes(chars, -1))
            end -= load_u8(table + load_u8(end - 1)) & 1
            if start < end:
                suspect |= load_u8(table + load_u8(end - 1))
    if unlikely(suspect != 0):
        start, end = _trim_code_points(start, end, chars, trims_start, trims_end)
    return make_text(start, end - start, known_ascii(text))


@outlined
def _trim_code_points(
    start: Address, end: Address, chars: str | None, trims_start: bool, trims_end: bool
) -> tuple[Address, Address]:
    while trims_start and start < end and _is_among(start, chars):
        start += sequence_size(load_u8(start))
    while trims_end and start < end and _is_among(previous_start(end), chars):
        end = previous_start(end)
    return start, end


def _is_among(address: Address, chars: str | None) -> bool:
    if chars is None:
        return is_space(decode(address)[0])
    return find_bytes(text_address(chars), text_size(chars), address, sequence_size(load_u8(address))) >= 0


@replaces(str.removeprefix)
def removeprefix(text: str, prefix: str, /) -> str:
    return piece(text, text_size(prefix) if has_prefix(text, prefix) else 0, text_size(text))


@replaces(str.removesuffix)
def removesuffix(text: str, suffix: str, /) -> str:
    return piece(text, 0, text_size(text) - (text_size(suffix) if has_suffix(text, suffix) else 0))
