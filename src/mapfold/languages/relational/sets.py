"""INTERSECT and EXCEPT, by counting each row on each side. NULLs are equal."""

import operator
from collections.abc import Callable

from mapfold.languages.relational.datatypes import BIGINT, BOOLEAN, array
from mapfold.languages.relational.expressions import (
    FALSE,
    TRUE,
    Aggregation,
    Column,
    Expression,
    Literal,
    Not,
    call,
)
from mapfold.languages.relational.library.values import count_up
from mapfold.languages.relational.relations import Aggregate, Explode, Relation, Union, project
from mapfold.languages.relational.trees import narrowed


def intersect(first: Relation, second: Relation, keeps_duplicates: bool) -> Relation:
    return _repeated(first, second, min, keeps_duplicates)


def difference(first: Relation, second: Relation, keeps_duplicates: bool) -> Relation:
    return _repeated(first, second, operator.sub, keeps_duplicates)


def _repeated(
    first: Relation, second: Relation, times: Callable[[int, int], int], keeps_duplicates: bool
) -> Relation:
    columns, is_first = tuple(Column(each.name, each.type) for each in first.columns), Column("side", BOOLEAN)
    sides = tuple(
        project(side, [*((each.name, each) for each in side.columns), ("side", tag)])
        for side, tag in ((first, TRUE), (second, FALSE))
    )
    counts = [
        (Column("count", BIGINT), Aggregation("count", (), BIGINT, where=side))
        for side in (is_first, Not(is_first))
    ]
    counted = Aggregate(
        Union((*columns, is_first), sides), tuple(zip(columns, columns, strict=True)), tuple(counts)
    )
    found: list[Expression] = [
        count if keeps_duplicates else call(min, BIGINT, count, Literal(1, BIGINT)) for count, _ in counts
    ]
    copies = call(count_up, array(BIGINT), call(times, BIGINT, *found))
    return narrowed(Explode(counted, copies, Column("copy", BIGINT)), columns)
