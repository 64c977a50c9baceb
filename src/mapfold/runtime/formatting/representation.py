"""`str`, `repr` and `ascii`. Exact types are tested, because a subclass prints in its own way."""

from typing import Any

from mapfold.runtime.intrinsics import is_fixed_tuple, load_u8, text_address, text_size
from mapfold.runtime.markers import by_case, outlined, replaces, unchecked
from mapfold.runtime.numbers.printing import float_text, int_text, int_text_in_base
from mapfold.runtime.text.builder import TextBuilder, concatenate
from mapfold.runtime.text.finding import contains
from mapfold.runtime.text.operators import characters, code_point
from mapfold.runtime.text.padding import pad
from mapfold.runtime.text.unicode import is_printable
from mapfold.runtime.text.views import require_text

_TAB, _LINE_FEED, _RETURN, _BACKSLASH = b"\t\n\r\\"


def checked_text(result: Any) -> str:
    """What a class's own method gave, which CPython too insists is a string."""
    require_text(result)
    return result  # type: ignore[no-any-return]


def prints_as_repr(value: object) -> bool:
    kind = type(value)
    is_scalar = value is None or kind is bool or kind is int or kind is float
    return is_scalar or kind is tuple or kind is list or kind is dict or kind is set or kind is frozenset


@replaces(str)
@by_case
def to_text(object: Any = "") -> str:
    if type(object) is str:
        return object
    return represent(object) if prints_as_repr(object) else checked_text(object.__str__())


@replaces(repr, object.__str__)
@by_case
def represent(value: Any, /) -> str:
    if value is None:
        return "None"
    if type(value) is bool:
        return "True" if value else "False"
    if type(value) is int:
        return int_text(value)
    if type(value) is float:
        return float_text(value)
    if type(value) is str:
        return _quote(value)
    if type(value) is tuple:
        return concatenate("(", _represent_items(value), ",)" if len(value) == 1 else ")")
    if type(value) is list:
        return concatenate("[", _represent_sequence(value), "]")
    if type(value) is dict:
        return concatenate("{", _represent_entries(value), "}")
    if type(value) is set:
        return concatenate("{", _represent_sequence(value), "}") if value else "set()"
    if type(value) is frozenset:
        return concatenate("frozenset({", _represent_sequence(value), "})") if value else "frozenset()"
    return checked_text(value.__repr__())


def _represent_items(items: tuple[Any, ...]) -> str:
    if not is_fixed_tuple(items):
        return _represent_sequence(items)
    return concatenate(*_separated(items)[1:])


def _separated(items: tuple[Any, ...]) -> tuple[str, ...]:
    if len(items) == 0:
        return ()
    return (", ", represent(items[0])) + _separated(items[1:])  # noqa: RUF005


@outlined
def _represent_sequence(items: Any) -> str:
    builder = TextBuilder()
    separator = ""
    for item in items:
        builder.append(concatenate(separator, represent(item)))
        separator = ", "
    return builder.finish()


@outlined
def _represent_entries(entries: dict[Any, Any]) -> str:
    builder = TextBuilder()
    separator = ""
    for key, value in entries.items():
        builder.append(concatenate(separator, represent(key), ": ", represent(value)))
        separator = ", "
    return builder.finish()


@outlined
@unchecked
def _quote(text: str) -> str:
    quote = '"' if contains(text, "'") and not contains(text, '"') else "'"
    builder = TextBuilder(text_size(text) + 2)
    for character in characters(text):
        code = code_point(character)
        if code == _BACKSLASH or code == load_u8(text_address(quote)):
            builder.append_ascii(_BACKSLASH)
        builder.append(character if is_printable(code) else _escape(code))
    return concatenate(quote, builder.finish(), quote)


@outlined
def _escape(code: int) -> str:
    if code == _TAB or code == _LINE_FEED or code == _RETURN:
        return "\\t" if code == _TAB else "\\n" if code == _LINE_FEED else "\\r"
    prefix, width = ("\\x", 2) if code < 0x100 else ("\\u", 4) if code < 0x10000 else ("\\U", 8)
    digits = int_text_in_base(code, 4, False)
    return concatenate(prefix, pad(digits, "0", width - text_size(digits), 0))


@replaces(ascii)
def represent_in_ascii(value: Any, /) -> str:
    return _escape_wide(represent(value))


@outlined
def _escape_wide(text: str) -> str:
    builder = TextBuilder(text_size(text))
    for character in characters(text):
        builder.append(character if text_size(character) == 1 else _escape(code_point(character)))
    return builder.finish()
