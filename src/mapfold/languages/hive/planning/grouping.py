"""GROUP BY, and the expressions that are computed for each group."""

from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from itertools import combinations, product

from sqlglot import exp

from mapfold.languages.hive.errors import StatementError
from mapfold.languages.hive.planning.binding import Binder
from mapfold.languages.hive.planning.nodes import (
    bare_name,
    function_name,
    has_subquery,
    own_nodes,
    require_only,
    shape_of,
    unwrapped,
)
from mapfold.languages.hive.planning.summaries import is_aggregate, summary
from mapfold.languages.relational import operators
from mapfold.languages.relational.datatypes import BIGINT, INT, array
from mapfold.languages.relational.expressions import Aggregation, Column, Expression, Literal
from mapfold.languages.relational.relations import Aggregate, Relation

_MOST_SETS = 4096
Sets = list[tuple[int, ...]]


class GroupBinder(Binder):
    """Its expressions read keys and aggregates. `meant` gives what an item of GROUP BY stands for."""

    def __init__(self, rows: Binder, group: exp.Expr | None, meant: Callable[[exp.Expr], exp.Expr]) -> None:
        self._rows, self._meant = rows, meant
        self._shapes: dict[Hashable, Expression] = {}
        self._keys: dict[Expression, Column] = {}
        self._aggregates: dict[Aggregation, Column] = {}
        self._sets = self._sets_of(group) if group else None
        self._set_number = Column("set", INT)
        entries = (entry._replace(value=self._keys.get(entry.usable())) for entry in rows.scope.entries)
        super().__init__(rows.planner, rows.scope._replace(entries=tuple(entries)))

    def applied_to(self, relation: Relation) -> Relation:
        keys = tuple((column, value) for value, column in self._keys.items())
        aggregates = tuple((column, aggregation) for aggregation, column in self._aggregates.items())
        sets = (tuple(self._sets), self._set_number) if self._sets else (None, None)
        return super().applied_to(Aggregate(self._rows.applied_to(relation), keys, aggregates, *sets))

    def _bind(self, node: exp.Expr) -> Expression:
        if is_aggregate(node):
            aggregation, finish = summary(self._rows, node)
            return finish(
                self._aggregates.setdefault(aggregation, Column(node.name.lower(), aggregation.type))
            )
        if bare_name(node) == "grouping__id":
            return self._grouping(range(len(self._keys)))
        if function_name(node) == "grouping":
            values = list(map(self._over_rows, node.expressions))
            if not values or not set(values) <= set(self._keys):
                raise StatementError("grouping takes expressions that are in GROUP BY")
            return self._grouping([list(self._keys).index(value) for value in values])
        if self._may_be_key(node):
            with suppress(StatementError):
                if key := self._keys.get(self._over_rows(node)):
                    return key
        return super()._bind(node)

    def _over_rows(self, node: exp.Expr) -> Expression:
        known = None if has_subquery(node) else self._shapes.get(shape_of(node, self._rows.bind))
        return known or self._rows.bind(node)

    def _may_be_key(self, node: exp.Expr) -> bool:
        parts = list(own_nodes(node))
        return any(isinstance(each, exp.Column) for each in parts) and not any(
            isinstance(each, exp.Query) or bare_name(each) in self.preferred for each in parts
        )

    def _grouping(self, positions: Sequence[int]) -> Expression:
        """A bit for each of these keys, which is set where the row does not group by it."""
        if not self._sets:
            return Literal(0, BIGINT)
        masks = [
            sum((key not in keys) << bit for bit, key in enumerate(reversed(positions)))
            for keys in self._sets
        ]
        return operators.item(Literal(masks, array(BIGINT)), self._set_number)

    def _sets_of(self, group: exp.Expr) -> Sets | None:
        require_only(group, "expressions", "rollup", "cube", "grouping_sets")
        if not any(group.args.values()):
            raise StatementError("GROUP BY needs an expression")
        factors = list(map(self._choices, group.expressions))
        if listed := group.args.get("grouping_sets"):
            factors = [self._choices(listed[0])]
        elif suffix := group.args.get("rollup") or group.args.get("cube"):
            factors = [self._subsets(suffix[0], [choices[0] for choices in factors])]
        elif not any(
            isinstance(each, exp.Rollup | exp.Cube | exp.GroupingSets) for each in group.expressions
        ):
            return None
        return [tuple(sorted({key for keys in chosen for key in keys})) for chosen in product(*factors)]

    def _choices(self, node: exp.Expr) -> Sets:
        if isinstance(node, exp.Rollup | exp.Cube):
            return self._subsets(node, [self._choices(each)[0] for each in node.expressions])
        if isinstance(node, exp.GroupingSets):
            return [keys for each in node.expressions for keys in self._choices(each)]
        return [tuple(map(self._position, node.expressions if isinstance(node, exp.Tuple) else [node]))]

    def _subsets(self, kind: exp.Expr, units: Sets) -> Sets:
        sizes = range(len(units), -1, -1)
        if isinstance(kind, exp.Rollup):
            return [sum(units[:size], ()) for size in sizes]
        if 2 ** len(units) > _MOST_SETS:
            raise StatementError(f"CUBE takes at most {_MOST_SETS.bit_length() - 1} expressions")
        return [sum(chosen, ()) for size in sizes for chosen in combinations(units, size)]

    def _position(self, node: exp.Expr) -> int:
        value = self._over_rows(node := self._meant(unwrapped(node)))
        if not has_subquery(node):
            self._shapes[shape_of(node, self._rows.bind)] = value
        self._keys.setdefault(value, Column(value.name if isinstance(value, Column) else "key", value.type))
        return list(self._keys).index(value)
