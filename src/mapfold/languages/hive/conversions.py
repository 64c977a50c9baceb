"""Hive's typing rules: what converts to what, and what two types meet as."""

from collections.abc import Sequence
from functools import reduce

from mapfold.errors import UsageError
from mapfold.languages.hive.constants import constant
from mapfold.languages.hive.datatypes import (
    DURATION,
    MONTHS,
    MOST_DIGITS,
    BoundedString,
    is_char,
    is_time,
    type_name,
)
from mapfold.languages.hive.errors import StatementError
from mapfold.languages.hive.library import strings, times
from mapfold.languages.relational import operators
from mapfold.languages.relational.datatypes import (
    ANY,
    BIGINT,
    BOOLEAN,
    DATE,
    DOUBLE,
    STRING,
    TIMESTAMP,
    VOID,
    DataType,
    decimal,
)
from mapfold.languages.relational.expressions import Coalesce, Expression, Literal, call
from mapfold.languages.relational.library.dates import NANOS_PER_DAY
from mapfold.languages.relational.operators import Dialect, literal
from mapfold.languages.relational.python_values import from_python
from mapfold.languages.relational.rules.simplify import simplified

_WIDENING = ("tinyint", "smallint", "int", "bigint", "decimal", "float", "double")
_DIGITS = {"tinyint": 3, "smallint": 5, "int": 10, "bigint": 19}
_HELD_AS_IN_PYTHON = ("any", "boolean", "string", "double", *_DIGITS)
_INTERVAL_TEXT = {MONTHS: times.months_text, DURATION: times.duration_text}


def null(type: DataType = VOID) -> Literal:
    return Literal(None, type)


def cast(value: Expression, type: DataType) -> Expression:
    """As CAST does, and as INSERT does to fit a column."""
    if value.type == VOID:
        return null(type)
    if isinstance(type, BoundedString):
        text = call(strings.substring, type, cast(value, STRING), literal(1), literal(type.length))
        return call(str.rstrip, type, text, literal(" ")) if type.is_padded else text
    if value.type == type:
        return Coalesce((value,), STRING) if isinstance(value.type, BoundedString) else value
    if value.type in _INTERVAL_TEXT and type == STRING:
        return call(_INTERVAL_TEXT[value.type], STRING, value)
    if value.type == ANY and type.is_nested:
        return from_python(value, type)
    if (value.type == DATE and type.is_number) or (value.type.is_number and is_time(type)):
        advice = "use unix_timestamp or from_unixtime"
        raise StatementError(f"Hive does not cast {type_name(value.type)} to {type_name(type)}: {advice}")
    try:
        return operators.cast(value, type, Dialect.HIVE)
    except UsageError:
        raise StatementError(f"{type_name(value.type)} cannot be converted to {type_name(type)}") from None


def converted(value: Expression, type: DataType) -> Expression:
    """To a type that holds all its values, so no length is checked."""
    return value if value.type == type else cast(value, STRING if type == STRING else type)


def as_text(value: Expression) -> Expression:
    if value.type.is_nested:
        raise StatementError(f"expected a string, but found {type_name(value.type)}")
    return converted(value, STRING)


def as_number(value: Expression) -> Expression:
    """Text becomes a double."""
    if value.type.is_number:
        return value
    if value.type not in (STRING, VOID, ANY):
        raise StatementError(f"expected a number, but found {type_name(value.type)}")
    return cast(value, DOUBLE)


def as_condition(value: Expression) -> Expression:
    if value.type not in (BOOLEAN, VOID, ANY) and not value.type.is_number:
        raise StatementError(f"expected a condition, but found {type_name(value.type)}")
    return converted(value, BOOLEAN)


def as_argument(value: Expression, type: DataType) -> Expression:
    """Implicitly, for a function's parameter of this type."""
    given = value.type
    if type.is_text:
        return value if given.is_text else as_text(value)
    if type == DOUBLE:
        return converted(as_number(value), DOUBLE)
    is_alike = (type.is_integer and given.is_integer) or (is_time(type) and is_time(given))
    if not (is_alike or given in (type, VOID, ANY) or (given == STRING and type != BOOLEAN)):
        wanted = "an integer" if type.is_integer else f"a {type}"
        raise StatementError(f"expected {wanted}, but found {type_name(given)}")
    return converted(value, type)


def as_decimal(value: Expression) -> Expression:
    """An integer literal has only as many digits as it is written with."""
    if not value.type.is_integer:
        return value
    if isinstance(value, Literal) and value.value is not None:
        return Literal(value.value, decimal(len(str(abs(value.value))), 0))
    return cast(value, decimal_holding(value.type))


def decimal_holding(type: DataType) -> DataType:
    return type if type.is_decimal else decimal(_DIGITS[type.kind], 0)


def wider_number(first: DataType, second: DataType) -> DataType:
    widest = max(first, second, key=lambda type: _WIDENING.index(type.kind))
    if not widest.is_decimal:
        return widest
    sides = decimal_holding(first), decimal_holding(second)
    whole = max(side.precision - side.scale for side in sides)
    scale = min(max(side.scale for side in sides), MOST_DIGITS - whole)
    return decimal(whole + scale, scale)


def common_type(first: DataType, second: DataType) -> DataType:
    """For the branches of a CASE, the items of an array, or the sides of a UNION."""
    if VOID in (first, second):
        return second if first == VOID else first
    if first == second:
        return STRING if first == STRING and type_name(first) != type_name(second) else first
    if ANY in (first, second) and all(side.kind in _HELD_AS_IN_PYTHON for side in (first, second)):
        return ANY
    if first.is_number and second.is_number:
        return wider_number(first, second)
    if is_time(first) and is_time(second):
        return TIMESTAMP
    if STRING in (first, second) and any(side.is_number or is_time(side) for side in (first, second)):
        return STRING
    if first.is_nested and (first.kind, len(first.parts)) == (second.kind, len(second.parts)):
        return first._replace(parts=tuple(map(common_type, first.parts, second.parts)))
    raise StatementError(f"{type_name(first)} and {type_name(second)} have no type in common")


def unified(values: Sequence[Expression]) -> tuple[tuple[Expression, ...], DataType]:
    type = reduce(common_type, (value.type for value in values), VOID)
    return tuple(converted(value, type) for value in values), type


def comparison_type(first: DataType, second: DataType) -> DataType:
    """Text that meets a number becomes a double, and text that meets a date becomes a date."""
    for side, other in ((first, second), (second, first)):
        if side == ANY and other != VOID:
            return DOUBLE if other.is_number else other
        if side in (STRING, BOOLEAN) and (other.is_number or (side, other) == (STRING, BOOLEAN)):
            return DOUBLE
        if side == STRING and (is_time(other) or other.is_text):
            return other
    try:
        return common_type(first, second)
    except StatementError:
        raise StatementError(f"{type_name(first)} cannot be compared with {type_name(second)}") from None


def comparable(values: Sequence[Expression]) -> list[Expression]:
    """All in one type. A constant takes the type of a column where that loses nothing."""
    folded = list(map(simplified, values))
    model = next((value.type for value in folded if not isinstance(value, Literal)), VOID)
    folded = [_in_type_if_exact(value, model) if isinstance(value, Literal) else value for value in folded]
    type = reduce(comparison_type, (value.type for value in folded))
    return [converted(value, type) for value in folded]


def _in_type_if_exact(value: Literal, type: DataType) -> Expression:
    held = value.value
    if held is None:
        return value
    if value.type == TIMESTAMP and type == DATE and held % NANOS_PER_DAY == 0:
        return Literal(held // NANOS_PER_DAY, DATE)
    if value.type == STRING and is_char(type):
        return literal(held.rstrip(" "))
    if value.type == STRING and (type.is_integer or type.is_decimal) and held.isascii() and held.isdecimal():
        value = literal(int(held)) if len(held) < 19 else Literal(int(held), decimal(len(held), 0))
    if value.type.is_integer and (type.is_integer or type.is_decimal):
        narrow = simplified(cast(value, type))
        return narrow if constant(cast(narrow, BIGINT)) == value.value else value
    return value


def compare(operator: str, left: Expression, right: Expression) -> Expression:
    if not (left.type.is_decimal and right.type.is_decimal):
        left, right = comparable([left, right])
    return operators.compare(operator, left, right)
