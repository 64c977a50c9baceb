"""Conversions between types, by each language's rules. One that fails for a value gives NULL."""

from collections.abc import Callable
from enum import Enum
from typing import Any

from mapfold.errors import UsageError
from mapfold.languages.relational.datatypes import (
    ANY,
    BIGINT,
    BOOLEAN,
    DATE,
    DOUBLE,
    FLOAT,
    INT,
    STRING,
    TIMESTAMP,
    VOID,
    DataType,
    array,
    decimal,
    struct,
)
from mapfold.languages.relational.expressions import (
    Call,
    Case,
    Coalesce,
    Column,
    Compare,
    Each,
    Expression,
    Field,
    IsNull,
    Literal,
    Make,
    call,
)
from mapfold.languages.relational.library import dates, numbers, values
from mapfold.runtime.fields import fixed_point

# A timestamp is held as its seconds would be.
_SECONDS = decimal(38, 9)


class Dialect(Enum):
    PIG = "pig"
    HIVE = "hive"


def apply(function: Callable[..., Any], type: DataType, value: Expression, *options: Any) -> Call:
    """A strict call whose further arguments are constants."""
    return call(function, type, value, *(Literal(option, ANY) for option in options))


def retyped(value: Expression, type: DataType) -> Expression:
    """The same run-time value, at no cost."""
    if value.type == type:
        return value
    return Literal(value.value, type) if isinstance(value, Literal) else Coalesce((value,), type)


def cast(value: Expression, type: DataType, dialect: Dialect) -> Expression:
    source = value.type
    if source in (type, VOID) or type == ANY or (source.is_text and type.is_text):
        return retyped(value, type)
    result: Expression | None
    if source == ANY:
        result = retyped(value, type) if type.is_nested else _from_any(value, type, dialect)
    elif source.is_nested or type.is_nested:
        result = with_parts_converted(value, type, lambda part, to: cast(part, to, dialect))
    elif source.is_text:
        result = _from_text(value, type, dialect)
    elif type.is_text:
        result = _as_text(value, type, dialect)
    elif DATE in (source, type):
        result = _between_times(value, type)
    elif source == TIMESTAMP:
        result = cast(retyped(value, _SECONDS), type, dialect)
    elif type == TIMESTAMP:
        result = retyped(cast(value, _SECONDS, dialect), type)
    else:
        result = _between_numbers(value, type)
    if result is None:
        raise UsageError(f"cannot cast {source} to {type}")
    return result


def read_field(text: Expression, type: DataType, dialect: Dialect) -> Expression:
    """A field of a text file, which Hive reads more strictly than it casts."""
    if type.is_integer and dialect is Dialect.HIVE:
        return apply(numbers.if_within, type, apply(fixed_point, type, text, 0, False), type.bits)
    if type == TIMESTAMP and dialect is Dialect.HIVE:
        return call(dates.parse_full_timestamp, type, text)
    return apply(values.parse_boolean, type, text) if type == BOOLEAN else cast(text, type, dialect)


def with_parts_converted(
    value: Expression, type: DataType, convert: Callable[[Expression, DataType], Expression]
) -> Expression | None:
    """A new array, map or struct of the converted parts, or None if the types' forms differ."""
    source = value.type
    if source.kind != type.kind or len(source.parts) != len(type.parts):
        return None
    if type.kind == "array":
        item = Column("item", source.parts[0])
        return retyped(Each(value, item, convert(item, type.parts[0])), type)
    if type.kind == "map":
        old, new = (struct(zip(("key", "value"), each.parts, strict=True)) for each in (source, type))
        entry = Column("entry", old)
        entries = call(values.entries, array(old), value)
        return call(dict, type, Each(entries, entry, _converted_fields(entry, new, convert)))
    return Case(((IsNull(value), Literal(None, type)),), _converted_fields(value, type, convert), type)


def _converted_fields(
    value: Expression, type: DataType, convert: Callable[[Expression, DataType], Expression]
) -> Expression:
    fields = (Field(value, index, part) for index, part in enumerate(value.type.parts))
    return Make(tuple(map(convert, fields, type.parts)), type)


def fitted(number: Expression, scale: int, digits: int, type: DataType) -> Expression:
    """A scaled int, with at most so many digits before the point, as a decimal of this type."""
    if scale != type.scale:
        number = apply(numbers.rescale, type, number, scale, type.scale)
    if digits + (scale > type.scale) > type.precision - type.scale:
        number = apply(numbers.if_fits, type, number, type.precision)
    return retyped(number, type)


def whole_digits(type: DataType) -> int:
    return len(str(1 << type.bits - 1)) if type.is_integer else type.precision - type.scale


def _from_any(value: Expression, type: DataType, dialect: Dialect) -> Expression:
    held = {bool: BOOLEAN, int: BIGINT, float: DOUBLE} if type != DATE else {}
    branches = tuple(
        (apply(isinstance, BOOLEAN, value, cls), cast(retyped(value, own), type, dialect))
        for cls, own in held.items()
    )
    return Case(branches, cast(call(str, STRING, value), type, dialect), type)


def _from_text(text: Expression, type: DataType, dialect: Dialect) -> Expression | None:
    is_pig = dialect is Dialect.PIG
    if type.is_integer:
        whole = call(numbers.parse_any_as_integer if is_pig else numbers.parse_integer, type, text)
        return apply(numbers.if_within, type, whole, type.bits)
    if type.is_floating:
        return cast(call(numbers.parse_double, DOUBLE, text), type, dialect)
    if type.is_decimal:
        return apply(
            numbers.if_fits, type, apply(numbers.parse_decimal, type, text, type.scale), type.precision
        )
    parsers: dict[DataType, Callable[[str], Any]] = {
        BOOLEAN: values.parse_boolean if is_pig else values.is_not_false,
        DATE: dates.parse_date,
        TIMESTAMP: dates.parse_timestamp,
    }
    return call(parsers[type], type, text) if type in parsers else None


def _as_text(value: Expression, type: DataType, dialect: Dialect) -> Expression:
    if value.type == BOOLEAN:
        return apply(
            values.either, type, value, *(("true", "false") if dialect is Dialect.PIG else ("TRUE", "FALSE"))
        )
    if value.type.is_decimal:
        return apply(numbers.decimal_text, type, value, value.type.scale)
    printers: dict[DataType, Callable[[Any], str]] = {
        FLOAT: numbers.float_text,
        DOUBLE: numbers.double_text,
        DATE: dates.date_text,
        TIMESTAMP: dates.timestamp_text,
    }
    return call(printers.get(value.type, str), type, value)


def _between_times(value: Expression, type: DataType) -> Expression | None:
    if {value.type, type} != {DATE, TIMESTAMP}:
        return None
    return call(dates.day_of if type == DATE else dates.midnight_of, type, value)


def _between_numbers(number: Expression, type: DataType) -> Expression | None:
    source = number.type
    if type == BOOLEAN:
        return Compare("<>", number, Literal(0, source))
    if source == BOOLEAN:
        return _between_numbers(call(int, INT, number), type)
    if type.is_floating:
        if source.is_decimal:
            number = apply(numbers.decimal_as_double, DOUBLE, number, source.scale)
        elif source.is_integer:
            number = call(float, DOUBLE, number)
        return call(numbers.to_float32, type, number) if type == FLOAT else retyped(number, type)
    if type.is_decimal:
        if not source.is_floating:
            return fitted(number, source.scale, whole_digits(source), type)
        number = call(numbers.shortest_double, DOUBLE, number) if source == FLOAT else number
        return apply(
            numbers.if_fits, type, apply(numbers.double_as_decimal, type, number, type.scale), type.precision
        )
    if not type.is_integer:
        return None
    if source.is_decimal:
        return apply(
            numbers.if_within, type, apply(numbers.quotient, type, number, 10**source.scale), type.bits
        )
    if source.is_floating:
        source = BIGINT if type == BIGINT else INT
        number = apply(numbers.saturated, source, number, source.bits)
    return apply(numbers.wrap, type, number, type.bits) if type.bits < source.bits else retyped(number, type)
