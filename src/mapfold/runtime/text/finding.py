"""Looking for one string in another."""

from collections.abc import Callable
from typing import Any

from mapfold.runtime.intrinsics import is_fixed_tuple, load_u8, text_address, text_size
from mapfold.runtime.markers import by_case, outlined, replaces, unchecked
from mapfold.runtime.text.search import count_byte, find_bytes, find_text, rfind_bytes, same_bytes
from mapfold.runtime.text.views import clamped_offset, index_at, offset_of, piece, require_int, require_text

_MOST_UNROLLED = 6


def _window(text: str, start: int | None, end: int | None) -> tuple[int, int]:
    """The byte offsets between which to look. If they cross, not even the empty string is found."""
    first = 0 if start is None else offset_of(text, require_int(start))
    return 0 if first < 0 else first, clamped_offset(text, end, text_size(text))


@replaces(str.__contains__)
def contains(text: str, sub: str, /) -> bool:
    require_text(sub)
    return find_text(text_address(text), text_size(text), sub) >= 0


@replaces(str.find)
@unchecked
def find(text: str, sub: str, start: int | None = None, end: int | None = None, /) -> int:
    require_text(sub)
    first, last = _window(text, start, end)
    found = find_text(text_address(text) + first, last - first, sub) if first <= last else -1
    return index_at(text, first + found) if found >= 0 else -1


@replaces(str.rfind)
@unchecked
def rfind(text: str, sub: str, start: int | None = None, end: int | None = None, /) -> int:
    require_text(sub)
    first, last = _window(text, start, end)
    if first > last:
        return -1
    found = rfind_bytes(text_address(text) + first, last - first, text_address(sub), text_size(sub))
    return index_at(text, first + found) if found >= 0 else -1


def _present(position: int) -> int:
    if position < 0:
        raise ValueError
    return position


@replaces(str.index)
def index(text: str, sub: str, start: int | None = None, end: int | None = None, /) -> int:
    return _present(find(text, sub, start, end))


@replaces(str.rindex)
def rindex(text: str, sub: str, start: int | None = None, end: int | None = None, /) -> int:
    return _present(rfind(text, sub, start, end))


@replaces(str.count)
def count(text: str, sub: str, start: int | None = None, end: int | None = None, /) -> int:
    require_text(sub)
    first, last = _window(text, start, end)
    return _occurrences(piece(text, first, last), sub) if first <= last else 0


@outlined
@unchecked
def _occurrences(text: str, sub: str) -> int:
    address, size = text_address(text), text_size(text)
    if text_size(sub) == 0:
        return index_at(text, size) + 1
    if text_size(sub) == 1:
        return count_byte(address, size, load_u8(text_address(sub)))
    total = offset = 0
    while True:
        found = find_bytes(address + offset, size - offset, text_address(sub), text_size(sub))
        if found < 0:
            return total
        total += 1
        offset += found + text_size(sub)


@by_case
def has_prefix(text: str, prefix: str) -> bool:
    require_text(prefix)
    size = text_size(prefix)
    return size <= text_size(text) and same_bytes(text_address(text), text_address(prefix), size)


@by_case
@unchecked
def has_suffix(text: str, suffix: str) -> bool:
    require_text(suffix)
    offset = text_size(text) - text_size(suffix)
    return offset >= 0 and same_bytes(text_address(text) + offset, text_address(suffix), text_size(suffix))


def _has_any(has: Callable[[str, str], bool], text: str, affixes: Any) -> bool:
    if not isinstance(affixes, tuple):
        return has(text, affixes)
    if is_fixed_tuple(affixes) and len(affixes) <= _MOST_UNROLLED:
        return len(affixes) > 0 and (has(text, affixes[0]) or _has_any(has, text, affixes[1:]))
    for affix in affixes:
        if has(text, affix):
            return True
    return False


@replaces(str.startswith)
def startswith(text: str, prefix: Any, start: int | None = None, end: int | None = None, /) -> bool:
    return _window_has(has_prefix, text, prefix, start, end)


@replaces(str.endswith)
def endswith(text: str, suffix: Any, start: int | None = None, end: int | None = None, /) -> bool:
    return _window_has(has_suffix, text, suffix, start, end)


def _window_has(
    has: Callable[[str, str], bool], text: str, affixes: Any, start: int | None, end: int | None
) -> bool:
    if start is not None or end is not None:
        first, last = _window(text, start, end)
        if first > last:
            require_text(affixes)
            return False
        text = piece(text, first, last)
    return _has_any(has, text, affixes)
