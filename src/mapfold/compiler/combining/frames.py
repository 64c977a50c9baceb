"""Finds out what names and calls refer to, without running any of the user's code."""

from functools import partial
from types import FunctionType, MethodType, ModuleType
from typing import NamedTuple

from mapfold.compiler import signatures
from mapfold.compiler.combining.terms import SAME, Known, Nested, Term, require
from mapfold.compiler.flow import Flow, flow_of
from mapfold.compiler.graph import Kind, Op

Variables = dict[str, Term]

# With these, code can reach a variable that it does not name.
_REFLECTION = frozenset("locals vars eval exec breakpoint set_trace _getframe currentframe f_locals".split())


class Frame(NamedTuple):
    flow: Flow
    home: FunctionType
    cells: dict[str, Term]

    def look_up(self, op: Op) -> Term:
        """The result of a CONSTANT, LOAD_GLOBAL or LOAD_CELL."""
        if op.kind is Kind.CONSTANT:
            return Known(op.detail)
        if op.kind is Kind.LOAD_CELL:
            return self.cells.get(op.args[0], SAME)
        value = signatures.global_value(self.home, op.detail, SAME)
        return SAME if value is SAME else Known(value)


def attribute(owner: Term, name: str) -> Term:
    """A module's member or an object's method. Other attributes may change, so they are not known."""
    if not isinstance(owner, Known):
        return SAME
    if type(owner.value) is ModuleType:
        return Known(vars(owner.value)[name]) if name in vars(owner.value) else SAME
    is_class = type(owner.value) is type
    cls = owner.value if is_class else type(owner.value)
    if not is_class and (
        cls.__getattribute__ is not object.__getattribute__
        or (cls.__dictoffset__ and name in vars(owner.value))
    ):
        return SAME
    member = next((vars(base)[name] for base in cls.__mro__ if name in vars(base)), None)
    if type(member) in (FunctionType, staticmethod, classmethod):
        return Known(getattr(owner.value, name))
    return SAME


def unwrap(callee: Term, args: list[Term], keywords: Variables) -> tuple[Term, list[Term], Variables]:
    """The same call, without bound methods, partials and callable objects."""
    while isinstance(callee, Known):
        value = callee.value
        if type(value) is MethodType:
            callee, args = Known(value.__func__), [Known(value.__self__), *args]
        elif type(value) is partial:
            require(all(type(arg).__name__ != "_PlaceholderType" for arg in value.args))
            callee, args = Known(value.func), [*map(Known, value.args), *args]
            keywords = {name: Known(each) for name, each in value.keywords.items()} | keywords
        elif type(method := _call_method(type(value))) is FunctionType:
            callee, args = Known(method), [callee, *args]
        else:
            break
    return callee, args, keywords


def _call_method(cls: type) -> object:
    return next((vars(base)["__call__"] for base in cls.__mro__ if "__call__" in vars(base)), None)


def enter(callee: Term, args: list[Term], keywords: Variables) -> tuple[Frame, Variables]:
    """The frame of a call to a Python function, and its variables on entry."""
    if isinstance(callee, Nested):
        code, home, cells = callee.code, callee.home.value, {}
        variables: Variables = {}
    else:
        require(isinstance(callee, Known) and type(callee.value) is FunctionType)
        code, home = callee.value.__code__, callee.value
        cells = {name: Known(value) for name, value in signatures.captured(home)}
        variables = {name: Known(value) for name, value in signatures.defaults(home).items()}
    require(_REFLECTION.isdisjoint(code.co_names))
    given = signatures.match_arguments(code, args, keywords)
    variables |= given
    require(len(given) == len(args) + len(keywords) and len(variables) == len(signatures.parameters(code)))
    return Frame(flow_of(code), home, cells), variables
