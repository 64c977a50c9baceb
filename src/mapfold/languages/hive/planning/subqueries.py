"""Subqueries in expressions. One that reads its outer query's columns becomes a join."""

from typing import TYPE_CHECKING, NamedTuple

from sqlglot import exp

from mapfold.languages.hive.conversions import compare, null
from mapfold.languages.hive.errors import StatementError
from mapfold.languages.hive.planning import decorrelation
from mapfold.languages.hive.planning.nodes import blaming, unwrapped
from mapfold.languages.hive.planning.scopes import Outer
from mapfold.languages.relational.datatypes import BIGINT, BOOLEAN
from mapfold.languages.relational.expressions import (
    FALSE,
    TRUE,
    Aggregation,
    And,
    Case,
    Column,
    Expression,
    IsNull,
    Not,
    Or,
    Scalar,
)
from mapfold.languages.relational.operators import literal
from mapfold.languages.relational.relations import Aggregate, Limit, Relation

if TYPE_CHECKING:
    from mapfold.languages.hive.planning.binding import Binder

_OPPOSITES = {"=": "<>", "<>": "=", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}


class _Subquery(NamedTuple):
    binder: "Binder"
    node: exp.Expr
    relation: Relation
    outer: frozenset[Column]  # those that it reads

    def join(self, kind: str, condition: Expression = TRUE) -> Column:
        """Gives the column that a mark join adds."""
        mark = Column("found", BOOLEAN)

        def step(rows: Relation) -> Relation:
            with blaming(self.node):
                return decorrelation.matched(rows, self.relation, self.outer, kind, condition, mark)

        self.binder.steps.append(step)
        return mark

    def summary(self, function: str, *arguments: Expression, where: Expression | None = None) -> Expression:
        type = BIGINT if function == "count" else arguments[0].type
        aggregate = Column(function, type), Aggregation(function, arguments, type, where=where)
        return Scalar(Aggregate(self.relation, (), (aggregate,)), type)

    def comparison(self, operator: str, values: list[Expression]) -> Expression:
        pairs = zip(values, self.relation.columns, strict=True)
        return And(tuple(compare(operator, value, column) for value, column in pairs))

    def may_match(self, operator: str, values: list[Expression]) -> Expression:
        """Whether the comparison is NULL for any of its rows."""
        if self.outer or len(values) > 1:
            return self.join("mark", IsNull(self.comparison(operator, values)))
        count = self.summary("count")
        has_null = compare("<", self.summary("count", *self.relation.columns), count)
        return And((compare(">", count, literal(0)), Or((IsNull(values[0]), has_null))))


def _planned(binder: "Binder", node: exp.Expr, width: int | None = None) -> _Subquery:
    outer = Outer(binder.scope)
    relation = binder.planner.query(node, outer)
    if width not in (None, len(relation.columns)):
        raise StatementError(
            f"this subquery must give {width} column{'s' * (width != 1)}, not {len(relation.columns)}"
        )
    return _Subquery(binder, node, relation, frozenset(outer.used))


def _operands(binder: "Binder", node: exp.Expr) -> list[Expression]:
    return list(map(binder.bind, node.expressions if isinstance(node, exp.Tuple) else [node]))


def scalar(binder: "Binder", node: exp.Expr) -> Expression:
    query = _planned(binder, node, width=1)
    type = query.relation.columns[0].type
    if not query.outer:
        return Scalar(query.relation, type)
    result = Column("subquery", type)

    def step(rows: Relation) -> Relation:
        with blaming(node):
            return decorrelation.with_value(rows, query.relation, query.outer, result)

    binder.steps.append(step)
    return result


def exists(binder: "Binder", node: exp.Expr) -> Expression:
    query = _planned(binder, node)
    if query.outer:
        return query.join("mark")
    return compare(">", query._replace(relation=Limit(query.relation, 1)).summary("count"), literal(0))


def matches_any(binder: "Binder", operator: str, left: exp.Expr, node: exp.Expr) -> Expression:
    """TRUE if the comparison is true for any row, else NULL if it is NULL for any, else FALSE."""
    values = _operands(binder, left)
    query = _planned(binder, node, len(values))
    column = query.relation.columns[0]
    if len(values) > 1 and operator != "=":
        raise StatementError("several values can only be compared with IN")
    if operator == "=" or query.outer or column.type != values[0].type:
        found: Expression = query.join("mark", query.comparison(operator, values))
    else:
        ends = ["min", "max"] if operator == "<>" else ["max" if "<" in operator else "min"]
        found = Or(tuple(compare(operator, values[0], query.summary(end, column)) for end in ends))
    return Case(((found, TRUE), (query.may_match(operator, values), null(BOOLEAN))), FALSE, BOOLEAN)


def quantified(binder: "Binder", operator: str, left: exp.Expr, quantifier: exp.Expr) -> Expression:
    if operator not in _OPPOSITES or not isinstance(node := unwrapped(quantifier.this), exp.Query):
        raise StatementError(f"{quantifier.key.upper()} needs an ordinary comparison, and a subquery")
    if isinstance(quantifier, exp.Any):
        return matches_any(binder, operator, left, node)
    return Not(matches_any(binder, _OPPOSITES[operator], left, node))


def restricts_by_join(binder: "Binder", term: exp.Expr) -> bool:
    """If a term of a WHERE is [NOT] EXISTS or [NOT] IN, add its semi or anti join."""
    is_negated = isinstance(term, exp.Not)
    term = unwrapped(term.this) if is_negated else term
    kind = "anti" if is_negated else "semi"
    if isinstance(term, exp.Exists):
        query = _planned(binder, term.this)
        if query.outer:
            query.join(kind)
        return bool(query.outer)
    if not (isinstance(term, exp.In) and term.args.get("query")):
        return False
    values = _operands(binder, term.this)
    query = _planned(binder, term.args["query"], len(values))
    query.join(kind, query.comparison("=", values))
    if is_negated:
        binder.keep_where(Not(query.may_match("=", values)))
    return True
