"""Hive's typing rules for arithmetic, on numbers, dates and intervals."""

import operator

from mapfold.languages.hive.conversions import as_decimal, as_number, converted, null, wider_number
from mapfold.languages.hive.datatypes import DURATION, MONTHS, MOST_DIGITS, is_time, type_name
from mapfold.languages.hive.errors import StatementError
from mapfold.languages.hive.library import times
from mapfold.languages.relational import operators
from mapfold.languages.relational.datatypes import (
    BIGINT,
    DATE,
    DOUBLE,
    STRING,
    TIMESTAMP,
    VOID,
    DataType,
    decimal,
)
from mapfold.languages.relational.expressions import FALSE, Expression, call
from mapfold.languages.relational.library import dates
from mapfold.languages.relational.operators import Dialect

_LEAST_SCALE = 6
_INTERVALS = (MONTHS, DURATION)


def arithmetic(symbol: str, left: Expression, right: Expression) -> Expression:
    """`symbol` is one of + - * / % div & | ^."""
    if symbol in "+-" and any(is_time(side.type) or side.type in _INTERVALS for side in (left, right)):
        return _on_times(symbol, left, right)
    if VOID in (left.type, right.type):
        type = as_number(right if left.type == VOID else left).type
        return arithmetic(symbol, null(type), null(type))
    left, right = as_number(left), as_number(right)
    type = wider_number(left.type, right.type)
    if symbol in "&|^" and not type.is_integer:
        raise StatementError(f"{symbol} needs integers, not {type_name(type)}")
    if symbol == "div" and not type.is_integer:
        whole_multiple = arithmetic("-", left, arithmetic("%", left, right)) if type.is_decimal else left
        return converted(arithmetic("/", whole_multiple, right), BIGINT)
    if type.is_decimal:
        left, right = as_decimal(left), as_decimal(right)
        return operators.arithmetic(
            symbol, left, right, _decimal_result(symbol, left.type, right.type), Dialect.HIVE
        )
    type = DOUBLE if symbol == "/" else BIGINT if symbol == "div" else type
    return operators.arithmetic(symbol, converted(left, type), converted(right, type), type, Dialect.HIVE)


def negated(value: Expression) -> Expression:
    return (
        call(operator.neg, value.type, value)
        if value.type in _INTERVALS
        else operators.negate(as_number(value))
    )


def _decimal_result(symbol: str, left: DataType, right: DataType) -> DataType:
    """Past 38 digits the fraction gives way, down to six places."""
    wholes = left.precision - left.scale, right.precision - right.scale
    if symbol == "*":
        whole, scale = sum(wholes) + 1, left.scale + right.scale
    elif symbol == "/":
        whole, scale = wholes[0] + right.scale, max(_LEAST_SCALE, left.scale + right.precision + 1)
    else:
        whole, scale = min(wholes) if symbol == "%" else max(wholes) + 1, max(left.scale, right.scale)
    if whole + scale > MOST_DIGITS:
        return decimal(MOST_DIGITS, max(MOST_DIGITS - whole, min(scale, _LEAST_SCALE)))
    return decimal(whole + scale, scale)


def _on_times(symbol: str, left: Expression, right: Expression) -> Expression:
    add = operator.add if symbol == "+" else operator.sub
    if symbol == "+" and (is_time(right.type) or right.type == STRING) and not is_time(left.type):
        left, right = right, left
    if left.type == STRING and right.type in _INTERVALS:
        left = converted(left, TIMESTAMP)
    if VOID in (left.type, right.type):
        return null(right.type if left.type == VOID else left.type)
    if left.type == right.type and left.type in _INTERVALS:
        return call(add, left.type, left, right)
    if left.type == DATE and right.type.is_integer:
        return call(add, DATE, left, right)
    if is_time(left.type) and right.type == MONTHS:
        months = right if symbol == "+" else negated(right)
        if left.type == DATE:
            return call(dates.add_months, DATE, left, months)
        return call(times.months_later, TIMESTAMP, left, months, FALSE)
    if is_time(left.type) and right.type == DURATION:
        return call(add, TIMESTAMP, converted(left, TIMESTAMP), right)
    if is_time(left.type) and is_time(right.type) and symbol == "-":
        return call(add, DURATION, converted(left, TIMESTAMP), converted(right, TIMESTAMP))
    raise StatementError(f"{type_name(left.type)} {symbol} {type_name(right.type)} has no meaning")
