"""Values as Hive prints them."""

from collections.abc import Callable, Sequence

from mapfold.languages.hive.conversions import as_text
from mapfold.languages.hive.datatypes import BoundedString, is_char
from mapfold.languages.hive.functions.collections import entries
from mapfold.languages.hive.library import documents
from mapfold.languages.hive.library.numbers import trimmed_decimal
from mapfold.languages.hive.library.strings import concatenated
from mapfold.languages.relational import operators
from mapfold.languages.relational.datatypes import ANY, BOOLEAN, STRING
from mapfold.languages.relational.expressions import (
    Case,
    Coalesce,
    Column,
    Each,
    Expression,
    IsNull,
    Literal,
    call,
)
from mapfold.languages.relational.operators import literal


def joined(separator: str, texts: Sequence[Expression]) -> Expression:
    between = [part for text in texts for part in (literal(separator), text)][1:]
    return texts[0] if len(texts) == 1 else call(concatenated, STRING, *between)


def joined_items(
    separator: str, items: Expression, text_of: Callable[[Expression], Expression]
) -> Expression:
    item = Column("item", items.type.parts[0])
    return call(str.join, STRING, literal(separator), Each(items, item, text_of(item)))


def fields_in(struct: Expression) -> list[Expression]:
    return [operators.field(struct, index) for index in range(len(struct.type.parts))]


def unless_null(value: Expression, result: Expression) -> Expression:
    return Case(((IsNull(value), Literal(None, result.type)),), result, result.type)


def or_else(text: Expression, null_text: str | None) -> Expression:
    return text if null_text is None else Coalesce((text, literal(null_text)), STRING)


def scalar_text(value: Expression) -> Expression:
    type = value.type
    if type == BOOLEAN:
        return unless_null(value, Case(((value, literal("true")),), literal("false"), STRING))
    if isinstance(type, BoundedString) and is_char(type):
        return call(str.ljust, STRING, value, literal(type.length))
    return call(documents.text_of, STRING, value) if type == ANY else as_text(value)


def json_text(value: Expression, null_text: str | None = "null", quotes_keys: bool = False) -> Expression:
    """Hive leaves a map's keys bare if they are numbers, which a JSON file cannot."""

    def inner(part: Expression) -> Expression:
        return json_text(part, quotes_keys=quotes_keys)

    def entry_text(entry: Expression) -> Expression:
        key, item = fields_in(entry)
        return joined(":", [inner(scalar_text(key) if quotes_keys else key), inner(item)])

    type = value.type
    if type.kind == "array":
        text = _enclosed("[]", joined_items(",", value, inner))
    elif type.kind == "map":
        text = _enclosed("{}", joined_items(",", entries(value), entry_text))
    elif type.kind == "struct":
        names = [literal(documents.dumped(name)) for name in type.names]
        members = [
            joined(":", [name, inner(part)]) for name, part in zip(names, fields_in(value), strict=True)
        ]
        text = unless_null(value, _enclosed("{}", joined(",", members)))
    elif type.is_decimal:
        text = call(trimmed_decimal, STRING, value, literal(type.scale))
    elif type.is_number or type == BOOLEAN:
        text = scalar_text(value)
    else:
        text = call(documents.dumped, STRING, value if type == ANY else scalar_text(value))
    return or_else(text, null_text)


def _enclosed(brackets: str, text: Expression) -> Expression:
    return call(concatenated, STRING, literal(brackets[0]), text, literal(brackets[1]))


def result_line(values: Sequence[Expression]) -> Expression:
    texts = (json_text(each, None) if each.type.is_nested else scalar_text(each) for each in values)
    return joined("\t", [or_else(text, "NULL") for text in texts])
