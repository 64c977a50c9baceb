"""Loops over an array inside a row. Each is a function of its own, which the compiler inlines."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from mapfold.languages.relational.expressions import (
    Call,
    Coalesce,
    Column,
    Each,
    Expression,
    Fold,
    Literal,
    Sorted,
)
from mapfold.languages.relational.library.values import in_order
from mapfold.languages.relational.lowering.accumulating import Accumulator
from mapfold.languages.relational.lowering.evaluation import Row, null_test
from mapfold.languages.relational.lowering.keys import ordering_key
from mapfold.languages.relational.trees import columns_in
from mapfold.plan.operations.ordering import rank


def open_loop(row: Row, items: Expression, if_null: Sequence[str]) -> str:
    """Gives each item's variable. No array is built for a generator or an `Each`.

    The statements `if_null` must leave.
    """
    code = row.code
    match items:
        case Coalesce((inner,)):
            return open_loop(row, inner, if_null)
        case Each(inner, variable, result, where):
            row = row.binding([variable], [open_loop(row, inner, if_null)])
            if where is not None:
                row.require(where)
            return row.value(result)
        case Call(function, arguments, strict=strict, pure=True):
            values = row.values(arguments)
            if strict and null_test(values):
                _unless(row, null_test(values), if_null)
            array = code.call(function, *values)
            if not is_streamed(items):
                array = _unless_null(row, array, if_null)
        case _:
            array = _unless_null(row, row.value(items), if_null)
    item = code.variable()
    code.open(f"for {item} in {array}")
    return item


def is_streamed(items: Expression) -> bool:
    """Whether the items come from a call that builds no array, and is NULL only if an argument is."""
    match items:
        case Coalesce((inner,)) | Each(inner):
            return is_streamed(inner)
        case Call(function, pure=True):
            return inspect.isgeneratorfunction(function) or function is str.split
    return False


def _unless(row: Row, condition: str, statements: Sequence[str]) -> None:
    with row.code.block(f"if {condition}"):
        row.code.write(*statements)


def _unless_null(row: Row, value: str, if_null: Sequence[str]) -> str:
    name = row.code.fresh(value)
    _unless(row, f"{name} is None", if_null)
    return name


def helper_for(row: Row, items: Expression, *body: Any) -> tuple[Row, Expression, Callable[[], str]]:
    """As `Row.helper`, for a loop over the items, which it restates. Their source is computed outside."""
    given: list[tuple[Column, Expression]] = []

    def parameter(value: Expression) -> Expression:
        if isinstance(value, Literal):
            return value
        given.append((Column("given", value.type), value))
        return given[-1][0]

    def restated(array: Expression) -> Expression:
        if isinstance(array, Coalesce) and len(array.terms) == 1:
            return restated(array.terms[0])
        if isinstance(array, Each):
            return replace(array, items=restated(array.items))
        if isinstance(array, Call) and array.pure:
            return replace(array, arguments=tuple(map(parameter, array.arguments)))
        return parameter(array)

    items = restated(items)
    whole = [replace(each, items=items) for each in body] or [items]
    inner, call = row.defining(given).helper(columns_in(*whole))
    return inner, items, call


def loop_result(outer: Row, loop: Each | Sorted | Fold) -> str:
    """Python for the value."""
    row, items, call = helper_for(outer, loop.items, loop)
    code = row.code
    if isinstance(loop, Fold):
        accumulator = Accumulator([loop.aggregation])
        running = accumulator.start(code)
        with code.scope():
            item = open_loop(row, items, ["return None"])
            running.add(code, row.binding([loop.variable], [item]).values(accumulator.inputs))
        result = row.binding(accumulator.states, running.states).value(accumulator.results[0])
    else:
        result = code.fresh("[]")
        with code.scope():
            item = open_loop(
                row, replace(loop, items=items) if isinstance(loop, Each) else items, ["return None"]
            )
            if isinstance(loop, Sorted):
                key = ordering_key(row.binding([loop.variable], [item]), loop.keys)
                item = f"({code.call(rank, key)}, {item})"
            code.write(f"{result}.append({item})")
        if isinstance(loop, Sorted):
            result = code.call(in_order, result, str(loop.distinct))
    code.write(f"return {result}")
    return call()
