"""A call of an aggregate function, with its DISTINCT, FILTER or WITHIN GROUP."""

from dataclasses import replace
from typing import TYPE_CHECKING

from sqlglot import exp

from mapfold.languages.hive.errors import StatementError
from mapfold.languages.hive.functions.aggregates import FUNCTIONS, Summary
from mapfold.languages.hive.functions.signatures import applied
from mapfold.languages.hive.planning.nodes import function_name, own_nodes, refusal

if TYPE_CHECKING:
    from mapfold.languages.hive.planning.binding import Binder

_MODIFIERS = exp.Filter | exp.WithinGroup


def is_aggregate(node: exp.Expr) -> bool:
    while isinstance(node, _MODIFIERS):
        node = node.this
    return function_name(node) in FUNCTIONS


def has_aggregate(node: exp.Expr) -> bool:
    """Not counting one that is a window's function."""
    return any(is_aggregate(each) and not _is_windowed(each) for each in own_nodes(node))


def _is_windowed(node: exp.Expr) -> bool:
    return isinstance(node.parent, exp.Window | _MODIFIERS) and node.arg_key == "this"


def summary(binder: "Binder", node: exp.Expr) -> Summary:
    where, ordered = None, []
    if isinstance(node, exp.Filter):
        node, where = node.this, binder.condition(node.expression.this)
    if isinstance(node, exp.WithinGroup):
        node, ordered = node.this, node.expression.expressions
        if function_name(node) not in ("percentile_cont", "percentile_disc") or ordered[0].args.get("desc"):
            raise refusal(ordered[0], "WITHIN GROUP, except to find a percentile in ascending order,")
    name, given = node.name.lower(), node.expressions
    if is_distinct := bool(given) and isinstance(given[0], exp.Distinct):
        given = given[0].expressions
    elif name == "count" and len(given) != 1:
        raise StatementError("count takes *, one argument, or DISTINCT and several")
    elif name == "count" and isinstance(given[0], exp.Star):
        given = []
    arguments = binder.arguments([*(key.this for key in ordered), *given])
    aggregation, finish = applied(name, FUNCTIONS[name], arguments)
    if is_distinct and name == "count":
        aggregation = replace(aggregation, arguments=tuple(arguments))
    return Summary(replace(aggregation, distinct=is_distinct, where=where), finish)
