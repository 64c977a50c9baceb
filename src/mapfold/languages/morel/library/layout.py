"""`PP`: the documents that the prompt itself is printed with."""

from typing import Any

from mapfold.languages.morel.library.catalog import Members
from mapfold.languages.morel.library.values import Items
from mapfold.languages.morel.printing.documents import (
    HARD_LINE,
    LINE,
    LINE_BREAK,
    Align,
    Document,
    Group,
    Nest,
    joined,
    rendered,
)

_SOFT_LINE, _SOFT_BREAK = Group(LINE), Group(LINE_BREAK)


def _joining(separator: Document, is_grouped: bool = False) -> tuple[str, Any]:
    def join(documents: Items) -> Document:
        whole = joined(separator, list(documents))
        return Group(whole) if is_grouped else whole

    return "doc list -> doc", join


def _enclosing(opener: str, closer: str) -> tuple[str, Any]:
    return "doc -> doc", lambda document: [opener, document, closer]


def _punctuated(separator: Document, documents: Items) -> list[Document]:
    items = list(documents)
    return [*[[item, separator] for item in items[:-1]], *items[-1:]]


def _enclosed(opener: Document, closer: Document, separator: Document, documents: Items) -> Document:
    return Group([opener, Align(joined(LINE, _punctuated(separator, documents))), closer])


STRUCTURES: dict[str, Members] = {
    "PP": {
        "align": ("doc -> doc", lambda document: Align(document)),
        "beside": ("doc * doc -> doc", lambda left, right: [left, right]),
        "braces": _enclosing("{", "}"),
        "brackets": _enclosing("[", "]"),
        "cat": _joining(LINE_BREAK, is_grouped=True),
        "empty": ("doc", ""),
        "encloseSep": ("doc * doc * doc * doc list -> doc", _enclosed),
        "fillCat": _joining(_SOFT_BREAK),
        "fillSep": _joining(_SOFT_LINE),
        "group": ("doc -> doc", lambda document: Group(document)),
        "hang": ("int * doc -> doc", lambda columns, document: Align(Nest(columns, document))),
        "hardLine": ("doc", HARD_LINE),
        "hcat": _joining(""),
        "hsep": _joining(" "),
        "indent": ("int * doc -> doc", lambda columns, body: Align(Nest(columns, [" " * columns, body]))),
        "line": ("doc", LINE),
        "lineBreak": ("doc", LINE_BREAK),
        "nest": ("int * doc -> doc", lambda columns, document: Nest(columns, document)),
        "parens": _enclosing("(", ")"),
        "punctuate": ("doc * doc list -> doc list", _punctuated),
        "render": ("int * doc -> string", lambda width, document: rendered(document, width)),
        "sep": _joining(LINE, is_grouped=True),
        "softBreak": ("doc", _SOFT_BREAK),
        "softLine": ("doc", _SOFT_LINE),
        "text": ("string -> doc", lambda text: text),
        "vcat": _joining(LINE_BREAK),
        "vsep": _joining(LINE),
    }
}
