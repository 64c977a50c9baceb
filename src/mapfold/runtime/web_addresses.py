"""The parts of `urllib.parse` and `os.path` that work in bytes or in C. The rest compiles as it is."""

import os
from urllib.parse import unquote

from mapfold.runtime.intrinsics import (
    Address,
    allocate,
    bail,
    load_u8,
    make_text,
    store_u8,
    text_address,
    text_size,
)
from mapfold.runtime.markers import outlined, replaces, unchecked
from mapfold.runtime.text.unicode import is_valid_utf8
from mapfold.runtime.text.views import require_text

_PERCENT = ord("%")


@replaces(os.fspath)
def path_text(path: str) -> str:
    require_text(path)
    return path


@replaces(unquote)
def unquoted(string: str, encoding: str | None = "utf-8", errors: str | None = "replace") -> str:
    require_text(string)
    if "%" not in string:
        return string
    if encoding is not None and encoding != "utf-8":
        bail("unquote() in another encoding")
    return _decoded(text_address(string), text_address(string) + text_size(string))


@outlined
@unchecked
def _decoded(at: Address, end: Address) -> str:
    start = out = allocate(end - at)
    while at < end:
        byte = load_u8(at)
        if byte == _PERCENT and end - at > 2 and (code := _digit(at + 1) << 4 | _digit(at + 2)) < 0x100:
            byte = code
            at += 2
        store_u8(out, byte)
        at, out = at + 1, out + 1
    if not is_valid_utf8(start, out - start):
        bail()
    return make_text(start, out - start, False)


@unchecked
def _digit(at: Address) -> int:
    """A hexadecimal digit's value, or else 0x100."""
    byte = load_u8(at)
    if ord("0") <= byte <= ord("9"):
        return byte - ord("0")
    return (byte | 0x20) - ord("a") + 10 if ord("a") <= byte | 0x20 <= ord("f") else 0x100
