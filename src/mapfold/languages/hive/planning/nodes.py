"""Reading sqlglot's nodes, so that none of their parts is overlooked."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from typing import Any

from sqlglot import exp

from mapfold.errors import UsageError
from mapfold.languages.hive.datatypes import type_name
from mapfold.languages.hive.errors import StatementError, unsupported

_CLAUSES = {
    "recursive": "WITH RECURSIVE",
    "method": "NATURAL JOIN",
    "by_name": "BY NAME",
    "on": "DISTINCT ON",
    "except_": "* EXCEPT",
    "exclude": "EXCLUDE",
    "version": "FOR SYSTEM_TIME",
    "all": "GROUP BY ALL",
    "catalog": "a name of more than two parts",
}


def offset_of(node: exp.Expr | None) -> int | None:
    while node is not None:
        if "start" in node.meta:
            return int(node.meta["start"])
        if starts := [int(each.meta["start"]) for each in node.walk() if "start" in each.meta]:
            return min(starts)
        node = node.parent
    return None


@contextmanager
def blaming(node: exp.Expr) -> Iterator[None]:
    """An error that has no place yet is at this node."""
    try:
        yield
    except UsageError as error:
        if getattr(error, "offset", None) is not None:
            raise
        raise StatementError(str(error), offset_of(node)) from None


def refusal(node: exp.Expr, what: str | None = None, advice: str = "") -> StatementError:
    return unsupported(what or node.key.upper(), offset_of(node), advice)


def require_only(node: exp.Expr, *handled: str) -> None:
    for name, part in node.args.items():
        if part and name not in handled:
            first = part[0] if isinstance(part, list) else part
            what = _CLAUSES.get(name) or f"{name.strip('_').replace('_', ' ').upper()} in {node.key.upper()}"
            raise refusal(first if isinstance(first, exp.Expr) else node, what)


def unwrapped(node: exp.Expr) -> exp.Expr:
    while isinstance(node, exp.Paren):
        node = node.this
    return node


def terms_of(node: exp.Expr, kind: type[exp.Binary]) -> list[exp.Expr]:
    """The operands of a chain of ANDs or ORs, however long."""
    terms, waiting = [], [node]
    while waiting:
        if isinstance(term := unwrapped(waiting.pop()), kind):
            waiting += term.expression, term.this
        else:
            terms.append(term)
    return terms


def own_nodes(node: exp.Expr) -> Iterator[exp.Expr]:
    """It and all under it, but nothing inside a subquery."""
    return node.walk(prune=lambda each: isinstance(each, exp.Query))


def shape_of(node: Any, identify: Callable[[exp.Column], Hashable]) -> Hashable:
    """Equal for expressions that are written alike, even if they call a function that may be random."""
    if isinstance(node, list):
        return tuple(shape_of(each, identify) for each in node)
    if not isinstance(node, exp.Expr):
        return node or None
    node = unwrapped(node)
    if isinstance(node, exp.Column):
        return identify(node)
    parts = {**node.args, "this": name} if (name := function_name(node)) else node.args
    target = type_name(node.meta["type"]) if isinstance(node, exp.Cast) else None
    return node.key, target, *((key, shape_of(part, identify)) for key, part in sorted(parts.items()))


def has_subquery(node: exp.Expr) -> bool:
    return any(isinstance(each, exp.Query) for each in own_nodes(node))


def function_name(node: exp.Expr) -> str | None:
    return node.name.lower() if isinstance(node, exp.Anonymous) else None


def bare_name(node: exp.Expr) -> str | None:
    return node.name.lower() if isinstance(node, exp.Column) and not node.table and not node.is_star else None


def position_of(node: exp.Expr) -> int | None:
    return (
        int(node.this)
        if isinstance(node, exp.Literal) and not node.is_string and node.this.isdecimal()
        else None
    )


def alias_of(node: exp.Expr) -> tuple[str, list[str]]:
    """A table's new name, and its columns'."""
    if (alias := node.args.get("alias")) is None:
        return "", []
    for column in alias.columns:
        if not isinstance(column, exp.Identifier):
            raise StatementError("expected only a column's name", offset_of(column))
    return alias.name.lower(), [column.name.lower() for column in alias.columns]
