"""The library's members as Python functions, and functions of several parameters as curried values."""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

from mapfold.languages.morel import core
from mapfold.languages.morel.library import catalog
from mapfold.languages.morel.library.catalog import Inline, Numeric, Rejected, Special
from mapfold.languages.morel.source import CompileError
from mapfold.languages.morel.translation.emitter import FILE, HOME, new_namespace
from mapfold.languages.morel.types import (
    ARROW,
    REAL,
    WORD,
    Type,
    arguments_of,
    fields_of,
    has_reals,
    resolved,
)

# For reals, and for values that hold some.
_ON_REALS = {
    "op.=": ("same_real({0}, {1})", "frozen({0}) == frozen({1})"),
    "op.<>": ("not same_real({0}, {1})", "frozen({0}) != frozen({1})"),
    "op.elem": ("has_real({0}, {1})", "frozen({0}) in frozen({1})"),
    "op.notelem": ("not has_real({0}, {1})", "frozen({0}) not in frozen({1})"),
}


class Callee(NamedTuple):
    """`target` is a Python function, an `Inline`, or with no `shape` a plain value."""

    target: Any
    shape: core.Shape


def width(shape: core.Shape) -> int:
    return sum(count or 1 for count in shape)


def callee_of(member: core.Member, session: object) -> Callee:
    target = member.builtin.value
    if isinstance(target, Numeric):
        number = resolved(arguments_of(member.type, ARROW)[1])
        structure = "Real" if number == REAL else "Word" if number == WORD else "Int"
        target = catalog.members_of(structure)[member.builtin.name.partition(".")[2]].value
    elif member.builtin.name in _ON_REALS and has_reals(operand := operand_type(member)):
        target = Inline(_ON_REALS[member.builtin.name][resolved(operand) != REAL])
    elif isinstance(target, Special):
        try:
            target = target.make(member.type, session)
        except Rejected as reason:
            raise CompileError(str(reason), member.span) from None
    if isinstance(target, Inline):
        return Callee(target, _shape(member.declared, 2 if "{1}" in target.code else 1))
    is_function = arguments_of(member.declared, ARROW)
    return Callee(target, _shape(member.declared, target.__code__.co_argcount) if is_function else ())


def operand_type(operator: core.Member) -> Type:
    return fields_of(arguments_of(operator.type, ARROW)[0])["1"]


def _shape(declared: Type, parameters: int) -> core.Shape:
    shape: core.Shape = ()
    while width(shape) < parameters:
        domain, declared = arguments_of(declared, ARROW)
        shape += (len(fields_of(domain)),)
    return shape


@cache
def _function_of(code: str, parameters: int) -> Any:
    names = [f"x{position}" for position in range(parameters)]
    return eval(compile(f"lambda {', '.join(names)}: {code.format(*names)}", FILE, "eval"), new_namespace())


def as_value(callee: Callee) -> Any:
    target, shape = callee
    if isinstance(target, Inline):
        target = _function_of(target.code, width(shape))
    return currying(shape, may_bounce=False)(target) if shape else target


@cache
def currying(shape: core.Shape, may_bounce: bool) -> Callable[[Any], Any]:
    """
    >>> currying((0, 2), False)(lambda a, b, c: a + b + c)("x")(("y", "z"))
    'xyz'
    """
    lambdas = [f"lambda x{position}, bounce=False: " for position in range(len(shape))]
    arguments = [
        f"x{position}[{field}]" if count else f"x{position}"
        for position, count in enumerate(shape)
        for field in range(count or 1)
    ]
    code = f"lambda function: {''.join(lambdas)}function({', '.join(arguments)}{', bounce' * may_bounce})"
    return eval(compile(code, FILE, "eval"), {"__name__": HOME})  # type: ignore[no-any-return]
