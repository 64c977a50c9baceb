"""Test each condition as early as its columns allow."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from mapfold.languages.relational.expressions import TRUE, Column, Expression, Literal, Or
from mapfold.languages.relational.relations import (
    Aggregate,
    Explode,
    Filter,
    Join,
    Leaf,
    Project,
    Relation,
    Sort,
    Union,
)
from mapfold.languages.relational.rules.simplify import simplified
from mapfold.languages.relational.trees import (
    all_of,
    columns_in,
    conjuncts,
    expressions_in,
    filtered,
    is_pure,
    reads_only,
    substituted,
    with_inputs,
)

# Substitution can double a condition at each step.
_LARGEST_CONDITION = 100

Conditions = Sequence[Expression]


def push_filters(relation: Relation, conditions: Conditions = ()) -> Relation:
    """The relation's rows for which the conditions, which are pure, hold."""
    kept = conditions
    match relation:
        case Filter(source, condition) if is_pure(condition):
            return push_filters(source, [*conjuncts(condition), *conditions])
        case Join():
            return _into_join(relation, conditions)
        case Union(fields, inputs):
            renamings = (dict(zip(fields, each.columns, strict=True)) for each in inputs)
            pushed = (
                push_filters(each, substituted(tuple(conditions), names))
                for each, names in zip(inputs, renamings, strict=True)
            )
            return replace(relation, inputs=tuple(pushed))
        case Project() if _only_reads(relation):
            moved: list[Expression] = []
        case Project(_, definitions) | Aggregate(_, definitions, _, None) if definitions:
            moved, kept = _restated(conditions, dict(definitions))
        case Sort(source) | Explode(source):
            moved, kept = _divided(conditions, source.columns)
        case _:
            moved = []
    return filtered(with_inputs(relation, lambda each: push_filters(each, moved)), kept)


def _only_reads(relation: Relation) -> bool:
    """Columns are computed on demand, so a condition gains nothing by going further down than this."""
    while isinstance(relation, Project | Filter):
        relation = relation.input
    return isinstance(relation, Leaf) and not isinstance(relation, Union)


def _divided(conditions: Conditions, columns: Iterable[Column]) -> tuple[list[Expression], list[Expression]]:
    """Those that can be tested on these columns, and the others."""
    available = set(columns)
    own = [each for each in conditions if is_pure(each) and reads_only(each, available)]
    return own, [each for each in conditions if not any(each is other for other in own)]


def _restated(
    conditions: Conditions, definitions: Mapping[Column, Expression]
) -> tuple[list[Expression], list[Expression]]:
    moved, kept = _divided(conditions, definitions)
    restated = []
    for condition in moved:
        below = simplified(substituted(condition, definitions))
        if is_pure(below) and _size(below) <= max(_LARGEST_CONDITION, _size(condition)):
            restated += conjuncts(below)
        else:
            kept.append(condition)
    return restated, kept


def _size(expression: Expression) -> int:
    return sum(not isinstance(each, Literal) for each in expressions_in(expression))


def _into_join(join: Join, above: Conditions) -> Relation:
    own = conjuncts(join.condition)
    if join.kind == "inner":
        own, above = [*own, *above], []
    # A condition above holds for a side that is never padded. The join's own drops only unmatched rows.
    is_padded = (join.kind in ("right", "full"), join.kind != "inner" and join.kind != "right")
    keeps_unmatched = (join.kind in ("left", "full", "anti", "mark"), join.kind in ("right", "full"))
    sides = []
    for side, padded, keeps in zip((join.left, join.right), is_padded, keeps_unmatched, strict=True):
        moved: list[Expression] = []
        if not padded:
            moved, above = _divided(above, side.columns)
        if not keeps:
            taken, own = _divided(own, side.columns)
            moved += [*taken, *filter(None, (_implied(each, side.columns) for each in own))]
        sides.append(push_filters(side, moved))
    return filtered(replace(join, left=sides[0], right=sides[1], condition=all_of(own)), above)


def _implied(condition: Expression, columns: Iterable[Column]) -> Expression | None:
    """What an OR over several relations says about one of them."""
    if not isinstance(condition, Or):
        return None
    branches = tuple(all_of(_divided(conjuncts(term), columns)[0]) for term in condition.terms)
    return None if TRUE in branches or not columns_in(branches) else Or(branches)
