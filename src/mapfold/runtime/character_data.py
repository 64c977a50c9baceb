"""`unicodedata`, from tables of the alphabets and punctuation below `_LIMIT`. Other characters bail out."""

import unicodedata
from typing import Any

from mapfold.runtime.intrinsics import (
    Address,
    bail,
    constant_address,
    known_ascii,
    load_u8,
    load_u16,
    make_text,
    text_address,
    text_size,
)
from mapfold.runtime.markers import folded, outlined, replaces, unchecked
from mapfold.runtime.text.builder import TextBuilder
from mapfold.runtime.text.unicode import all_ascii, decode
from mapfold.runtime.text.views import require_text

_LIMIT = 0x2200
_UNCHANGED, _DEPENDS_ON_NEIGHBOURS = 0, 1
_HANGUL_JAMO = range(0x1100, 0x1200)


@replaces(unicodedata.category)
@unchecked
def category(character: str, /) -> str:
    return make_text(constant_address(_categories()) + 2 * _code_of(character), 2, True)


@replaces(unicodedata.combining)
def combining(character: str, /) -> int:
    return load_u8(constant_address(_combining_classes()) + _code_of(character))


def _code_of(character: str) -> int:
    require_text(character)
    if text_size(character) == 0:
        bail()
    code, size = decode(text_address(character))
    if size != text_size(character) or code >= _LIMIT:
        bail()
    return code


@folded
def _categories() -> bytes:
    return "".join(unicodedata.category(chr(code)) for code in range(_LIMIT)).encode()


@folded
def _combining_classes() -> bytes:
    return bytes(unicodedata.combining(chr(code)) for code in range(_LIMIT))


@replaces(unicodedata.normalize)
def normalize(form: str, text: str, /) -> str:
    require_text(text)
    table = constant_address(_normal_forms(form))
    if known_ascii(text) or all_ascii(text_address(text), text_size(text)):
        return text
    return _normalized(table, text_address(text), text_address(text) + text_size(text))


@folded
def _normal_forms(form: Any) -> bytes:
    """Two bytes for each character. Unless they are special, they say where its form lies, after its size.

    Text can be normalised a character at a time unless one starts with a mark or a jamo, which may move
    or join the character before.
    """
    places, forms = bytearray(), bytearray()
    for character in map(chr, range(_LIMIT)):
        normal, first = unicodedata.normalize(form, character), unicodedata.normalize("NFKD", character)[0]
        if unicodedata.category(first).startswith("M") or ord(first) in _HANGUL_JAMO:
            place = _DEPENDS_ON_NEIGHBOURS
        elif normal == character:
            place = _UNCHANGED
        else:
            place = 2 * _LIMIT + len(forms)
            forms += bytes([len(normal.encode())]) + normal.encode()
        places += place.to_bytes(2, "little")
    return bytes(places + forms)


@outlined
@unchecked
def _normalized(table: Address, at: Address, end: Address) -> str:
    builder = TextBuilder(end - at)
    while at < end:
        code, size = decode(at)
        place = load_u16(table + 2 * code) if code < _LIMIT else _DEPENDS_ON_NEIGHBOURS
        if place == _DEPENDS_ON_NEIGHBOURS:
            bail()
        if place == _UNCHANGED:
            builder.append_bytes(at, size, False)
        else:
            builder.append_bytes(table + (place + 1), load_u8(table + place), False)
        at += size
    return builder.finish()
