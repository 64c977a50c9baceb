"""Looking through expressions and relations, and rebuilding them."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any, TypeVar

from mapfold.languages.relational.expressions import (
    TRUE,
    Aggregation,
    And,
    Call,
    Column,
    Each,
    Expression,
    Fold,
    Literal,
    Scalar,
    Sorted,
    SortKey,
)
from mapfold.languages.relational.relations import (
    Filter,
    Grouped,
    Project,
    Relation,
    Shared,
    Values,
    Windowed,
)

Tree = TypeVar("Tree")
Part = TypeVar("Part")

_LEAVES = (Column, Literal, Scalar, Values, Shared)
_BUNDLES = (SortKey, Aggregation, Windowed, Grouped)


def _members(tree: Any) -> dict[str, Any]:
    if isinstance(tree, _LEAVES):
        return {}
    return {name: getattr(tree, name) for name in tree.__match_args__}


def parts_of(tree: Any, kind: type[Part]) -> Iterator[Part]:
    """The expressions or the relations that are directly in an expression, a relation or a tuple."""
    for member in tree if type(tree) is tuple else _members(tree).values():
        if isinstance(member, kind):
            yield member
        elif type(member) is tuple or isinstance(member, _BUNDLES):
            yield from parts_of(member, kind)


def with_parts(tree: Tree, kind: type[Part], change: Callable[[Part], Part]) -> Tree:
    """The tree with each of `parts_of` changed. If none does change, it is the same object."""

    def changed(member: Any) -> Any:
        if isinstance(member, kind):
            return change(member)
        return (
            with_parts(member, kind, change)
            if type(member) is tuple or isinstance(member, _BUNDLES)
            else member
        )

    old: Any = tree
    members = dict(enumerate(old)) if type(old) is tuple else _members(old)
    new: dict[Any, Any] = {name: changed(member) for name, member in members.items()}
    if all(new[name] is member for name, member in members.items()):
        return tree
    return tuple(new.values()) if type(old) is tuple else replace(old, **new)  # type: ignore[return-value]


def with_inputs(relation: Relation, change: Callable[[Relation], Relation]) -> Relation:
    return with_parts(relation, Relation, change)


def bottom_up(relation: Relation, change: Callable[[Relation], Relation]) -> Relation:
    return change(with_inputs(relation, lambda each: bottom_up(each, change)))


def rewritten(tree: Tree, change: Callable[[Expression], Expression]) -> Tree:
    """The tree with every expression in it changed, after its own parts."""
    done: dict[int, Expression] = {}

    def visit(expression: Expression) -> Expression:
        if id(expression) not in done:
            done[id(expression)] = change(with_parts(expression, Expression, visit))
        return done[id(expression)]

    return (
        with_parts((tree,), Expression, visit)[0]
        if isinstance(tree, Expression)
        else with_parts(tree, Expression, visit)
    )


def substituted(tree: Tree, definitions: Mapping[Column, Expression]) -> Tree:
    return rewritten(tree, lambda each: definitions.get(each, each) if isinstance(each, Column) else each)


def expressions_in(*trees: Any) -> Iterator[Expression]:
    """At any depth, in the order in which they are written, each object once."""
    seen, pending = set(), [*parts_of(trees, Expression)][::-1]
    while pending:
        if id(expression := pending.pop()) not in seen:
            seen.add(id(expression))
            yield expression
            pending += [*parts_of(expression, Expression)][::-1]


def columns_in(*trees: Any) -> list[Column]:
    """The columns that expressions read, but not their loops' own variables."""
    found = list(expressions_in(*trees))
    variables = {each.variable for each in found if isinstance(each, Each | Sorted | Fold)}
    return [each for each in found if isinstance(each, Column) and each not in variables]


def reads_only(tree: Any, columns: Iterable[Column]) -> bool:
    return set(columns_in(tree)) <= set(columns)


def is_pure(*trees: Any) -> bool:
    return all(each.pure for each in expressions_in(*trees) if isinstance(each, Call))


def own_expressions(relation: Relation) -> tuple[Expression, ...]:
    return tuple(parts_of(relation, Expression))


def needs_of(relation: Relation) -> list[Relation]:
    """Its inputs, and its scalar subqueries."""
    scalars = (each for each in expressions_in(own_expressions(relation)) if isinstance(each, Scalar))
    return [*parts_of(relation, Relation), *(each.relation for each in scalars)]


def conjuncts(condition: Expression) -> list[Expression]:
    if isinstance(condition, And):
        return [part for term in condition.terms for part in conjuncts(term)]
    return [] if condition == TRUE else [condition]


def all_of(conditions: Iterable[Expression]) -> Expression:
    terms = tuple(dict.fromkeys(conditions))
    return And(terms) if len(terms) > 1 else terms[0] if terms else TRUE


def filtered(relation: Relation, conditions: Iterable[Expression]) -> Relation:
    return relation if (condition := all_of(conditions)) == TRUE else Filter(relation, condition)


def narrowed(relation: Relation, columns: Iterable[Column]) -> Relation:
    """Just these columns, in this order."""
    kept = tuple(columns)
    return relation if kept == relation.columns else Project(relation, tuple(zip(kept, kept, strict=True)))
