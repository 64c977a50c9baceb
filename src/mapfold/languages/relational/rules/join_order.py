"""Order inner joins so that the largest input is on the left, where it streams, and is never stored.

Each other input, smallest first, is joined to the largest of those that it shares a key with. In the usual
schemas that is the table that refers to it, so no join multiplies rows.
"""

from dataclasses import dataclass, field, replace

from mapfold.languages.relational.expressions import Column, Compare, Expression
from mapfold.languages.relational.relations import Join, Relation
from mapfold.languages.relational.sizes import size_of
from mapfold.languages.relational.trees import (
    all_of,
    columns_in,
    conjuncts,
    is_pure,
    narrowed,
    reads_only,
    with_inputs,
)

# A semi join goes first if its right side is this much smaller than its left.
_SMALL_SHARE = 1 / 8


@dataclass(eq=False)
class _Input:
    relation: Relation
    size: float
    sides: list["_Input"] = field(default_factory=list)

    @property
    def columns(self) -> set[Column]:
        return set(self.relation.columns).union(*(side.columns for side in self.sides))


def order_joins(relation: Relation) -> Relation:
    if not isinstance(relation, Join) or not _is_reordered(relation):
        return with_inputs(relation, order_joins)
    conditions: list[Expression] = []
    inputs = [
        _Input(each, size_of(each).unfiltered) for each in map(order_joins, _flattened(relation, conditions))
    ]
    inputs.sort(key=lambda each: -each.size)
    while len(inputs) > 1:
        smallest = inputs.pop()
        partners = (each for each in inputs if any(_links(term, each, smallest) for term in conditions))
        next(partners, inputs[0]).sides.append(smallest)
    return narrowed(_joined(inputs[0], conditions), relation.columns)


def _is_reordered(join: Join) -> bool:
    if join.kind == "semi" and isinstance(join.left, Join) and _is_reordered(join.left):
        is_small = size_of(join.right).bytes < size_of(join.left).bytes * _SMALL_SHARE
        return is_small and any(_can_test(join, each) for each in _flattened(join.left, []))
    return join.kind == "inner" and is_pure(join.condition)


def _can_test(semi: Join, relation: Relation) -> bool:
    return is_pure(semi.condition) and reads_only(semi.condition, (*relation.columns, *semi.right.columns))


def _flattened(relation: Relation, conditions: list[Expression]) -> list[Relation]:
    if not isinstance(relation, Join) or not _is_reordered(relation):
        return [relation]
    inputs = _flattened(relation.left, conditions)
    if relation.kind == "semi":
        at = next(at for at, each in enumerate(inputs) if _can_test(relation, each))
        inputs[at] = replace(relation, left=inputs[at])
        return inputs
    conditions += conjuncts(relation.condition)
    return inputs + _flattened(relation.right, conditions)


def equated(condition: Expression, left: set[Column], right: set[Column]) -> Compare | None:
    """The condition, with its sides in this order, if it can serve as a join's key."""
    if isinstance(condition, Compare) and condition.operator in ("=", "<=>") and is_pure(condition):
        for first, second in ((condition.left, condition.right), (condition.right, condition.left)):
            if (
                columns_in(first)
                and columns_in(second)
                and reads_only(first, left)
                and reads_only(second, right)
            ):
                return Compare(condition.operator, first, second)
    return None


def _links(condition: Expression, first: _Input, second: _Input) -> bool:
    return equated(condition, first.columns, second.columns) is not None


def _joined(root: _Input, conditions: list[Expression]) -> Relation:
    """Uses up the conditions that it can test. The sides that drop most rows come first."""
    result = root.relation
    sides = sorted((_joined(side, conditions) for side in root.sides), key=lambda side: size_of(side)[::-1])
    while sides:
        left = set(result.columns)
        keyed = (side for side in sides if any(equated(each, left, set(side.columns)) for each in conditions))
        sides.remove(side := next(keyed, sides[0]))
        ready = [each for each in conditions if reads_only(each, (*left, *side.columns))]
        conditions[:] = [each for each in conditions if each not in ready]
        result = Join("inner", result, side, all_of(ready))
    return result
