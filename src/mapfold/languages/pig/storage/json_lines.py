"""JsonLoader and JsonStorage: an object on each line. A tuple is an object, and a bag is an array of them."""

import json
import math
from typing import Any

from mapfold.errors import UsageError
from mapfold.languages.pig.casting import FAILED_CASTS, cast, map_from
from mapfold.languages.pig.functions.formatting import concatenated
from mapfold.languages.pig.printing import enclosed, shown, text_of
from mapfold.languages.pig.schemas import (
    ANYTHING,
    BOOLEAN,
    CHARARRAY,
    DOUBLE,
    FLOAT,
    INT,
    Type,
    bag_of,
    tuple_of,
)
from mapfold.languages.pig.terms import (
    Term,
    applied,
    constant,
    each,
    entries_of,
    field_of,
    fields_of,
    make_tuple,
    unless_null,
)
from mapfold.languages.relational.library.numbers import double_text
from mapfold.plan.chains import row_logic
from mapfold.runtime.counters import increment

BAD_RECORDS = "BAD_JSON_RECORD"
MOVED_MEMBERS = "JSON_MEMBER_FOUND_BY_NAME_NOT_POSITION"


@row_logic
def _record(line: str) -> Any:
    try:
        value = json.loads(line)
    except ValueError:
        value = None
    if isinstance(value, dict):
        return value
    increment(BAD_RECORDS)
    return None


@row_logic
def _member(value: Any, name: str, index: int, names: tuple[str, ...]) -> Any:
    """Pig goes by position alone. Where the names are the schema's, they are the safer guide."""
    if not isinstance(value, dict):
        return value if len(names) == 1 else None
    if name in value:
        for position, key in enumerate(value):
            if key == name and position != index:
                increment(MOVED_MEMBERS)
        return value[name]
    if all(key in names for key in value):
        return None
    for position, key in enumerate(value):
        if position == index:
            return None if key in names else value[key]
    return None


@row_logic
def _text(value: Any) -> str | None:
    if value is None or isinstance(value, str):
        return value
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


@row_logic
def _is_kind(value: Any, is_array: bool) -> bool:
    if isinstance(value, list) if is_array else isinstance(value, dict):
        return True
    increment(FAILED_CASTS)
    return False


@row_logic
def _array(value: Any) -> list[Any] | None:
    return list(value) if _is_kind(value, True) else None


@row_logic
def _entries(value: Any) -> list[tuple[str, str | None]] | None:
    return [(key, _text(item)) for key, item in value.items()] if _is_kind(value, False) else None


@row_logic
def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


@row_logic
def _number(text: str, number: float) -> str:
    return text if math.isfinite(number) else _quoted(double_text(number))


def row_of_json(line: Term, type: Type) -> Term:
    """A line that is not an object gives a row of nulls."""
    return _members(applied(_record, ANYTHING, line), type)


def _members(value: Term, type: Type) -> Term:
    if type.is_open:
        raise UsageError("JsonLoader needs the fields of every tuple")
    names = constant(tuple(field.name for field in type.fields), ANYTHING)
    return make_tuple(
        [
            _read(
                applied(_member, ANYTHING, value, constant(name), constant(index, INT), names), inner
            ).named(name)
            for index, (name, inner) in enumerate(type.fields)
        ]
    )


def _read(value: Term, type: Type) -> Term:
    if type.kind == "tuple":
        return unless_null(value, lambda known: _members(known, type))
    if type.kind == "bag":
        return cast(
            each(applied(_array, bag_of(ANYTHING), value), lambda item: _members(item, type.item)), type
        )
    if type.kind == "map":
        return map_from(applied(_entries, bag_of(tuple_of([("", CHARARRAY)] * 2)), value), type.item)
    return cast(applied(_text, CHARARRAY, value), type)


def json_of(term: Term) -> Term:
    return shown(_written(term), "null")


def _written(term: Term) -> Term:
    def member(key: Term, value: Term) -> Term:
        return applied(concatenated, CHARARRAY, _written(key), constant(":"), json_of(value))

    def members(row: Term) -> Term:
        texts = [member(constant(each.name or f"val_{at}"), each) for at, each in enumerate(fields_of(row))]
        return enclosed("{", ",", "}", make_tuple(texts))

    if term.type.is_open:
        raise UsageError("JsonStorage needs a schema, with the fields of every tuple")
    if term.type.kind == "tuple":
        return unless_null(term, members)
    if term.type.kind == "bag":
        return enclosed("[", ",", "]", each(term, json_of))
    if term.type.kind == "map":
        texts = each(entries_of(term), lambda entry: member(field_of(entry, 0), text_of(field_of(entry, 1))))
        return enclosed("{", ",", "}", texts)
    if term.type in (FLOAT, DOUBLE):
        return applied(_number, CHARARRAY, text_of(term), term)
    return (
        text_of(term)
        if term.type.is_number or term.type == BOOLEAN
        else applied(_quoted, CHARARRAY, text_of(term))
    )
