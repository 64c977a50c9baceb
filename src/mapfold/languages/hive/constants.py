"""Values that are known while planning."""

import operator
from collections.abc import Callable
from typing import Any

from mapfold.languages.hive.errors import StatementError
from mapfold.languages.relational.datatypes import BOOLEAN
from mapfold.languages.relational.expressions import (
    And,
    Compare,
    Each,
    Expression,
    In,
    Literal,
    Make,
    Not,
    Or,
)
from mapfold.languages.relational.library.keys import frozen
from mapfold.languages.relational.rules.simplify import simplified
from mapfold.languages.relational.trees import rewritten, substituted

_COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "=": operator.eq,
    "<=>": operator.eq,
    "<>": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


def constant(value: Expression, what: str = "this") -> Any:
    if not isinstance(result := evaluated(value), Literal):
        raise StatementError(f"{what} must be a constant")
    return result.value


def evaluated(value: Expression) -> Expression:
    """Goes further than the optimiser needs to: through conditions, and into arrays, maps and structs."""
    return value if isinstance(value, Literal) else rewritten(value, lambda each: simplified(_step(each)))


def _step(value: Expression) -> Expression:
    match value:
        case Compare(symbol, Literal(left), Literal(right)):
            is_unknown = symbol != "<=>" and (left is None or right is None)
            return Literal(None if is_unknown else _COMPARISONS[symbol](frozen(left), frozen(right)), BOOLEAN)
        case In(Literal() as term, options):
            return _step(Or(tuple(_step(Compare("=", term, option)) for option in options)))
        case Not(Literal(held)):
            return Literal(None if held is None else not held, BOOLEAN)
        case And(terms) | Or(terms):
            known, decisive = (
                [term.value for term in terms if isinstance(term, Literal)],
                isinstance(value, Or),
            )
            if decisive in known or len(known) == len(terms):
                return Literal(
                    decisive if decisive in known else None if None in known else not decisive, BOOLEAN
                )
        case Each(Literal(list(items)), variable, result, None):
            results = (
                evaluated(substituted(result, {variable: Literal(item, variable.type)})) for item in items
            )
            return made if isinstance(made := _step(Make(tuple(results), value.type)), Literal) else value
        case Make(parts, type) if type.kind != "map":
            if len(held := [part.value for part in parts if isinstance(part, Literal)]) == len(parts):
                return Literal(held if type.kind == "array" else tuple(held), type)
    return value
