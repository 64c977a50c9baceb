"""FOREACH: GENERATE with FLATTEN, and the operators of a block, which are loops over one row's bags."""

from collections.abc import Callable, Sequence
from typing import Any

from mapfold.errors import UsageError
from mapfold.languages.pig.arithmetic import as_key
from mapfold.languages.pig.casting import can_become, cast, fitted
from mapfold.languages.pig.expressions import Scope
from mapfold.languages.pig.functions.collections import as_bag, chained, distinct_items, first_items, or_empty
from mapfold.languages.pig.functions.text import padded
from mapfold.languages.pig.names import Names
from mapfold.languages.pig.parsing import Node, at
from mapfold.languages.pig.rows import Spread, row_from, unpacked
from mapfold.languages.pig.schemas import ANYTHING, LONG, as_declared, bag_of, open_tuple, schema_of
from mapfold.languages.pig.terms import (
    Table,
    Term,
    applied,
    constant,
    entries_of,
    fields_of,
    make_tuple,
    table_of,
    variable,
)
from mapfold.languages.relational.expressions import Coalesce, Column, Each, Literal, Make, Sorted, SortKey
from mapfold.languages.relational.relations import Explode, Project, Relation, Window, Windowed
from mapfold.plan.chains import row_logic
from mapfold.runtime.counters import increment

REFITTED_TUPLES = "TUPLE_CUT_OR_FILLED_TO_FIT_SCHEMA"

# Binds a new variable to a tuple, or to each tuple of a bag in turn.
Binder = Callable[[Term], Term]


@row_logic
def _rows_of_anything(value: Any) -> list[list[Any]]:
    if isinstance(value, list):
        return [list(row) if isinstance(row, tuple) else [row] for row in value]
    if isinstance(value, dict):
        return [[key, item] for key, item in value.items()]
    return [list(value) if isinstance(value, tuple) else [value]]


@row_logic
def _noting_size(row: list[Any], size: int) -> list[Any]:
    """Unless AS gives a type, Pig neither cuts nor fills a tuple, and so shifts the fields after it."""
    if len(row) != size:
        increment(REFITTED_TUPLES)
    return row


def foreach(
    names: Names, table: Table, steps: Sequence[Node], generate: Node
) -> tuple[Table, dict[str, Term]]:
    """The result, and the block's aliases."""
    relation: Relation = table.relation

    def row_number() -> Term:
        nonlocal relation
        column, number = variable(LONG)
        relation = Window(relation, (), (), ((column, Windowed("row_number")),))
        return number

    def bind(term: Term) -> Term:
        nonlocal relation
        is_bag = term.type.kind == "bag"
        column, bound = variable(term.type.item if is_bag else term.type, term.name)
        if is_bag:
            items = padded(term.value)
            relation = Explode(relation, items or term.value, column, keeps_null=items is None)
        else:
            relation = Project(relation, (*((kept, kept) for kept in relation.columns), (column, term.value)))
        return bound

    aliases: dict[str, Term] = {}
    scope = Scope(names, table.row, aliases, row_number=row_number)
    for step in steps:
        alias, value = step.children
        aliases[str(alias)] = _step(scope, value, str(alias))
    row = _generated(scope, generate, bind)
    return table_of(relation, row), aliases


def _generated(scope: Scope, generate: Node, bind: Binder) -> Term:
    terms = []
    for item in generate.children:
        value, schema = item.children
        with at(item):
            if value.data == "flatten":
                fields = [field for term in scope.spread(*value.children) for field in _flattened(term, bind)]
            else:
                fields = scope.spread(value)
        if schema is not None:
            with at(schema):
                fields = _declared(fields, schema)
        terms += fields
    return row_from(terms)


def _flattened(term: Term, bind: Binder) -> list[Term]:
    if isinstance(term, Spread):
        return [term]
    if term.type == ANYTHING:
        term = applied(_rows_of_anything, bag_of(open_tuple(ANYTHING)), term)
    elif term.type.kind == "map":
        entries, item = entries_of(term).named(term.name), term.type.item
        term = cast(entries, bag_of(open_tuple(item))) if item.is_untyped else entries
    return unpacked(bind(term)) if term.type.is_nested else [term]


def _declared(fields: list[Term], schema: Node) -> list[Term]:
    declared = schema_of(schema)
    if declared.is_open:
        return fields
    if len(fields) == 1 and fields[0].type.kind == "tuple" and not isinstance(fields[0], Spread):
        if len(declared.fields) > 1:
            return [cast(fields[0], as_declared(fields[0].type, declared))]
    row = fields[0] if len(fields) == 1 and isinstance(fields[0], Spread) else make_tuple(fields)
    if row.type.is_open and all(field.type.is_untyped for field in declared.fields):
        row = applied(_noting_size, row.type, row, constant(len(declared.fields), LONG))
    return fields_of(fitted(row, as_declared(row.type, declared)))


def sort_keys(scope: Scope, keys: Node) -> tuple[SortKey, ...]:
    """Null is the smallest value."""
    found = []
    for key in keys.children:
        node, direction = key.children
        is_descending = direction is not None and direction.type == "DESC"
        for term in scope.spread(node):
            if term.type.kind in ("bag", "map"):
                with at(key):
                    raise UsageError(f"cannot sort by a {term.type.kind}")
            found.append(SortKey(as_key(term).value, is_descending, nulls_first=not is_descending))
    return tuple(found)


def whole_count(scope: Scope, node: Node) -> Term:
    count = scope.operand(node)
    if not can_become(count.type, LONG):
        with at(node):
            raise UsageError(f"LIMIT needs an int or a long, not {count.type}")
    return cast(count, LONG)


def _step(scope: Scope, node: Node, alias: str) -> Term:
    if not node.data.startswith("nested_"):
        term = scope.term(node)
        return term.named(alias) if term.type.kind == "bag" and node.data == "project" else term
    with at(node):
        return _nested(scope, node.data.removeprefix("nested_"), *node.children).named(alias)


def _nested(scope: Scope, operator: str, source: Node, *rest: Node) -> Term:
    bag = _input(scope, source)
    column, item = variable(bag.type.item)
    inner = scope.inside(item)
    match operator:
        case "filter":
            return Term(Each(bag.value, column, column, inner.condition(*rest).value), bag.type)
        case "order":
            return Term(Sorted(bag.value, column, sort_keys(inner, *rest)), bag.type)
        case "distinct":
            return distinct_items(bag)
        case "limit":
            return first_items(bag, whole_count(scope, *rest))
    loops = [(column, bag)]

    def loop(over: Term) -> Term:
        column, item = variable(over.type.item, over.name)
        loops.append((column, over))
        return item

    def bind(term: Term) -> Term:
        if term.type.kind != "bag":
            return loop(Term(Make((term.value,), bag_of(term.type).held), bag_of(term.type), term.name))
        one_null = Make((Literal(None, term.type.item.held),), term.type.held)
        return loop(term._replace(value=Coalesce((term.value, one_null), term.type.held)))

    if operator == "foreach":
        return _looped(loops, _generated(inner, rest[0], bind))
    items = [item.named(bag.name), *(loop(_input(scope, node)) for node in rest)]
    return _looped(loops, row_from([field for item in items for field in unpacked(item)]))


def _input(scope: Scope, node: Node) -> Term:
    """To a block's operators, a null bag is an empty one."""
    with at(node):
        return or_empty(as_bag(scope.term(node)))


def _looped(loops: list[tuple[Column, Term]], row: Term) -> Term:
    (column, bag), *inner = loops
    if not inner:
        return Term(Each(bag.value, column, row.value), bag_of(row.type))
    rows = _looped(inner, row)
    return applied(chained, rows.type, Term(Each(bag.value, column, rows.value), bag_of(rows.type)))
