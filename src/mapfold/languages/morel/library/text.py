"""`Char`, `String` and `StringCvt`. As in Standard ML, only ASCII characters belong to any class."""

import re
from typing import Any

from mapfold.languages.morel.library import escapes
from mapfold.languages.morel.library.catalog import Inline, Members, comparisons
from mapfold.languages.morel.library.lists import collated
from mapfold.languages.morel.library.scanning import READER, Parsed, conversions, optional
from mapfold.languages.morel.library.values import NONE, Function, Option, compare, fail

_WORD = re.compile(r"[^ \t-\r]+")


def _character(code: int) -> str:
    return chr(code) if 0 <= code <= 255 else fail("Chr")


def _is_space(c: str) -> bool:
    return c == " " or "\t" <= c <= "\r"


def _lower(c: str) -> str:
    return c.lower() if "A" <= c <= "Z" else c


def _upper(c: str) -> str:
    return c.upper() if "a" <= c <= "z" else c


def _substring(text: str, start: int, size: int) -> str:
    if start < 0 or size < 0 or start + size > len(text):
        fail("Subscript")
    return text[start : start + size]


def _fields(is_delimiter: Function, text: str) -> list[str]:
    fields, start = [], 0
    for position, character in enumerate(text):
        if is_delimiter(character):
            fields.append(text[start:position])
            start = position + 1
    fields.append(text[start:])
    return fields


def _parse_char(text: str) -> Parsed:
    return None if text.startswith('"', escapes.after_gaps(text, 0)) else escapes.character_at(text)


def _parse_string(text: str) -> Parsed:
    characters, end = [], escapes.after_gaps(text, 0)
    while found := escapes.character_at(text, end):
        characters.append(found[0])
        end = found[1]
    return ("".join(characters), end) if end or not text else None


def _from_c_string(text: str) -> Option:
    characters, end = [], 0
    while found := escapes.c_character_at(text, end):
        characters.append(found[0])
        end = found[1]
    return (1, "".join(characters)) if end == len(text) else NONE


def _split_left(test: Function, reader: Function, stream: Any) -> tuple[str, Any]:
    characters = []
    while (item := reader(stream))[0] and test(item[1][0]):
        character, stream = item[1]
        characters.append(character)
    return "".join(characters), stream


def _scan_string(scanner: Function, text: str) -> Option:
    scanned = scanner(lambda at, _=False: (1, (text[at], at + 1)) if at < len(text) else NONE)(0)
    return (1, scanned[1][0]) if scanned[0] else NONE


_CLASSES: dict[str, Function] = {
    "isAlpha": lambda c: "a" <= c <= "z" or "A" <= c <= "Z",
    "isAlphaNum": lambda c: c < "\x80" and c.isalnum(),
    "isAscii": lambda c: c < "\x80",
    "isCntrl": lambda c: c < " " or c == "\x7f",
    "isDigit": lambda c: "0" <= c <= "9",
    "isGraph": lambda c: "!" <= c <= "~",
    "isHexDigit": lambda c: c in "0123456789abcdefABCDEF",
    "isLower": lambda c: "a" <= c <= "z",
    "isOctDigit": lambda c: "0" <= c <= "7",
    "isPrint": lambda c: " " <= c <= "~",
    "isPunct": lambda c: "!" <= c <= "~" and not c.isalnum(),
    "isSpace": _is_space,
    "isUpper": lambda c: "A" <= c <= "Z",
}
_SPLITTING = "(char -> bool) -> string -> string list"
_SEARCHING = "string -> string -> bool"

# Faster equals of some functions, for when their first argument is known: by its name, or as "=" for a
# function that compares with one character, which then takes its place.
SHORTCUTS: dict[tuple[str, str], Function] = {
    ("String.tokens", "Char.isSpace"): lambda _, text: _WORD.findall(text),
    ("String.tokens", "="): lambda delimiter, text: [field for field in text.split(delimiter) if field],
    ("String.fields", "="): lambda delimiter, text: text.split(delimiter),
    ("String.map", "Char.toLower"): lambda _, s: (
        s.lower() if s.isascii() else "".join([_lower(c) for c in s])
    ),
    ("String.map", "Char.toUpper"): lambda _, s: (
        s.upper() if s.isascii() else "".join([_upper(c) for c in s])
    ),
}

STRUCTURES: dict[str, Members] = {
    "Char": {
        **comparisons("char", "< <= > >= = <>"),
        **conversions("char", _parse_char),
        **{name: ("char -> bool", test) for name, test in _CLASSES.items()},
        "chr": ("int -> char", _character),
        "compare": ("char * char -> order", compare),
        "contains": ("string -> char -> bool", lambda text, c: c in text),
        "fromCString": ("string -> char option", lambda text: optional(escapes.c_character_at(text))),
        "fromInt": ("int -> char option", lambda code: (1, chr(code)) if 0 <= code <= 255 else NONE),
        "maxChar": ("char", "\xff"),
        "maxOrd": ("int", 255),
        "minChar": ("char", "\0"),
        "notContains": ("string -> char -> bool", lambda text, c: c not in text),
        "ord": ("char -> int", Inline("ord({0})")),
        "pred": ("char -> char", lambda c: _character(ord(c) - 1)),
        "succ": ("char -> char", lambda c: _character(ord(c) + 1)),
        "toCString": ("char -> string", escapes.written_in_c),
        "toLower": ("char -> char", _lower),
        "toString": ("char -> string", escapes.written),
        "toUpper": ("char -> char", _upper),
    },
    "String": {
        **comparisons("string", "< <= > >= = <>"),
        **conversions("string", _parse_string),
        "^": ("string * string -> string", Inline("{0} + {1}")),
        "collate": ("(char * char -> order) -> string * string -> order", collated),
        "compare": ("string * string -> order", compare),
        "concat": ("string list -> string", Inline("''.join({0})")),
        "concatWith": ("string -> string list -> string", Inline("{0}.join({1})")),
        "explode": ("string -> char list", Inline("list({0})")),
        "extract": (
            "string * int * int option -> string",
            lambda text, start, size: _substring(text, start, size[1] if size[0] else len(text) - start),
        ),
        "fields": (_SPLITTING, _fields),
        "fromCString": ("string -> string option", _from_c_string),
        "implode": ("char list -> string", Inline("''.join({0})")),
        "isPrefix": (_SEARCHING, lambda part, text: text.startswith(part)),
        "isSubstring": (_SEARCHING, Inline("{0} in {1}")),
        "isSuffix": (_SEARCHING, lambda part, text: text.endswith(part)),
        "map": ("(char -> char) -> string -> string", lambda f, text: "".join([f(c) for c in text])),
        "maxSize": ("int", 0x7FFFFFFF),
        "size": ("string -> int", Inline("len({0})")),
        "str": ("char -> string", Inline("{0}")),
        "sub": ("string * int -> char", lambda s, at: s[at] if 0 <= at < len(s) else fail("Subscript")),
        "substring": ("string * int * int -> string", _substring),
        "toCString": ("string -> string", escapes.written_in_c),
        "toString": ("string -> string", escapes.written),
        "tokens": (_SPLITTING, lambda test, text: [field for field in _fields(test, text) if field]),
        "translate": ("(char -> string) -> string -> string", lambda f, text: "".join([f(c) for c in text])),
    },
    "StringCvt": {
        "dropl": (f"(char -> bool) -> {READER} -> 'a -> 'a", lambda f, read, s: _split_left(f, read, s)[1]),
        "padLeft": ("char -> int -> string -> string", lambda c, width, text: text.rjust(width, c)),
        "padRight": ("char -> int -> string -> string", lambda c, width, text: text.ljust(width, c)),
        "scanString": (f"({READER} -> 'a -> ('b * 'a) option) -> string -> 'b option", _scan_string),
        "skipWS": (f"{READER} -> 'a -> 'a", lambda reader, stream: _split_left(_is_space, reader, stream)[1]),
        "splitl": (f"(char -> bool) -> {READER} -> 'a -> string * 'a", _split_left),
        "takel": (
            f"(char -> bool) -> {READER} -> 'a -> string",
            lambda f, read, s: _split_left(f, read, s)[0],
        ),
    },
}
