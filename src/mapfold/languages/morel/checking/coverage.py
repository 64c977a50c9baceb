"""Whether a match covers every value, and needs every clause: Maranget's "Warnings for pattern matching"."""

from collections.abc import Hashable
from typing import NamedTuple

from mapfold.languages.morel import core
from mapfold.languages.morel.source import CompileError, Span, complaint
from mapfold.languages.morel.types import fields_of

_ENDLESS = 1 << 64


class _Head(NamedTuple):
    """A pattern that is one of `choices` alternatives. None stands for a pattern that matches anything."""

    tag: Hashable
    choices: int
    parts: list["_Head | None"]


_Row = list[_Head | None]


def check_coverage(clauses: list[core.Clause], spans: list[Span]) -> list[str]:
    """Gives the warnings. A redundant clause is an error."""
    rows = [[_head(pattern) for pattern in clause.patterns] for clause in clauses]
    has_gap = _is_useful([None] * len(rows[0]), rows)
    for position, row in enumerate(rows):
        if not _is_useful(row, rows[:position]):
            raise CompileError("match redundant" + " and nonexhaustive" * has_gap, spans[position])
    return [complaint("Warning", "match nonexhaustive", spans[0].to(spans[-1]))] if has_gap else []


def _head(pattern: core.Pattern) -> _Head | None:
    match pattern:
        case core.Bind(_, inner):
            return None if inner is None else _head(inner)
        case core.Constant(value):
            return _Head(value, 2 if isinstance(value, bool) else _ENDLESS, [])
        case core.Fields(fields, of):
            return _Head("", 1, [_head(fields.get(label, core.Bind())) for label in fields_of(of)])
        case core.Construct(constructor, payload):
            parts = [] if payload is None else [_head(payload)]
            return _Head(constructor.tag, len(constructor.family.constructors), parts)
        case core.Cons(head, tail):
            return _Head("::", 2, [_head(head), _head(tail)])
    return _Head("nil", 2, [])


def _given(head: _Head, rows: list[_Row]) -> list[_Row]:
    """What is left of the rows that can match a value with this head."""
    anything: _Row = [None] * len(head.parts)
    return [
        (first.parts if first else anything) + rest
        for first, *rest in rows
        if not first or first.tag == head.tag
    ]


def _is_useful(row: _Row, rows: list[_Row]) -> bool:
    """Whether some value matches the row and none of the rows."""
    if not rows or not row:
        return not rows
    heads = {first.tag: first for first, *_ in rows if first}
    if row[0] is not None:
        candidates = [row[0]]
    elif heads and len(heads) == next(iter(heads.values())).choices:
        candidates = list(heads.values())
    else:
        return _is_useful(row[1:], [rest for first, *rest in rows if not first])
    for head in candidates:
        if _is_useful(_given(head, [row])[0], _given(head, rows)):
            return True
    return False
