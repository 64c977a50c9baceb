"""Discrete types, whose values are numbered in order with no gaps."""

from collections.abc import Callable
from typing import Any, NamedTuple

from mapfold.languages.morel.library.catalog import Rejected
from mapfold.languages.morel.library.values import Desc
from mapfold.languages.morel.prelude import DESCENDING
from mapfold.languages.morel.printing.types import type_text
from mapfold.languages.morel.types import BOOL, CHAR, INT, WORD, Applied, Record, Type, resolved

# The most values that one range or extent may be expanded to.
MOST_VALUES = (1 << 24) - 1


class Domain(NamedTuple):
    count: int  # type: ignore[assignment]
    number: Callable[[Any], int]
    value: Callable[[int], Any]


_SCALARS = {
    INT.family: Domain(1 << 32, lambda value: value + 0x80000000, lambda number: number - 0x80000000),
    WORD.family: Domain(1 << 64, int, int),
    CHAR.family: Domain(256, ord, chr),
    BOOL.family: Domain(2, int, bool),
}


def domain_of(of: Type) -> Domain:
    of = resolved(of)
    if isinstance(of, Record):
        return _product([domain_of(field) for field in of.fields.values()])
    if isinstance(of, Applied):
        if of.family in _SCALARS:
            return _SCALARS[of.family]
        if of.family is DESCENDING:
            inner = domain_of(of.arguments[0])
            last = inner.count - 1
            return Domain(
                inner.count, lambda v: last - inner.number(v[1]), lambda n: Desc(inner.value(last - n))
            )
        if of.family.constructors and not of.family.is_recursive:
            payloads = [constructor.payload_in(of) for constructor in of.family.constructors]
            return _sum([None if payload is None else domain_of(payload) for payload in payloads])
    raise Rejected(f"not a discrete type: {type_text(of)}")


def _product(fields: list[Domain]) -> Domain:
    count = 1
    for field in fields:
        count *= field.count

    def number(value: tuple[Any, ...]) -> int:
        total = 0
        for field, part in zip(fields, value, strict=True):
            total = total * field.count + field.number(part)
        return total

    def value(number: int) -> tuple[Any, ...]:
        parts = []
        for field in reversed(fields):
            number, own = divmod(number, field.count)
            parts.append(field.value(own))
        return tuple(reversed(parts))

    return Domain(count, number, value)


def _sum(payloads: list[Domain | None]) -> Domain:
    starts = [0]
    for payload in payloads:
        starts.append(starts[-1] + (payload.count if payload else 1))

    def number(value: tuple[Any, ...]) -> int:
        payload = payloads[value[0]]
        return int(starts[value[0]] + (payload.number(value[1]) if payload else 0))

    def value(number: int) -> tuple[Any, ...]:
        tag = sum(start <= number for start in starts) - 1
        payload = payloads[tag]
        return (tag, payload.value(number - starts[tag])) if payload else (tag,)

    return Domain(starts[-1], number, value)
