"""Parts of the language itself that the compiler finds easier to say in Python."""

from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

from mapfold.runtime import syntax
from mapfold.runtime.intrinsics import bail, external, is_constant, is_fixed_tuple
from mapfold.runtime.markers import by_case, outlined, replaces

T = TypeVar("T")


def step(iterator: Iterator[T]) -> tuple[T] | None:
    try:
        return (iterator.__next__(),)
    except StopIteration:
        return None


def opposite(equal: Any) -> Any:
    """`object.__ne__`, given the result of `__eq__`."""
    return NotImplemented if equal is NotImplemented else not equal


@replaces(syntax.with_cause)
def without_cause(error: Any, cause: Any) -> Any:
    """Compiled code cannot look at an exception's cause."""
    return error if cause is None or isinstance(cause, BaseException) else bail()


def exactly(items: Iterable[T], count: int) -> tuple[T, ...]:
    try:
        return syntax.unpack(items, count)
    except ValueError:
        bail()


def is_member(constants: tuple[Any, ...], item: object) -> bool:
    """`item in frozenset(constants)`."""
    require_immutable(item)
    return item in constants


def require_distinguishable(arguments: tuple[Any, ...]) -> None:
    """A call may skip its `lru_cache` if equal arguments are wholly alike, and its result is immutable."""
    if len(arguments) > 0:
        first = arguments[0]
        if type(first) is not str and type(first) is not int and first is not None and not is_constant(first):
            bail("an `lru_cache` with such arguments")
        require_distinguishable(arguments[1:])


@by_case
def require_immutable(value: Any) -> Any:
    if is_fixed_tuple(value):
        if len(value) > 0:
            require_immutable(value[0])
            require_immutable(value[1:])
    elif not (value is None or isinstance(value, (str, int, float)) or hasattr(value, "hash_value")):
        bail("a mutable value here")
    return value


@external("fmod", "double", "double", "double")
def _fmod(x: float, y: float) -> float:
    raise NotImplementedError


@external("floor", "double", "double")
def _floor(x: float) -> float:
    raise NotImplementedError


@external("copysign", "double", "double", "double")
def _copysign(x: float, y: float) -> float:
    raise NotImplementedError


@outlined
def float_remainder(dividend: float, divisor: float) -> float:
    remainder = _fmod(dividend, divisor)
    if not remainder:
        return _copysign(0.0, divisor)
    return remainder + divisor if (divisor < 0.0) != (remainder < 0.0) else remainder


@outlined
def float_quotient(dividend: float, divisor: float) -> float:
    remainder = _fmod(dividend, divisor)
    quotient = (dividend - remainder) / divisor
    if remainder and (divisor < 0.0) != (remainder < 0.0):
        quotient -= 1.0
    if not quotient:
        return _copysign(0.0, dividend / divisor)
    floor = _floor(quotient)
    return floor + 1.0 if quotient - floor > 0.5 else floor
