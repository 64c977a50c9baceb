"""Tuples whose length is known, and named tuples. The runtime has the methods that loop."""

from typing import Any

from mapfold.compiler.lowering import calls, frames
from mapfold.compiler.lowering.emitter import Edge, Emitter
from mapfold.compiler.lowering.rules import lowers
from mapfold.compiler.lowering.types import (
    BOOL,
    INT,
    NONE,
    Const,
    Dead,
    Record,
    Value,
    constant,
    fields_of,
    is_known,
    is_tuple,
    known,
    record,
)
from mapfold.runtime import intrinsics, protocols, syntax


@lowers(syntax.build_tuple, split=0)
def _build(e: Emitter, *items: Value) -> Value:
    return record(tuple, items)


@lowers(tuple, split=0)
def _tuple(e: Emitter, items: Value | None = None) -> Value | None:
    if items is None:
        return record(tuple, [])
    return record(tuple, fields_of(items)) if is_tuple(items.type) else None


@lowers(slice, split=0)
def _slice(e: Emitter, first: Value, stop: Value | None = None, step: Value = NONE) -> Value:
    return record(slice, [NONE, first, step] if stop is None else [first, stop, step])


@lowers(intrinsics.is_fixed_tuple, split=0)
def _is_fixed(e: Emitter, value: Value) -> Value:
    return e.by_case(value, lambda case: constant(is_tuple(case.type)))


@lowers(syntax.unpack)
def _unpack(e: Emitter, items: Value, count: Value) -> Value | None:
    if not is_tuple(items.type):
        return None
    if len(fields_of(items)) != known(count.type):
        frames.throw(e, ValueError)
    return record(tuple, fields_of(items))


@lowers(tuple.__len__)
def _length(e: Emitter, items: Value) -> Value | None:
    return constant(len(fields_of(items))) if is_tuple(items.type) else None


@lowers(tuple.__add__)
def _concatenate(e: Emitter, left: Value, right: Value) -> Value | None:
    return (
        record(tuple, fields_of(left) + fields_of(right))
        if is_tuple(left.type) and is_tuple(right.type)
        else None
    )


@lowers(tuple.__getitem__)
def _item(e: Emitter, whole: Value, index: Value) -> Value | None:
    if not is_tuple(whole.type):
        return None
    items = fields_of(whole)
    if isinstance(index.type, Record) and index.type.cls is slice and is_known(index.type):
        try:
            return record(tuple, items[known(index.type)])
        except (TypeError, ValueError):
            raise Dead from None
    if index.type.kind not in (INT, BOOL):
        return None
    if isinstance(index.type, Const):
        if not -len(items) <= index.type.value < len(items):
            frames.throw(e, IndexError)
        item: Value = items[index.type.value]
        return item
    given = e.operand(index, INT)
    wrapped = e.emit(f"add i64 {given}, {len(items)}")
    position = e.emit(f"select i1 {e.emit(f'icmp slt i64 {given}, 0')}, i64 {wrapped}, i64 {given}")
    frames.throw_unless(e, e.emit(f"icmp ult i64 {position}, {len(items)}"), IndexError)
    if not items:
        raise Dead
    blocks = e.switch("i64", position, range(len(items)))
    return e.merge([Edge(block, [item]) for block, item in zip(blocks, items, strict=True)])[0]


def _replace() -> None:
    """Stands for a named tuple's `_replace`."""


def _asdict() -> None:
    """Stands for a named tuple's `_asdict`."""


def _make() -> None:
    """Stands for a named tuple's `_make`."""


NAMED_TUPLE_METHODS = {method.__name__: method for method in (_replace, _asdict, _make)}


def _by_name(row: Value) -> tuple[Any, dict[str, Value]]:
    assert isinstance(row.type, Record)
    return row.type.cls, dict(zip(row.type.cls._fields, fields_of(row), strict=True))


@lowers(_replace, split=1)
def _replaced(e: Emitter, row: Value, /, **changes: Value) -> Value:
    cls, fields = _by_name(row)
    if not changes.keys() <= fields.keys():
        raise Dead
    return record(cls, list((fields | changes).values()))


@lowers(_asdict)
def _as_dict(e: Emitter, row: Value) -> Value:
    parts = [part for name, item in _by_name(row)[1].items() for part in (constant(name), item)]
    return calls.apply(e, syntax.build_dict, *parts)


@lowers(_make, split=1)
def _made(e: Emitter, cls: Value, items: Value) -> Value:
    named = known(cls.type)
    return record(named, fields_of(calls.apply(e, protocols.exactly, items, constant(len(named._fields)))))
