"""Operators, and the builtins that only call a special method."""

import operator
from collections.abc import Callable
from functools import partial

from mapfold.compiler.captured import Opaque
from mapfold.compiler.lowering import arithmetic, attributes, calls, classes, generators, lazy
from mapfold.compiler.lowering.emitter import Emitter
from mapfold.compiler.lowering.rules import lowers
from mapfold.compiler.lowering.types import (
    BOOL,
    INT,
    Const,
    Dead,
    Generator,
    Narrowing,
    Raised,
    Site,
    Unsupported,
    Value,
    constant,
    known,
    record,
)
from mapfold.compiler.origins import is_standard, is_static_instance, is_value
from mapfold.runtime import protocols

_NOT_IMPLEMENTED = constant(NotImplemented)
_MIRRORED = {"lt": "gt", "le": "ge", "gt": "lt", "ge": "le", "eq": "eq", "ne": "ne"}
_ARITHMETIC = "add sub mul truediv floordiv mod pow lshift rshift and or xor matmul".split()


def _call_special(e: Emitter, name: str, value: Value, *args: Value) -> Value:
    method = attributes.special_method(e, value, name)
    if method is None:
        raise Dead
    return calls.call(e, method, [value, *args])


def truth(e: Emitter, value: Value) -> Value:
    """A bool, which keeps what the value says about a union."""
    return value if value.type.kind is BOOL else calls.apply(e, operator.truth, value)


@lowers(operator.truth, bool)
def _truth(e: Emitter, value: Value | None = None) -> Value:
    if value is None or value.type == Const(None):
        return constant(False)
    if arithmetic.is_number(value):
        return arithmetic.is_nonzero(e, value)
    cls = classes.implementation_of(value)
    if attributes.defines(cls, "__len__") and not attributes.defines(cls, "__bool__"):
        return _truth(e, _length(e, value))
    method = attributes.special_method(e, value, "__bool__")
    if method is None:
        attributes.special_method(e, value, "__len__")  # refuses a model that lacks its original's
    result = constant(True) if method is None else calls.call(e, method, [value])
    if result.type.kind is not BOOL:
        raise Dead
    return result


@lowers(operator.not_, split=0)
def negation(e: Emitter, value: Value) -> Value:
    holds = truth(e, value)
    if isinstance(holds.type, Const):
        return constant(not holds.type.value)
    says = holds.narrowing
    swapped = says and Narrowing(says.subject, says.not_if_false, says.not_if_true)
    return Value(BOOL, (e.emit(f"xor i1 {holds.leaves[0]}, true"),), swapped)


@lowers(len)
def _length(e: Emitter, value: Value) -> Value:
    length = _call_special(e, "__len__", value)
    if length.type.kind is not INT:
        raise Dead
    if isinstance(value.type, Site | Const) and not classes.is_model(value):
        e.require(e.emit(f"icmp sge i64 {e.operand(length, INT)}, 0"))
    return length


@lowers(iter, split=0)
def _iterate(e: Emitter, value: Value) -> Value:
    def iterator_of(case: Value) -> Value:
        if lazy.is_lazy(case):
            return lazy.iterate(e, case)
        return case if isinstance(case.type, Generator) else _call_special(e, "__iter__", case)

    return e.by_case(value, iterator_of)


@lowers(next, split=0)
def _next(e: Emitter, iterator: Value, default: Value | None = None) -> Value:
    return generators.next_item(e, iterator, default)


@lowers(operator.getitem, split=1)
def _get_item(e: Emitter, container: Value, index: Value) -> Value:
    if e.in_runtime and isinstance(container.type, Const) and isinstance(container.type.value, type):
        return container  # Array[int]
    return _call_special(e, "__getitem__", container, index)


@lowers(operator.setitem, split=1)
def _set_item(e: Emitter, container: Value, index: Value, item: Value) -> Value:
    return _call_special(e, "__setitem__", container, index, item)


@lowers(operator.delitem, split=1)
def _delete_item(e: Emitter, container: Value, index: Value) -> Value:
    return _call_special(e, "__delitem__", container, index)


@lowers(operator.contains, split=1)
def _contains(e: Emitter, container: Value, item: Value) -> Value:
    if isinstance(container.type, Const) and type(container.type.value) is frozenset:
        ordered = constant(tuple(sorted(container.type.value, key=repr)))
        return calls.apply(e, protocols.is_member, ordered, item)
    return truth(e, _call_special(e, "__contains__", container, item))


@lowers(operator.is_, split=0)
def _is(e: Emitter, left: Value, right: Value) -> Value:
    return e.by_cases([left, right], lambda cases: _is_same(e, *cases))


@lowers(operator.is_not, split=0)
def _is_not(e: Emitter, left: Value, right: Value) -> Value:
    return negation(e, _is(e, left, right))


def _is_same(e: Emitter, left: Value, right: Value) -> Value:
    opaque = [isinstance(v.type, Const) and isinstance(v.type.value, Opaque) for v in (left, right)]
    if any(opaque):
        if all(opaque) or Const(None) in (left.type, right.type):
            return constant(left.type == right.type)
    elif classes.class_of(e, left) is not classes.class_of(e, right):
        return constant(False)
    left, right = lazy.settle(e, left), lazy.settle(e, right)
    if left.type.kind is BOOL and right.type.kind is BOOL:
        return _operate(e, "eq", left, right)
    if isinstance(left.type, Site) and isinstance(right.type, Site):
        # Copying captured data keeps no track of which parts were one.
        are_copies = left.type.root.is_captured and right.type.root.is_captured
        if e.in_runtime or not (are_copies or classes.class_of(e, left) in (tuple, frozenset)):
            return Value(BOOL, (e.emit(f"icmp eq ptr {left.leaves[0]}, {right.leaves[0]}"),))
    if isinstance(left.type, Const) and isinstance(right.type, Const):
        things = (left.type.value, right.type.value)
        has_identity = not any(
            isinstance(t, Raised) or (is_value(t) and t not in (None, ..., NotImplemented)) for t in things
        )
        if has_identity or e.in_runtime:
            return constant(left.type == right.type)
    if any(opaque) and _is_plain_object(left if opaque[0] else right):
        return constant(False)
    if isinstance(left.type, Site) != isinstance(right.type, Site) and not classes.is_model(
        left
    ) | classes.is_model(right):
        return constant(False)  # one was made here, and the other captured
    raise Unsupported("`is` on values whose identity is CPython's own")


def _is_plain_object(value: Value) -> bool:
    return bool(known(value.type).name == "object")


def _operate(e: Emitter, name: str, left: Value, right: Value, in_place: bool = False) -> Value:
    if (result := arithmetic.binary(e, name, left, right)) is not None:
        return result
    mirrored = f"__{_MIRRORED[name]}__" if name in _MIRRORED else f"__r{name}__"
    attempts = [(f"__{name}__", left, right), (mirrored, right, left)]
    left_class, right_class = classes.class_of(e, left), classes.class_of(e, right)
    if left_class is right_class and name not in _MIRRORED:
        attempts.pop()
    elif left_class is not right_class and issubclass(right_class, left_class):
        if name in _MIRRORED or getattr(right_class, mirrored, None) is not getattr(
            left_class, mirrored, None
        ):
            attempts.reverse()
    if (
        in_place
        and left_class is list
        and not is_standard(right_class.__module__)
        and hasattr(right_class, mirrored)
    ):
        raise Unsupported(f"`+=` of a list and a {right_class.__name__}")  # which CPython asks first
    if in_place:
        attempts.insert(0, (f"__i{name}__", left, right))
    return _attempt(e, attempts, None, lambda: _by_default(e, name, left, right))


def _attempt(
    e: Emitter,
    attempts: list[tuple[str, Value, Value]],
    gap: Unsupported | None,
    default: Callable[[], Value],
) -> Value:
    """The first result that is not `NotImplemented`."""
    if not attempts:
        if gap is not None:
            raise gap
        return default()
    (name, receiver, argument), *rest = attempts
    # Numbers and None have no methods for other classes, and `arithmetic` has tried the rest.
    if (arithmetic.is_number(receiver) and "pow" not in name) or receiver.type == Const(None):
        return _attempt(e, rest, gap, default)
    try:
        method = attributes.special_method(e, receiver, name)
    except Unsupported as missing:
        # A constant such as a date has no compiled methods, but its model on the other side does.
        if not isinstance(receiver.type, Const) or is_static_instance(receiver.type.value):
            raise
        return _attempt(e, rest, missing, default)
    if method is not None:
        result = calls.call(e, method, [receiver, argument])
    elif name == "__ne__" and (equal := attributes.special_method(e, receiver, "__eq__")) is not None:
        result = calls.apply(e, protocols.opposite, calls.call(e, equal, [receiver, argument]))
    else:
        result = _NOT_IMPLEMENTED
    declined = _NOT_IMPLEMENTED.type
    return e.by_case(result, lambda case: _attempt(e, rest, gap, default) if case.type == declined else case)


def _by_default(e: Emitter, name: str, left: Value, right: Value) -> Value:
    if name not in ("eq", "ne"):
        raise Dead
    return _is_same(e, left, right) if name == "eq" else negation(e, _is_same(e, left, right))


def _register(name: str, function: object, in_place: bool) -> None:
    @lowers(function)
    def rule(e: Emitter, left: Value, right: Value) -> Value:
        return _operate(e, name, left, right, in_place)


for _name in _MIRRORED:
    _register(_name, getattr(operator, _name), in_place=False)
for _name in _ARITHMETIC:
    _register(_name, getattr(operator, f"__{_name}__"), in_place=False)
    _register(_name, getattr(operator, f"__i{_name}__"), in_place=True)


@lowers(operator.neg)
def _negative(e: Emitter, value: Value) -> Value:
    return (
        arithmetic.negative(e, value) if arithmetic.is_number(value) else _call_special(e, "__neg__", value)
    )


@lowers(operator.pos)
def _positive(e: Emitter, value: Value) -> Value:
    if not arithmetic.is_number(value):
        return _call_special(e, "__pos__", value)
    return Value(INT, (e.operand(value, INT),)) if value.type is BOOL else value


@lowers(operator.invert)
def _inverted(e: Emitter, value: Value) -> Value:
    if value.type is not INT:
        return _call_special(e, "__invert__", value)
    return Value(INT, (e.emit(f"xor i64 {value.leaves[0]}, -1"),))


@lowers(partial, split=0)
def _partial(e: Emitter, function: Value, /, *args: Value, **keywords: Value) -> Value:
    return record((partial, tuple(keywords)), [function, *args, *keywords.values()])
