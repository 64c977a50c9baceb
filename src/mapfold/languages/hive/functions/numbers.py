"""Functions of numbers."""

import math
from collections.abc import Callable
from functools import partial

from mapfold.languages.hive.arithmetic import arithmetic, negated
from mapfold.languages.hive.constants import constant
from mapfold.languages.hive.conversions import as_argument, as_number, compare, converted, null, wider_number
from mapfold.languages.hive.datatypes import MOST_DIGITS
from mapfold.languages.hive.errors import StatementError
from mapfold.languages.hive.functions.signatures import Builder, plain, typed, with_synonyms
from mapfold.languages.hive.library import numbers
from mapfold.languages.relational.datatypes import BIGINT, DOUBLE, INT, decimal
from mapfold.languages.relational.expressions import Case, Expression, call
from mapfold.languages.relational.library import maths
from mapfold.languages.relational.library.numbers import wrap
from mapfold.languages.relational.operators import literal

_ZERO = literal(0)
_ON_DOUBLES = {"round": maths.round_half_up, "bround": maths.round_half_even, "trunc": numbers.truncated}


def rounded(mode: str, number: Expression, places: Expression = _ZERO) -> Expression:
    number, digits = as_number(number), constant(as_argument(places, INT), "the number of places")
    type = number.type
    if digits is None:
        return null(type)
    if type.is_floating:
        return converted(call(_ON_DOUBLES[mode], DOUBLE, number, literal(digits)), type)
    if abs(digits) > MOST_DIGITS:
        raise StatementError(f"the number of places must be from -{MOST_DIGITS} to {MOST_DIGITS}")
    if type.is_decimal:
        whole = type.precision - type.scale + (digits < type.scale)
        digits = digits if digits <= type.scale else min(digits, MOST_DIGITS - whole)
        type = decimal(min(whole + max(digits, 0), MOST_DIGITS), max(digits, 0))
    elif digits >= 0:
        return number
    return call(numbers.rounded, type, number, *map(literal, (number.type.scale, digits, mode)))


def _to_whole(mode: str, number: Expression) -> Expression:
    if number.type.is_decimal:
        return rounded(mode, number)
    if not number.type.is_integer:
        number = plain(maths.floor if mode == "floor" else maths.ceil, DOUBLE, DOUBLE)(number)
    return converted(number, BIGINT)


def _abs(number: Expression) -> Expression:
    number = as_number(number)
    if not number.type.is_integer:
        return call(abs, DOUBLE if number.type.is_floating else number.type, number)
    type = wider_number(number.type, INT)
    return call(wrap, type, call(abs, type, number), literal(type.bits))


def _sign(number: Expression) -> Expression:
    sign = call(numbers.sign, INT, as_number(number))
    return sign if number.type.is_decimal else converted(sign, DOUBLE)


def _pmod(dividend: Expression, divisor: Expression) -> Expression:
    return arithmetic("%", arithmetic("+", arithmetic("%", dividend, divisor), divisor), divisor)


def _partial_function(function: Callable[[float], float]) -> Builder:
    return typed(lambda x: call(numbers.unless_nan, DOUBLE, call(function, DOUBLE, x), x), DOUBLE)


def _logarithm(function: Callable[[float], float]) -> Builder:
    return typed(
        lambda x: Case(((compare(">", x, _ZERO), call(function, DOUBLE, x)),), null(DOUBLE), DOUBLE), DOUBLE
    )


def _log(first: Expression, number: Expression | None = None) -> Expression:
    if number is None:
        return _logarithm(maths.log)(first)
    return plain(numbers.logarithm, DOUBLE, DOUBLE, DOUBLE)(first, number)


def _shift(name: str, number: Expression, places: Expression) -> Expression:
    type = BIGINT if number.type == BIGINT else INT
    return plain(numbers.shifted, type, type, INT, then=[type.bits, name])(number, places)


def _scaled(x: Expression, numerator: float, denominator: float) -> Expression:
    return arithmetic("/", arithmetic("*", x, literal(numerator)), literal(denominator))


FUNCTIONS: dict[str, Builder] = with_synonyms(
    {
        "abs": _abs,
        "ceil ceiling": partial(_to_whole, "ceil"),
        "degrees": typed(lambda x: _scaled(x, 180.0, math.pi), DOUBLE),
        "e": lambda: literal(math.e),
        "factorial": plain(numbers.factorial, BIGINT, INT),
        "floor": partial(_to_whole, "floor"),
        "ln": _logarithm(maths.log),
        "log": _log,
        "log10": _logarithm(maths.log10),
        "log2": lambda number: _log(literal(2.0), number),
        "mod": partial(arithmetic, "%"),
        "negative": negated,
        "pi": lambda: literal(math.pi),
        "pmod": _pmod,
        "positive": as_number,
        "pow power": plain(maths.power, DOUBLE, DOUBLE, DOUBLE),
        "radians": typed(lambda x: arithmetic("*", _scaled(x, 1.0, 180.0), literal(math.pi)), DOUBLE),
        "sign": _sign,
        "width_bucket": plain(numbers.bucket, INT, DOUBLE, DOUBLE, DOUBLE, INT),
        **{name: partial(rounded, name) for name in ("round", "bround")},
        **{name: partial(_shift, name) for name in ("shiftleft", "shiftright", "shiftrightunsigned")},
        **{name: _partial_function(getattr(maths, name)) for name in ("sqrt", "asin", "acos")},
        **{
            name: plain(getattr(maths, name), DOUBLE, DOUBLE)
            for name in ("cbrt", "exp", "sin", "cos", "tan", "atan", "sinh", "cosh", "tanh")
        },
    }
)
