"""Table functions, which give any number of rows for one."""

from collections.abc import Callable
from typing import NamedTuple

from mapfold.languages.hive.constants import constant
from mapfold.languages.hive.conversions import as_argument, as_text, converted, null, unified
from mapfold.languages.hive.errors import StatementError
from mapfold.languages.hive.functions.collections import entries, struct
from mapfold.languages.hive.functions.signatures import parts_of
from mapfold.languages.hive.functions.strings import parse_url
from mapfold.languages.hive.library import documents
from mapfold.languages.relational import operators
from mapfold.languages.relational.datatypes import ANY, INT, STRING, array
from mapfold.languages.relational.expressions import Column, Expression, Make, call
from mapfold.languages.relational.operators import literal
from mapfold.languages.relational.relations import Explode, Relation


class Expansion(NamedTuple):
    """`columns` for each `item` of an array. With no array there is one row."""

    columns: list[tuple[str, Expression]]
    items: Expression | None = None
    item: Column | None = None
    position: Column | None = None

    def over(self, relation: Relation, is_outer: bool = False) -> Relation:
        if self.items is None or self.item is None:
            return relation
        return Explode(relation, self.items, self.item, self.position, is_outer, is_outer)


def _inline(items: Expression) -> Expansion:
    item = Column("item", parts_of(items, "array")[0])
    parts_of(item, "struct")
    return Expansion(
        [(name, operators.field(item, n)) for n, name in enumerate(item.type.names)], items, item
    )


def _explode(items: Expression) -> Expansion:
    if items.type == ANY:
        items = converted(items, array(ANY))
    if items.type.kind == "map":
        return _inline(entries(items))
    item = Column("col", parts_of(items, "array")[0])
    return Expansion([("col", item)], items, item)


def _posexplode(items: Expression) -> Expansion:
    position, rows = Column("pos", INT), _explode(items)
    columns = [("val" if name == "col" else name, value) for name, value in rows.columns]
    return rows._replace(columns=[("pos", position), *columns], position=position)


def _stack(count: Expression, first: Expression, *others: Expression) -> Expansion:
    height = constant(as_argument(count, INT), "the number of rows")
    if height is None or not 1 <= height <= 100_000:
        raise StatementError("the number of rows must be from 1 to 100000")
    width = len(others) // height + 1
    values = [first, *others, *[null()] * (width * height - len(others) - 1)]
    rows = [struct(*row) for row in zip(*(unified(values[n::width])[0] for n in range(width)), strict=True)]
    stacked = _inline(Make(tuple(rows), array(rows[0].type)))
    return stacked._replace(columns=[(f"col{n}", value) for n, (_, value) in enumerate(stacked.columns)])


def _json_tuple(text: Expression, first: Expression, *others: Expression) -> Expansion:
    document = call(documents.loaded, ANY, as_text(text))
    members = (call(documents.member, ANY, document, as_text(key)) for key in (first, *others))
    return Expansion([(f"c{n}", call(documents.text_of, STRING, member)) for n, member in enumerate(members)])


def _parse_url_tuple(url: Expression, first: Expression, *others: Expression) -> Expansion:
    parts = (str(constant(as_text(part), "a part's name")).split(":", 1) for part in (first, *others))
    return Expansion([(f"c{n}", parse_url(url, *map(literal, part))) for n, part in enumerate(parts)])


FUNCTIONS: dict[str, Callable[..., Expansion]] = {
    "explode": _explode,
    "inline": _inline,
    "json_tuple": _json_tuple,
    "parse_url_tuple": _parse_url_tuple,
    "posexplode": _posexplode,
    "stack": _stack,
}
