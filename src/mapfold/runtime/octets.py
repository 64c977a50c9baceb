"""The `bytes` that come from encoding text, and their checksums."""

import binascii
import codecs
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from mapfold.runtime.intrinsics import (
    Address,
    allocate,
    bail,
    constant_address,
    known_ascii,
    load_u8,
    load_u32,
    make_text,
    store_u8,
    text_address,
    text_size,
    unlikely,
)
from mapfold.runtime.markers import folded, models, outlined, replaces, unchecked
from mapfold.runtime.text.search import find_byte
from mapfold.runtime.text.unicode import SURROGATE_LEAD, all_ascii, is_valid_utf8
from mapfold.runtime.text.views import require_int

_ALL_32_BITS = 0xFFFFFFFF
_QUESTION_MARK = ord("?")


@models(bytes)
@dataclass(frozen=True, eq=False)
class Bytes:
    """The UTF-8 of a text without surrogates."""

    text: str

    def __len__(self) -> int:
        return text_size(self.text)

    @unchecked
    def __iter__(self) -> Iterator[int]:
        for offset in range(text_size(self.text)):
            yield load_u8(text_address(self.text) + offset)

    def decode(self, encoding: str = "utf-8", errors: str = "strict") -> str:
        if _is_ascii_codec(encoding, errors) and not _is_ascii(self.text):
            bail()
        return self.text


@replaces(str.encode)
def encode(text: str, /, encoding: str = "utf-8", errors: str = "strict") -> Bytes:
    if not _is_ascii_codec(encoding, errors):
        address, size = text_address(text), text_size(text)
        if unlikely(find_byte(address, size, SURROGATE_LEAD) >= 0) and not is_valid_utf8(address, size):
            bail()
        return Bytes(text)
    if _is_ascii(text):
        return Bytes(text)
    if errors == "strict":
        raise UnicodeEncodeError("", "", 0, 0, "")
    return Bytes(_ascii_part(text_address(text), text_size(text), errors == "replace"))


def _is_ascii(text: str) -> bool:
    return known_ascii(text) or all_ascii(text_address(text), text_size(text))


@folded
def _is_ascii_codec(encoding: str, errors: str) -> bool:
    """Otherwise it is UTF-8."""
    name = codecs.lookup(encoding).name
    if name not in ("ascii", "utf-8") or errors not in ("strict", "ignore", "replace"):
        raise ValueError(f"the encoding {encoding!r} with errors={errors!r}")
    return name == "ascii"


@outlined
@unchecked
def _ascii_part(address: Address, size: int, marks_gaps: bool) -> str:
    start = out = allocate(size)
    for offset in range(size):
        byte = load_u8(address + offset)
        if byte < 0x80 or (marks_gaps and byte >= 0xC0):
            store_u8(out, byte if byte < 0x80 else _QUESTION_MARK)
            out += 1
    return make_text(start, out - start, True)


def span_of(data: Any) -> tuple[Address, int]:
    if not isinstance(data, Bytes):
        bail("bytes that do not come from str.encode")
    return text_address(data.text), text_size(data.text)


@replaces(zlib.crc32, binascii.crc32)
def crc32(data: Any, value: Any = 0, /) -> int:
    return _crc(*span_of(data), require_int(value) & _ALL_32_BITS)


@folded
def _crc_table() -> bytes:
    remainders = (zlib.crc32(bytes([byte]), _ALL_32_BITS) ^ _ALL_32_BITS for byte in range(256))
    return b"".join(remainder.to_bytes(4, "little") for remainder in remainders)


@outlined
@unchecked
def _crc(address: Address, size: int, value: int) -> int:
    table, state = constant_address(_crc_table()), value ^ _ALL_32_BITS
    for offset in range(size):
        state = load_u32(table + 4 * ((state ^ load_u8(address + offset)) & 0xFF)) ^ state >> 8
    return state ^ _ALL_32_BITS
