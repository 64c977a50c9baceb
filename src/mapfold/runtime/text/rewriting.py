"""`join`, `replace` and `translate`."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NoReturn

from mapfold.runtime.intrinsics import (
    Address,
    bail,
    constant_address,
    is_constant,
    known_ascii,
    load_u8,
    store_u8,
    text_address,
    text_size,
)
from mapfold.runtime.markers import by_case, folded, models, outlined, replaces, unchecked
from mapfold.runtime.text.builder import TextBuilder, write_text
from mapfold.runtime.text.finding import contains, rfind
from mapfold.runtime.text.operators import character_at, characters, code_point, from_code_point, get_item
from mapfold.runtime.text.search import find_bytes
from mapfold.runtime.text.views import piece, require_int, require_text


@replaces(str.join)
def join(separator: str, iterable: Iterable[str], /) -> str:
    """Every item gets a separator, and the last is taken back, so that no turn of the loop is special."""
    builder = TextBuilder()
    for item in iterable:
        _append_item(builder, item, separator)
    if builder.end > builder.start:
        builder.end -= text_size(separator)
    builder.is_ascii &= known_ascii(separator)
    return builder.finish()


@by_case
@unchecked
def _append_item(builder: TextBuilder, item: str, separator: str) -> None:
    require_text(item)
    target = builder.reserve(text_size(item) + text_size(separator))
    builder.end = write_text(write_text(target, item), separator)
    builder.is_ascii &= known_ascii(item)


@replaces(str.replace)
def replace(text: str, old: str, new: str, count: int = -1, /) -> str:
    require_text(old)
    require_text(new)
    if text_size(old) == 0:
        bail()
    return _replace(text, old, new, require_int(count))


@outlined
@unchecked
def _replace(text: str, old: str, new: str, count: int) -> str:
    address, size = text_address(text), text_size(text)
    found = find_bytes(address, size, text_address(old), text_size(old))
    if found < 0:
        return text
    builder = TextBuilder(size)
    offset = 0
    while found >= 0 and count != 0:
        _append_item(builder, piece(text, offset, offset + found), new)
        offset += found + text_size(old)
        count -= count > 0
        found = find_bytes(address + offset, size - offset, text_address(old), text_size(old))
    builder.append(piece(text, offset, size))
    builder.is_ascii &= known_ascii(new)
    return builder.finish()


# In a table of bytes, what is no ASCII replacement.
_DELETED = 0x80
_WIDE = 0xFF


@models(dict)
@dataclass(frozen=True, eq=False)
class Translation:
    """What `str.maketrans` makes of constant strings. It is good only for `translate`."""

    sources: str
    targets: str
    deleted: str
    byte_table: Address

    def __len__(self) -> NoReturn:
        bail("str.maketrans is compiled only for str.translate")

    def __eq__(self, other: object) -> NoReturn:
        bail("str.maketrans is compiled only for str.translate")


@folded
def _byte_table(sources: str, targets: str, deleted: str) -> bytes:
    mapping = str.maketrans(sources, targets, deleted)
    codes = [mapping.get(code, code) for code in range(0x80)]
    ascii_rows = bytes(_DELETED if code is None else code if code < 0x80 else _WIDE for code in codes)
    return ascii_rows + bytes([_WIDE]) * 0x80


@replaces(str.maketrans)
def maketrans(x: Any, y: str | None = None, z: str = "", /) -> Any:
    if y is None:
        if type(x) is not dict or text_size(z):
            bail()
        return {_table_key(key): value for key, value in x.items()}
    if not (is_constant(x) and is_constant(y) and is_constant(z)):
        bail("str.maketrans needs constant strings")
    return Translation(x, y, z, constant_address(_byte_table(x, y, z)))


@by_case
def _table_key(key: Any) -> Any:
    if isinstance(key, str):
        return code_point(key)
    require_int(key)
    return key


@replaces(str.translate)
def translate(text: str, table: Any, /) -> str:
    if isinstance(table, Translation):
        return _translate_bytes(text, table.sources, table.targets, table.deleted, table.byte_table)
    if type(table) is not dict:
        bail("str.translate needs a plain dict")
    builder = TextBuilder(text_size(text))
    for character in characters(text):
        _append_translated(builder, table.get(code_point(character), character))
    return builder.finish()


@by_case
def _append_translated(builder: TextBuilder, replacement: Any) -> None:
    if replacement is not None:
        builder.append(replacement if isinstance(replacement, str) else from_code_point(replacement))


@outlined
@unchecked
def _translate_bytes(text: str, sources: str, targets: str, deleted: str, byte_table: Address) -> str:
    at = text_address(text)
    end = at + text_size(text)
    builder = TextBuilder(text_size(text))
    while True:
        target = builder.reserve(end - at)
        while at < end:
            byte = load_u8(byte_table + load_u8(at))
            if byte == _WIDE:
                break
            store_u8(target, byte)
            target += 1 - (byte >> 7)
            at += 1
        builder.end = target
        if at == end:
            return builder.finish()
        character = character_at(text, at - text_address(text))
        at += text_size(character)
        if not contains(deleted, character):
            position = rfind(sources, character)
            builder.append(character if position < 0 else get_item(targets, position))
