"""Tuples whose length is known only at run time, and the methods of the fixed ones."""

import operator
from collections.abc import Callable, Iterator
from typing import Any

from mapfold.runtime.containers.comparing import (
    Comparison,
    compare_sequences,
    equal_sequences,
    occurrences,
    occurs,
    same,
)
from mapfold.runtime.containers.indexes import as_int, position_of
from mapfold.runtime.containers.lists import UNROLLED
from mapfold.runtime.containers.sequences import Sequence
from mapfold.runtime.intrinsics import is_constant, is_fixed_tuple
from mapfold.runtime.markers import models, replaces, unchecked


@models(tuple)
class Tuple(Sequence):
    def new(self, capacity: int) -> "Tuple":
        return Tuple(capacity)

    def is_kin(self, other: Any) -> bool:
        return isinstance(other, (tuple, Tuple))


def _in_memory(iterable: Any) -> Tuple:
    result = Tuple()
    result.push_all(iterable)
    return result


@replaces(tuple)
def tuple_of(iterable: Any = (), /) -> Any:
    return iterable[:] if is_fixed_tuple(iterable) else _in_memory(iterable)


@replaces(tuple.__iter__)
@unchecked
def iterate(items: tuple[Any, ...], /) -> Iterator[Any]:
    if len(items) > 0:
        index = 0
        while index < len(items):
            yield items[index]
            index += 1


@replaces(tuple.__getitem__)
def get_item(items: tuple[Any, ...], index: Any, /) -> Any:
    if isinstance(index, slice):
        return _in_memory(items)[index]
    return items[position_of(index, len(items))]


@replaces(tuple.__contains__)
def contains(items: tuple[Any, ...], wanted: Any, /) -> bool:
    if len(items) > UNROLLED:
        return occurs(wanted, items)
    return len(items) > 0 and (same(items[0], wanted) or contains(items[1:], wanted))


@replaces(tuple.count)
def count(items: tuple[Any, ...], value: Any, /) -> int:
    return occurrences(value, items)


@replaces(tuple.index)
def index(items: tuple[Any, ...], value: Any, /, *bounds: Any) -> int:
    if len(bounds) > 0:
        return _in_memory(items).index(*((value,) + bounds))  # noqa: RUF005 (a star builds a list)
    position = 0
    for item in items:
        if same(item, value):
            return position
        position += 1
    raise ValueError


@replaces(tuple.__add__)
def add(left: tuple[Any, ...], right: Any, /) -> Any:
    """The compiler adds fixed tuples itself."""
    return right.joined(left, right) if isinstance(right, Tuple) else NotImplemented


@replaces(tuple.__mul__, tuple.__rmul__)
def repeat(items: tuple[Any, ...], times: Any, /) -> Any:
    if is_constant(times) and as_int(times) <= UNROLLED:
        return items[:] + repeat(items, times - 1) if times > 0 else ()
    return _in_memory(items) * times


@replaces(tuple.__eq__)
def equal(left: tuple[Any, ...], right: Any, /) -> Any:
    return equal_sequences(left, right) if isinstance(right, tuple) else NotImplemented


@replaces(tuple.__ne__)
def unequal(left: tuple[Any, ...], right: Any, /) -> Any:
    return not equal_sequences(left, right) if isinstance(right, tuple) else NotImplemented


def _ordering(decide: Comparison) -> Callable[..., Any]:
    def compare(left: tuple[Any, ...], right: Any, /) -> Any:
        return compare_sequences(left, right, decide) if isinstance(right, tuple) else NotImplemented

    return compare


less = replaces(tuple.__lt__)(_ordering(operator.lt))
at_most = replaces(tuple.__le__)(_ordering(operator.le))
greater = replaces(tuple.__gt__)(_ordering(operator.gt))
at_least = replaces(tuple.__ge__)(_ordering(operator.ge))
