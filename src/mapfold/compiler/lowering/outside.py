"""Values from outside the compiled function: globals, cells, defaults, attributes of modules and classes."""

import builtins
import importlib
import sys
from functools import partial
from types import BuiltinMethodType, CellType, FunctionType, MethodType, ModuleType
from typing import Any

from mapfold.compiler.captured import Bound, Data, Listing, Missing, Opaque, Partial, Snapshot
from mapfold.compiler.captures import is_large_literal
from mapfold.compiler.lowering import attributes, calls, memory
from mapfold.compiler.lowering.callees import Callee
from mapfold.compiler.lowering.emitter import Emitter
from mapfold.compiler.lowering.types import (
    ADDRESS,
    Const,
    Dead,
    Site,
    Unsupported,
    Value,
    constant,
    is_tuple_class,
    record,
)
from mapfold.compiler.origins import is_standard, is_value
from mapfold.runtime import context, decoding, snapshots, syntax
from mapfold.runtime.intrinsics import wrap

_CODE_LIKE = (type, FunctionType, BuiltinMethodType, ModuleType, property, classmethod, staticmethod)
_BUILDERS: dict[type, object] = {list: syntax.build_list, dict: syntax.build_dict}


def literal(e: Emitter, callee: Callee, thing: object) -> Value:
    if callee.is_runtime:
        return _of_runtime(callee, thing)
    if not is_large_literal(thing):
        return constant(thing)
    return read(e, thing, "literal", thing, is_fixed=not callee.is_users)


def _of_runtime(callee: Callee, thing: object) -> Value:
    """Unchecked code may write a word as an unsigned number."""
    is_word = callee.is_unchecked and type(thing) is int and 0 <= thing < 1 << 64
    return constant(wrap(thing) if is_word else thing)  # type: ignore[arg-type]


def global_value(e: Emitter, callee: Callee, name: str) -> Value:
    thing = callee.namespace.get(name, vars(builtins).get(name, Missing))  # the walk's own find comes first
    if thing is Missing:
        raise Unsupported(f"{name}, which is not defined")
    if callee.is_runtime:
        return _of_runtime(callee, thing)
    return read(e, callee.namespace, name, thing, is_fixed=not callee.is_users)


def cell_content(e: Emitter, cell: CellType) -> Value:
    try:
        thing = cell.cell_contents
    except ValueError:
        raise Dead from None
    return constant(thing) if e.in_runtime else read(e, cell, "content", thing, is_fixed=False)


def imported(e: Emitter, name: str, from_list: tuple[str, ...] | None, level: int) -> Value:
    top = name.partition(".")[0]
    if not level and is_standard(top):
        if name in sys.modules or name in _IMPORTED_EARLY:
            module = importlib.import_module(name)
            return constant(module if from_list else sys.modules[top])
    elif not level and name in sys.modules:
        return read(e, sys.modules, name if from_list else top, None, is_fixed=False)
    raise Unsupported(f"the import of {name} inside a function")


# Harmless to import on the function's behalf.
_IMPORTED_EARLY = frozenset({"string", "statistics", "urllib.parse", "os.path"})


def read(e: Emitter, owner: object, name: object, thing: Any, *, is_fixed: bool) -> Value:
    """`thing`, as the walk of the captures found it. What it skipped will do if it can never differ."""
    try:
        return value_of(e, e.walk.captures.read(owner, name))
    except KeyError:
        if is_fixed and _is_immutable(thing):
            return constant(thing)
        raise Unsupported(f"{name}, which is a {type(thing).__name__}") from None


def _is_immutable(thing: object) -> bool:
    if type(thing) in (tuple, frozenset):
        return all(map(_is_immutable, thing))  # type: ignore[call-overload]
    return is_value(thing) or isinstance(thing, _CODE_LIKE) or type(thing).__name__.endswith("descriptor")


def value_of(e: Emitter, node: Any) -> Value:
    """The value for a node of `Captures`."""
    if isinstance(node, Listing) and is_tuple_class(node.cls):
        return record(node.cls, [value_of(e, part) for part in node.parts])
    if isinstance(node, Data | Listing):
        return _captured(e, node)
    if isinstance(node, Bound):
        receiver = value_of(e, node.receiver)
        if isinstance(node.function, str):
            return attributes.get(e, receiver, node.function)
        return record(MethodType, [value_of(e, node.function), receiver])
    if isinstance(node, Partial):
        names = tuple(name for name, _ in node.keywords)
        parts = [node.function, *node.positional, *(part for _, part in node.keywords)]
        return record((partial, names), [value_of(e, part) for part in parts])
    if isinstance(node, Snapshot):
        return record(getattr(snapshots, node.model), [constant(node.content)])
    if isinstance(node, Opaque):
        return Value(Const(node))
    if node is Missing:
        raise Dead
    return constant(node)


def _holder(e: Emitter) -> Site:
    return e.facts.keep("captured", lambda: Site(object, 0))


def _captured(e: Emitter, node: Data | Listing) -> Value:
    number = e.facts.path("captured", id(node))
    if e.walk.is_setting_up:
        return _build(e, node)
    e.walk.captured[number] = node
    e.sees_outside = True
    return memory.load_field(
        e, _holder(e), memory.load_context(e, context.CAPTURED, "ptr"), f"captured{number}"
    )


def _build(e: Emitter, node: Data | Listing) -> Value:
    place, e.sees_outside = ("captured", id(node)), True
    if isinstance(node, Listing):
        parts = [value_of(e, part) for part in node.parts]
        e.place = place
        return calls.apply(e, _BUILDERS[node.cls], *parts)
    e.place = place
    e.walk.data.add(node.index_)
    table = Value(ADDRESS, (memory.load_context(e, context.STATE, "ptr"),))
    return calls.apply(e, decoding.read_captured, table, constant(node.index_), Value(Const(node.shape)))


def set_up(e: Emitter) -> None:
    """Build what the walk has used, from a table of addresses of the marshalled data."""
    holder = _holder(e)
    e.walk.is_setting_up = True
    address = memory.new_object(e, holder, unbound=False).leaves[0]
    memory.store_context(e, context.CAPTURED, "ptr", address)
    for number, node in e.walk.captured.items():
        value = _build(e, node)
        memory.store_field(e, holder, address, f"captured{number}", value, value.type)
    e.facts.mark_captured(holder, set())
