"""Joining rows to a subquery that reads their `outer` columns.

The conditions that read those columns are lifted out of the subquery, to become the join's.
"""

from dataclasses import replace
from typing import NamedTuple

from mapfold.languages.hive.conversions import null
from mapfold.languages.hive.errors import unsupported
from mapfold.languages.hive.library.statistics import only
from mapfold.languages.relational.datatypes import BIGINT, BOOLEAN
from mapfold.languages.relational.expressions import (
    FALSE,
    TRUE,
    Aggregation,
    Aggregator,
    And,
    Case,
    Coalesce,
    Column,
    Compare,
    Expression,
    Literal,
    Not,
    call,
)
from mapfold.languages.relational.relations import (
    Aggregate,
    Explode,
    Filter,
    Join,
    Limit,
    Project,
    Relation,
    Sort,
    distinct,
)
from mapfold.languages.relational.trees import (
    columns_in,
    conjuncts,
    own_expressions,
    parts_of,
    substituted,
)


class _Lifter(NamedTuple):
    rows: Relation
    outer: frozenset[Column]

    def is_correlated(self, *values: Expression) -> bool:
        return any(not self.outer.isdisjoint(columns_in(value)) for value in values)

    def reaches_out(self, relation: Relation) -> bool:
        return self.is_correlated(*own_expressions(relation)) or any(
            map(self.reaches_out, parts_of(relation, Relation))
        )

    def inner_columns(self, conditions: list[Expression]) -> list[Column]:
        read = (column for condition in conditions for column in columns_in(condition))
        return [column for column in dict.fromkeys(read) if column not in self.outer]

    def lifted(self, relation: Relation) -> tuple[Relation, list[Expression]]:
        """The relation without its correlated conditions, and with the columns that they read."""
        if not self.reaches_out(relation):
            return relation, []
        if isinstance(relation, Filter):
            return self._filtered(*self.lifted(relation.input), relation.condition)
        if isinstance(relation, Join):
            return self._joined(relation)
        if isinstance(relation, Limit):
            raise unsupported("LIMIT in a correlated subquery")
        if self.is_correlated(*own_expressions(relation)) or not isinstance(
            relation, Project | Aggregate | Sort | Explode
        ):
            raise unsupported(
                "a correlated subquery that reads outer columns here", advice="compare them in its WHERE"
            )
        if isinstance(relation, Aggregate):
            if not relation.keys or relation.sets:
                raise unsupported("an aggregate over all rows, this deep in a correlated subquery,")
            return self.grouped(relation)
        input, conditions = self.lifted(relation.input)
        if isinstance(relation, Project):
            needed = [column for column in self.inner_columns(conditions) if column not in relation.columns]
            return Project(input, (*relation.outputs, *((each, each) for each in needed))), conditions
        return input if isinstance(relation, Sort) else replace(relation, input=input), conditions

    def _filtered(
        self, input: Relation, conditions: list[Expression], condition: Expression
    ) -> tuple[Relation, list[Expression]]:
        terms = list(conjuncts(condition))
        local = tuple(term for term in terms if not self.is_correlated(term))
        return Filter(input, And(local)) if local else input, [
            *conditions,
            *filter(self.is_correlated, terms),
        ]

    def _joined(self, join: Join) -> tuple[Relation, list[Expression]]:
        left, conditions = self.lifted(join.left)
        if join.kind == "inner":
            right, more = self.lifted(join.right)
            return self._filtered(Join("inner", left, right), conditions + more, join.condition)
        if (
            join.kind in ("right", "full")
            or self.reaches_out(join.right)
            or self.is_correlated(join.condition)
        ):
            raise unsupported(
                "reading an outer query's columns in an outer join, or from two subqueries down,"
            )
        return replace(join, left=left), conditions

    def grouped(self, aggregate: Aggregate) -> tuple[Relation, list[Expression]]:
        """Group also by what the conditions compare with outer columns, or failing that by those columns."""
        input, conditions = self.lifted(aggregate.input)
        sides = [pair for pair in map(self._sides, conditions) if pair]
        if len(sides) < len(conditions):
            read = dict.fromkeys(
                column for each in conditions for column in columns_in(each) if column in self.outer
            )
            if not set(read) <= set(self.rows.columns):
                raise unsupported("reading an outer query's columns from two subqueries down")
            copies = {column: Column(column.name, column.type) for column in read}
            domain = distinct(Project(self.rows, tuple((copy, column) for column, copy in copies.items())))
            input = Join("inner", input, domain, substituted(And(tuple(conditions)), copies))
            sides = [("<=>", copy, column) for column, copy in copies.items()]
        keys = tuple((Column("key", inner.type), inner) for _, inner, _ in sides)
        lifted: list[Expression] = [
            Compare(side[0], side[2], key) for side, (key, _) in zip(sides, keys, strict=True)
        ]
        return replace(aggregate, input=input, keys=aggregate.keys + keys), lifted

    def _sides(self, condition: Expression) -> tuple[str, Expression, Expression] | None:
        """For an equality of something inner and something outer."""
        if isinstance(condition, Compare) and condition.operator in ("=", "<=>"):
            for inner, outer in ((condition.left, condition.right), (condition.right, condition.left)):
                if not self.is_correlated(inner) and not self.inner_columns([outer]):
                    return condition.operator, inner, outer
        return None


class _Peeled(NamedTuple):
    """A subquery's last steps, as expressions over the `core` beneath them."""

    core: Relation
    values: dict[Column, Expression]
    condition: Expression = TRUE

    @property
    def is_one_row(self) -> bool:
        return isinstance(self.core, Aggregate) and not self.core.keys


def _peeled(relation: Relation) -> _Peeled:
    if not isinstance(relation, Project | Filter | Sort):
        return _Peeled(relation, {})
    below = _peeled(relation.input)
    if isinstance(relation, Project):
        return below._replace(
            values={column: substituted(value, below.values) for column, value in relation.outputs}
        )
    if isinstance(relation, Filter):
        return below._replace(condition=And((below.condition, substituted(relation.condition, below.values))))
    return below


def _of_no_rows(aggregation: Aggregation) -> Expression | None:
    """What an aggregate gives for a row that has no group, if that is not NULL."""
    function = aggregation.function
    if isinstance(function, Aggregator):
        return Literal(function.finish(function.start), aggregation.type)
    return (
        Literal(0 if function == "count" else [], aggregation.type)
        if function in ("count", "collect")
        else None
    )


def _beside(
    rows: Relation, query: _Peeled, outer: frozenset[Column], value: Expression, result: Column
) -> Relation:
    """For a subquery whose core is always one row: `rows`, with `value` over that row as `result`."""
    assert isinstance(query.core, Aggregate)
    lifter = _Lifter(rows, outer)
    if lifter.is_correlated(*own_expressions(query.core)):
        raise unsupported("an outer query's column inside a subquery's aggregate function")
    groups, conditions = lifter.grouped(query.core)
    filled: dict[Column, Expression] = {
        column: Coalesce((column, empty), column.type)
        for column, aggregation in query.core.aggregates
        if (empty := _of_no_rows(aggregation))
    }
    passed = zip(rows.columns, rows.columns, strict=True)
    return Project(
        Join("left", rows, groups, And(tuple(conditions))), (*passed, (result, substituted(value, filled)))
    )


def with_value(rows: Relation, relation: Relation, outer: frozenset[Column], result: Column) -> Relation:
    """`rows`, with the subquery's one value as `result`."""
    query, (column,) = _peeled(relation), relation.columns
    value: Expression = substituted(column, query.values)
    if not query.is_one_row:
        count, first = Column("count", BIGINT), Column("first", column.type)
        aggregates = (
            (count, Aggregation("count", (), BIGINT)),
            (first, Aggregation("first", (value,), column.type)),
        )
        query = _Peeled(Aggregate(Filter(query.core, query.condition), (), aggregates), {})
        value = call(only, column.type, count, first, strict=False)
    if query.condition != TRUE:
        value = Case(((query.condition, value),), null(column.type), column.type)
    return _beside(rows, query, outer, value, result)


def matched(
    rows: Relation,
    relation: Relation,
    outer: frozenset[Column],
    kind: str,
    condition: Expression,
    mark: Column,
) -> Relation:
    """A semi, anti or mark join, whose `condition` reads the subquery's columns."""
    if not outer:
        return Join(kind, rows, relation, condition, mark if kind == "mark" else None)
    if isinstance(relation, Limit) and relation.count and not relation.offset and condition == TRUE:
        relation = relation.input
    query = _peeled(relation)
    condition = substituted(condition, query.values)
    if query.is_one_row:
        rows = _beside(
            rows, query, outer, Coalesce((And((query.condition, condition)), FALSE), BOOLEAN), mark
        )
        return rows if kind == "mark" else Filter(rows, mark if kind == "semi" else Not(mark))
    right, conditions = _Lifter(rows, outer).lifted(Filter(query.core, query.condition))
    return Join(kind, rows, right, And((*conditions, condition)), mark if kind == "mark" else None)
