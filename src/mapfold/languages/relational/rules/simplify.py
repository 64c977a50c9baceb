"""Compute what is constant, and take out of an OR what all its branches require."""

import inspect
from contextlib import suppress

from mapfold.languages.relational.datatypes import STRING
from mapfold.languages.relational.expressions import (
    FALSE,
    TRUE,
    And,
    Call,
    Case,
    Coalesce,
    Expression,
    Field,
    IsNull,
    Literal,
    Make,
    Not,
    Or,
    call,
)
from mapfold.languages.relational.library import java_regex, patterns
from mapfold.languages.relational.relations import Relation
from mapfold.languages.relational.trees import Tree, all_of, bottom_up, conjuncts, rewritten


def simplify(relation: Relation) -> Relation:
    return bottom_up(relation, simplified)


def simplified(tree: Tree) -> Tree:
    return rewritten(tree, _simplified)


def _simplified(expression: Expression) -> Expression:
    match expression:
        case Call(patterns.replace_all, (text, pattern, replacement)):
            template = _simplified(call(java_regex.python_template, STRING, pattern, replacement))
            return call(patterns.substitute, expression.type, text, pattern, template)
        case Call(pure=True):
            return _computed(expression)
        case Field(Make(items), index) if expression.struct.type.kind == "struct":
            return items[index]
        case Coalesce((Literal(value), *others)) if value is not None or not others:
            return Literal(value, expression.type)
        case IsNull(Make()):
            return FALSE
        case IsNull(Literal(value)):
            return TRUE if value is None else FALSE
        case Not(Literal(value)) if value is not None:
            return FALSE if value else TRUE
        case Not(Not(term)):
            return term
        case Case(((Literal(value), result), *later), otherwise, type):
            return Coalesce((result,), type) if value else _simplified(Case(tuple(later), otherwise, type))
        case Case((), otherwise, type):
            return otherwise if otherwise.type == type else Coalesce((otherwise,), type)
        case And():
            return all_of(conjuncts(expression))
        case Or(terms):
            return _factored(
                [part for term in terms for part in (term.terms if isinstance(term, Or) else [term])]
            )
    return expression


def _computed(expression: Call) -> Expression:
    values = [each.value for each in expression.arguments if isinstance(each, Literal)]
    if expression.strict and any(value is None for value in values):
        return Literal(None, expression.type)
    if len(values) == len(expression.arguments) and not inspect.isgeneratorfunction(expression.function):
        with suppress(Exception):  # It may be that no row gets there.
            return Literal(expression.function(*values), expression.type)
    return expression


def _factored(terms: list[Expression]) -> Expression:
    branches = [conjuncts(term) for term in terms]
    common = [each for each in branches[0] if all(each in branch for branch in branches)]
    rests = tuple(all_of(each for each in branch if each not in common) for branch in branches)
    return all_of(common if TRUE in rests else [*common, Or(rests)])
