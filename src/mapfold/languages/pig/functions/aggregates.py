"""Functions of a bag's first field. Over a GROUP's bag they become aggregates, and no bag is built."""

import math
from collections.abc import Callable
from decimal import Context, Decimal
from itertools import combinations
from typing import Any

from mapfold.errors import UsageError
from mapfold.languages.pig import arithmetic
from mapfold.languages.pig.casting import cast
from mapfold.languages.pig.functions.signatures import BAG, Builder, Invocation
from mapfold.languages.pig.schemas import (
    BIGDECIMAL,
    BIGINTEGER,
    BOOLEAN,
    CHARARRAY,
    DATETIME,
    DOUBLE,
    FLOAT,
    INT,
    LONG,
    NULL,
    Type,
    bag_of,
)
from mapfold.languages.pig.terms import Term, applied, constant, each, field_of, make_tuple, variable
from mapfold.languages.relational.expressions import Aggregation, Fold, Make
from mapfold.languages.relational.library import maths
from mapfold.plan.chains import row_logic

_AVERAGE_DIGITS = 34


@row_logic
def _exact_sum(numbers: list[Any]) -> Decimal | None:
    total = None
    for number in numbers:
        if number is not None:
            total = Decimal(number) if total is None else arithmetic.bigdecimal("+", total, number)
    return total


@row_logic
def _exact_average(total: Decimal, count: int) -> Decimal:
    return Context(_AVERAGE_DIGITS).divide(total, count)


@row_logic
def _relatedness(xs: list[Any], ys: list[Any], is_scaled: bool) -> float | None:
    """The covariance, or the correlation, in Pig's order of operations."""
    size = len(xs)
    x_sum = y_sum = product_sum = x_squares = y_squares = 0.0
    for x, y in zip(xs, ys, strict=True):
        if x is None or y is None:
            return None
        x_sum, y_sum, product_sum = x_sum + x, y_sum + y, product_sum + x * y
        x_squares, y_squares = x_squares + x * x, y_squares + y * y
    spread = maths.sqrt((size * x_squares - x_sum * x_sum) * (size * y_squares - y_sum * y_sum))
    divisor = spread if is_scaled else float(size * size)
    return (size * product_sum - x_sum * y_sum) / divisor if divisor else math.nan


def folded(function: str, bag: Term, type: Type, argument: Callable[[Term], Term] | None = None) -> Term:
    column, row = variable(bag.type.item)
    arguments = () if argument is None else (argument(row).value,)
    return Term(Fold(bag.value, column, Aggregation(function, arguments, type.held)), type)


def size_of(bag: Term) -> Term:
    return folded("count", bag, LONG)


def _bag(call: Invocation) -> Term:
    if len(call.arguments) == 1 and call.arguments[0].type.kind in ("bag", "bytearray", "any"):
        return call.fitted([BAG])[0]
    given = ", ".join(str(argument.type) for argument in call.arguments)
    raise UsageError(f"{call.name} takes a bag, not ({given}): after g = GROUP r, write {call.name}(r.field)")


def _count(call: Invocation) -> Term:
    return folded("count", _bag(call), LONG, lambda row: field_of(row, 0))


def _column(call: Invocation, *others: Type) -> tuple[Term, Type]:
    """The bag, and the type that its values are taken as."""
    bag = _bag(call)
    if len(bag.type.item.fields) > 1:
        raise UsageError(f"{call.name} takes a bag with one field, not {bag.type}: choose it with bag.field")
    type = field_of(variable(bag.type.item)[1], 0).type
    if not (type.is_number or type.is_untyped or type in (NULL, *others)):
        raise UsageError(f"{call.name} does not apply to {type}")
    return bag, DOUBLE if type.is_untyped or type == NULL else type


def _values(type: Type) -> Callable[[Term], Term]:
    return lambda row: cast(field_of(row, 0), type)


def _sum_or_average(call: Invocation) -> Term:
    bag, type = _column(call)
    if type in (BIGINTEGER, BIGDECIMAL):
        total = applied(_exact_sum, BIGDECIMAL, each(bag, _values(type))._replace(type=bag_of(type)))
        return (
            cast(total, type)
            if call.name == "SUM"
            else applied(_exact_average, BIGDECIMAL, total, _count(call))
        )
    if call.name == "AVG":
        return folded("avg", bag, DOUBLE, _values(DOUBLE if type == FLOAT else type))
    type = LONG if type in (INT, LONG) else DOUBLE
    return folded("sum", bag, type, _values(type))


def _extreme(call: Invocation) -> Term:
    bag, type = _column(call, CHARARRAY, DATETIME)
    return folded(call.name.lower(), bag, type, _values(type))


def _pairwise(call: Invocation) -> Term:
    """COV and COR: a tuple of two names and a result, for each pair of bags."""
    columns = [each(bag, _values(DOUBLE)) for bag in call.fitted([BAG] * max(2, len(call.arguments)))]
    names = call.options or [f"var{index}" for index in range(len(columns))]
    if len(names) != len(columns):
        raise UsageError(f"{call.name} was defined with {len(names)} names, but has {len(columns)} bags")
    is_scaled = constant(call.name == "COR", BOOLEAN)
    rows = [
        make_tuple([constant(first), constant(second), applied(_relatedness, DOUBLE, xs, ys, is_scaled)])
        for (first, xs), (second, ys) in combinations(zip(names, columns, strict=True), 2)
    ]
    type = bag_of(rows[0].type)
    return Term(Make(tuple(row.value for row in rows), type.held), type)


FUNCTIONS: dict[str, Builder] = {
    "COUNT": _count,
    "COUNT_STAR": lambda call: size_of(_bag(call)),
    "SUM": _sum_or_average,
    "AVG": _sum_or_average,
    "COR": _pairwise,
    "COV": _pairwise,
    "MIN": _extreme,
    "MAX": _extreme,
}


def _typed(name: str) -> Builder:
    return lambda call: FUNCTIONS[name](call._replace(name=name))


# The classes that Pig chooses among by type, which a script may also name.
FUNCTIONS |= {
    prefix + name: _typed(name.upper())
    for prefix in ("Int", "Long", "Float", "Double", "BigInteger", "BigDecimal", "String", "DateTime")
    for name in (("Min", "Max") if prefix in ("String", "DateTime") else ("Min", "Max", "Sum", "Avg"))
}
