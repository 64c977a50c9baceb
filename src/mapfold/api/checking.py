"""Checks on arguments, made at the call rather than when the job runs."""

from collections.abc import Sequence
from typing import Any, TypeVar

from mapfold.errors import UsageError, brief

Function = TypeVar("Function")


def function_for(operation: str, function: Function) -> Function:
    if not callable(function):
        raise UsageError(f"{operation} needs a function, not {brief(function)}")
    return function


def choice(name: str, given: str, allowed: Sequence[str]) -> str:
    if given not in allowed:
        raise UsageError(f"{name} must be one of {', '.join(map(repr, allowed))}, not {brief(given)}")
    return given


def whole_number(name: str, given: Any, least: int | None) -> int:
    if not hasattr(given, "__index__") or (least is not None and given < least):
        bound = "" if least is None else f" of at least {least}"
        raise UsageError(f"{name} must be a whole number{bound}, not {brief(given)}")
    return int(given)
