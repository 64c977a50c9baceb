"""Functions of a bag's first field. Over a GROUP's bag they become aggregates, and no bag is built."""

from collections.abc import Callable
from decimal import Context, Decimal
from typing import Any

from mapfold.errors import UsageError
from mapfold.languages.pig import arithmetic
from mapfold.languages.pig.casting import cast
from mapfold.languages.pig.functions.signatures import BAG, Builder, Invocation
from mapfold.languages.pig.schemas import (
    BIGDECIMAL,
    BIGINTEGER,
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
from mapfold.languages.pig.terms import Term, applied, each, field_of, variable
from mapfold.languages.relational.expressions import Aggregation, Fold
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


FUNCTIONS: dict[str, Builder] = {
    "COUNT": _count,
    "COUNT_STAR": lambda call: size_of(_bag(call)),
    "SUM": _sum_or_average,
    "AVG": _sum_or_average,
    "MIN": _extreme,
    "MAX": _extreme,
}
