"""Bytes, digests, bases and hashes. BINARY is held as text, with surrogate escapes."""

import binascii
import hashlib
import re
import struct
import zlib
from typing import Any

from mapfold.errors import UsageError
from mapfold.languages.relational.library.numbers import wrap
from mapfold.plan.chains import row_logic

_DIGITS = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"
_CHARSETS = ("US-ASCII", "ISO-8859-1", "UTF-8", "UTF-16BE", "UTF-16LE", "UTF-16")
_MURMUR_SEED, _WORD = 104_729, 0xFFFFFFFF
_BASE64 = re.compile(r"[A-Za-z0-9+/]*={0,2}")


def _bytes(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def _binary(data: bytes) -> str:
    return data.decode("utf-8", "surrogateescape")


@row_logic
def byte_count(text: str) -> int:
    return len(text) if text.isascii() else len(_bytes(text))


@row_logic
def md5(text: str) -> str:
    return hashlib.md5(text.encode() if text.isascii() else _bytes(text)).hexdigest()


@row_logic
def crc32(text: str) -> int:
    return zlib.crc32(text.encode() if text.isascii() else _bytes(text))


def sha1(text: str) -> str:
    return hashlib.sha1(_bytes(text)).hexdigest()


def sha2(text: str, bits: int) -> str | None:
    return (
        hashlib.new(f"sha{bits or 256}", _bytes(text)).hexdigest()
        if bits in (0, 224, 256, 384, 512)
        else None
    )


def to_base64(text: str) -> str:
    return binascii.b2a_base64(_bytes(text), newline=False).decode()


def from_base64(text: str) -> str | None:
    try:
        return _binary(binascii.a2b_base64(_bytes(text) + b"=="))
    except binascii.Error:
        return None


def stored_binary(text: str) -> str:
    """A text file's BINARY field is Base64 if it can be."""
    decoded = from_base64(text) if _BASE64.fullmatch(text) else None
    return text if decoded is None else decoded


def to_hex(text: str) -> str:
    return _bytes(text).hex().upper()


def from_hex(text: str) -> str | None:
    try:
        return _binary(binascii.a2b_hex("0" * (len(text) % 2) + text))
    except ValueError:
        return None


def _charset(name: str) -> str:
    if name.upper().replace("UTF8", "UTF-8") not in _CHARSETS:
        raise UsageError(f"the character set {name!r} is not one of {', '.join(_CHARSETS)}")
    return name.upper()


def encoded(text: str, charset: str) -> str:
    if _charset(charset) == "UTF-16":  # Java's is big-endian, after a byte order mark
        text, charset = "\ufeff" + text, "UTF-16BE"
    return _binary(text.encode(charset, "replace"))


def decoded(data: str, charset: str) -> str:
    is_unmarked = _charset(charset) == "UTF-16" and _bytes(data)[:2] not in (b"\xfe\xff", b"\xff\xfe")
    return _bytes(data).decode("UTF-16BE" if is_unmarked else charset, "replace")


@row_logic
def unsigned_digits(number: int, base: int) -> str:
    number, digits = number if number >= 0 else number + 2**64, ""
    while number or not digits:
        number, digits = number // base, _DIGITS[number % base] + digits
    return digits


@row_logic
def in_base(text: str, old: int, new: int) -> str | None:
    """Reads up to the first bad digit, as 64 bits. A negative `new` base asks for a sign."""
    if not (text and 2 <= old <= 36 and 2 <= abs(new) <= 36):
        return None
    number = 0
    for letter in text.upper().removeprefix("-"):
        if (digit := _DIGITS[:old].find(letter)) < 0:
            break
        number = number * old + digit
    if number >> 62 > 3:
        number = -1
    elif text[0] == "-":
        number = -number
    number = wrap(number, 64)
    return (
        "-" + unsigned_digits(-number, -new) if new < 0 and number < 0 else unsigned_digits(number, abs(new))
    )


@row_logic
def hash_of_long(number: int) -> int:
    return wrap((number ^ number >> 32) & 0xFFFFFFFF, 32)


def hash_of_float(number: float, is_double: bool) -> int:
    if is_double:
        return hash_of_long(struct.unpack("q", struct.pack("d", number))[0])
    return int(struct.unpack("i", struct.pack("f", number))[0])


@row_logic
def hash_of_parts(hashes: Any) -> int:
    result = 0
    for each in hashes:
        result = wrap(31 * result + each, 32)
    return result


@row_logic
def hash_of_text(text: str) -> int:
    if text.isascii():
        return hash_of_parts(map(ord, text))
    return hash_of_parts([wrap(byte, 8) for byte in _bytes(text)])


@row_logic
def _times(word: int, factor: int) -> int:
    """Modulo 2 ** 32, in halves that 64 bits can hold."""
    return (word * (factor & 0xFFFF) + ((word * (factor >> 16) & 0xFFFF) << 16)) & _WORD


@row_logic
def _rotated(word: int, places: int) -> int:
    return (word << places | word >> 32 - places) & _WORD


@row_logic
def _scrambled(word: int) -> int:
    return _times(_rotated(_times(word, 0xCC9E2D51), 15), 0x1B873593)


@row_logic
def _murmur(data: list[int]) -> int:
    """MurmurHash3 as Hive has it, in which the bytes after the last whole word are signed."""
    state, whole, tail = _MURMUR_SEED, len(data) // 4 * 4, 0
    for at in range(0, whole, 4):
        word = data[at] | data[at + 1] << 8 | data[at + 2] << 16 | data[at + 3] << 24
        state = (_rotated(state ^ _scrambled(word), 13) * 5 + 0xE6546B64) & _WORD
    for at in range(whole, len(data)):
        tail ^= wrap(data[at], 8) << 8 * (at - whole)
    state ^= _scrambled(tail & _WORD) ^ len(data)
    state = _times(state ^ state >> 16, 0x85EBCA6B)
    state = _times(state ^ state >> 13, 0xC2B2AE35)
    return wrap(state ^ state >> 16, 32)


@row_logic
def murmur_of_text(text: str) -> int:
    return _murmur([ord(each) for each in text] if text.isascii() else list(_bytes(text)))


@row_logic
def murmur_of_number(number: int, width: int) -> int:
    return _murmur([number >> 8 * (width - 1 - place) & 0xFF for place in range(width)])


@row_logic
def bucket_of(code: int, count: int) -> int:
    return (code & 0x7FFFFFFF) % count
