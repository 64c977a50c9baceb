"""Text with optional line breaks, laid out in the manner of Wadler's "A prettier printer"."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple


class Break(NamedTuple):
    """A new line or, in a group that fits on one, `flat`. With None there, no group around it fits."""

    flat: str | None


class Group(NamedTuple):
    body: Document


class Nest(NamedTuple):
    columns: int
    body: Document


class Align(NamedTuple):
    """Its new lines begin at the column where it does."""

    body: Document


Document = str | Break | Group | Nest | Align | list["Document"]
LINE, LINE_BREAK, HARD_LINE = Break(" "), Break(""), Break(None)
UNLIMITED = 1 << 60

# An indentation, whether breaks are flat, and a document.
_Pending = list[tuple[int, bool, Document]]


def joined(separator: Document, documents: Sequence[Document]) -> Document:
    return [part for document in documents for part in (separator, document)][1:]


def filled(documents: Sequence[Document], gap: Break, before: str = "", after: str = "") -> Document:
    """As many whole documents on each line as fit. `before` and `after` go around each gap."""
    rest: list[Document] = [[before, Group([gap, after, document])] for document in documents[1:]]
    return [*documents[:1], *rest]


def rendered(document: Document, width: int = UNLIMITED) -> str:
    """
    >>> print(rendered(["[", Align(filled(list("abcde"), LINE_BREAK, ",")), "]"], 7))
    [a,b,c,
     d,e]
    """
    pieces, column = [], 0
    pending: _Pending = [(0, False, document)]
    while pending:
        indent, is_flat, part = pending.pop()
        if isinstance(part, Break):
            if part.flat is None or not is_flat:
                pieces.append("\n" + " " * indent)
                column = indent
                continue
            part = part.flat
        if isinstance(part, str):
            pieces.append(part)
            column += len(part)
        elif isinstance(part, list):
            pending += [(indent, is_flat, each) for each in reversed(part)]
        elif isinstance(part, Group):
            pending.append((indent, is_flat or _fits(part.body, pending, width - column), part.body))
        else:
            pending.append((indent + part.columns if isinstance(part, Nest) else column, is_flat, part.body))
    return "".join(pieces)


def _fits(body: Document, pending: _Pending, room: int) -> bool:
    """Whether there is room for the body on one line, and for what follows it up to the next break."""
    waiting, is_inside, following = [body], True, reversed(pending)
    while room >= 0:
        if not waiting:
            _, is_inside, part = next(following, (0, False, HARD_LINE))
            waiting.append(part)
        part = waiting.pop()
        if isinstance(part, Break):
            if part.flat is None or not is_inside:
                return not is_inside
            room -= len(part.flat)
        elif isinstance(part, str):
            room -= len(part)
        elif isinstance(part, list):
            waiting += reversed(part)
        else:
            waiting.append(part.body)
    return False
