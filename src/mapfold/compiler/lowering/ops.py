"""What each kind of graph operation compiles to."""

from __future__ import annotations

from types import CellType
from typing import TYPE_CHECKING

from mapfold.compiler.graph import Kind, Op
from mapfold.compiler.lowering import attributes, calls, memory, outside, starred
from mapfold.compiler.lowering.emitter import Emitter
from mapfold.compiler.lowering.types import (
    NONE,
    UNBOUND,
    Const,
    Dead,
    Site,
    Union,
    Unsupported,
    Value,
    record,
    without,
)
from mapfold.compiler.signatures import split_arguments

if TYPE_CHECKING:
    from mapfold.compiler.lowering.frames import Frame

_CONTENT = "content"


def perform(e: Emitter, frame: Frame, op: Op) -> Value:
    variables = frame.variables
    if op.kind is Kind.MOVE:
        return variables.get(op.args[0], UNBOUND)
    if op.kind is Kind.MAKE_CELL:
        return _new_cell(e, variables.get(op.args[0], UNBOUND))
    args = []
    for name in op.args:
        variables[name] = bound(e, variables.get(name, UNBOUND))
        args.append(variables[name])
    match op.kind:
        case Kind.COPY:
            return args[0]
        case Kind.CONSTANT:
            return outside.literal(e, frame.callee, op.detail)
        case Kind.LOAD_GLOBAL:
            return outside.global_value(e, frame.callee, op.detail)
        case Kind.APPLY:
            return calls.apply(e, op.detail, *args)
        case Kind.CALL:
            return calls.call(e, args[0], *split_arguments(args[1:], op.detail or ()))
        case Kind.CALL_STARRED:
            return starred.call(e, *args)
        case Kind.ATTRIBUTE:
            return attributes.get(e, args[0], op.detail)
        case Kind.SET_ATTRIBUTE if len(args) == 2:
            return e.by_case(args[0], lambda target: attributes.assign(e, target, op.detail, args[1]))
        case Kind.LOAD_CELL:
            return bound(e, e.by_case(args[0], lambda cell: _load_cell(e, cell)))
        case Kind.STORE_CELL:
            return e.by_case(args[0], lambda cell: _store_cell(e, cell, args[1] if args[1:] else UNBOUND))
        case Kind.UNBIND:
            return UNBOUND
        case Kind.FUNCTION:
            parts = dict(zip(op.detail.parts, args, strict=True))
            if "kwdefaults" in parts:
                raise Unsupported("a nested function with keyword-only defaults")
            nothing = record(tuple, [])
            nested = frame.callee.nested(op.detail.code)
            return record(nested, [parts.get("defaults", nothing), parts.get("closure", nothing)])
        case Kind.IMPORT:
            return outside.imported(e, *op.detail)
        case Kind.OPAQUE:
            raise Unsupported(op.detail)
        case Kind.STORE_GLOBAL:
            raise Unsupported(f"a write to the global {op.detail}")
    raise Unsupported("`del` of an attribute")


def bound(e: Emitter, value: Value) -> Value:
    """Bail out where the value is unbound."""
    if isinstance(value.type, Union) and UNBOUND.type in value.type.variants:
        e.require(e.emit(f"icmp ne i32 {value.leaves[0]}, {e.facts.tag(UNBOUND.type)}"))
        return without(value, frozenset([UNBOUND.type.kind]))
    if value.type == UNBOUND.type:
        raise Dead
    return value


def _new_cell(e: Emitter, content: Value) -> Value:
    site = memory.site_here(e, CellType)
    cell = memory.new_object(e, site, unbound=False)
    _store_cell(e, cell, content)
    return cell


def _load_cell(e: Emitter, cell: Value) -> Value:
    if isinstance(cell.type, Const):
        return outside.cell_content(e, cell.type.value)
    assert isinstance(cell.type, Site)
    return memory.load_field(e, cell.type, cell.leaves[0], _CONTENT)


def _store_cell(e: Emitter, cell: Value, content: Value) -> Value:
    if not isinstance(cell.type, Site):
        raise Unsupported("a write to a captured variable")
    memory.store_field(e, cell.type, cell.leaves[0], _CONTENT, content, content.type)
    return NONE
