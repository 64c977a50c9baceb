"""Expressions over unknowns, as predicate inversion sees them."""

from collections.abc import Sequence

from mapfold.languages.morel import core
from mapfold.languages.morel.core import Binding, Expression
from mapfold.languages.morel.types import Type, Variable, fields_of


class Ungrounded(Exception):
    """Its argument is a variable that nothing gives values to."""


def negated(condition: Expression) -> Expression:
    return core.If(condition, core.FALSE, core.TRUE)


def unknowns_for(binding: Binding, of: Type, unknown: list[Binding]) -> Expression:
    """A variable of a record type stands for a record of new unknowns."""
    if fields := fields_of(of):
        return core.Tuple([unknowns_for(binding, field, unknown) for field in fields.values()])
    unknown.append(Binding(f"{binding.name} {len(unknown)}", of))
    return core.Use(unknown[-1])


def needs(expression: Expression, unknown: Sequence[Binding]) -> bool:
    return any(binding in unknown for binding in core.free(expression, as_written=True))


def is_recursive(function: Binding) -> bool:
    reached, waiting = set(), [function]
    while waiting:
        more = [each for each in core.free(waiting.pop().definition, as_written=True) if each not in reached]
        reached.update(more)
        waiting += more
    return function in reached


def pattern_for(term: Expression, unknown: list[Binding]) -> core.Pattern:
    """Binds the first use of each unknown that the term is built from, and takes it off the list."""
    match core.settled(term):
        case core.Use(binding) if binding in unknown:
            unknown.remove(binding)
            return core.Bind(binding)
        case core.Tuple(items):
            return core.tuple_pattern([pattern_for(item, unknown) for item in items])
        case core.Construct(constructor, payload) if payload is not None:
            return core.Construct(constructor, pattern_for(payload, unknown))
    return core.Bind()


def term_for(pattern: core.Pattern, unknown: list[Binding]) -> Expression:
    """An expression for the values that match. Each wildcard is a new unknown."""
    match pattern:
        case core.Bind(binding, None) if binding is not None:
            return core.Use(binding)
        case core.Bind(None, None):
            unknown.append(Binding("_", Variable()))
            return core.Use(unknown[-1])
        case core.Constant():
            return pattern
        case core.Fields(fields, of):
            return core.Tuple([term_for(fields.get(label, core.Bind()), unknown) for label in fields_of(of)])
        case core.Construct(constructor, payload):
            return core.Construct(constructor, None if payload is None else term_for(payload, unknown))
        case core.Nil():
            return core.Items([])
    raise Ungrounded(Binding("a pattern", Variable()))
