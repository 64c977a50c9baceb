"""Putting fields together as a tuple, when some may stand for an unknown number of them."""

from collections.abc import Sequence
from functools import reduce
from itertools import groupby
from typing import Any

from mapfold.languages.pig.casting import cast, make_open
from mapfold.languages.pig.schemas import open_tuple, untyped_holder
from mapfold.languages.pig.terms import Term, applied, fields_of, make_tuple, prefixed
from mapfold.plan.chains import row_logic


class Spread(Term):
    """All the fields of an open tuple, among others."""


@row_logic
def _extended(first: list[Any] | None, second: list[Any] | None) -> list[Any]:
    """A null tuple of unknown size counts as one null."""
    fields: list[Any] = []
    fields.extend([None] if first is None else first)
    fields.extend([None] if second is None else second)
    return fields


def unpacked(row: Term) -> list[Term]:
    """A tuple's fields, whose names begin with its own."""
    return [Spread(row.value, row.type)] if row.type.is_open else prefixed(row.name, fields_of(row))


def row_from(terms: Sequence[Term]) -> Term:
    if terms and not any(isinstance(term, Spread) for term in terms):
        return make_tuple(terms)
    item = untyped_holder(term.type.item if isinstance(term, Spread) else term.type for term in terms)
    type, parts = open_tuple(item), []
    for is_spread, run in groupby(terms, lambda term: isinstance(term, Spread)):
        fields = list(run)
        parts += [cast(term, type) for term in fields] if is_spread else [make_open(fields, item)]
    parts += [make_open([], item)] * (2 - len(parts))
    return reduce(lambda first, second: applied(_extended, type, first, second, strict=False), parts)
